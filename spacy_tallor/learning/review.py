"""What to show the user of a run, and what to ask."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..corpus.feedback import Feedback
from ..report.findings import Findings, Item
from ..rules import Rule
from ..text.spans import members, unpack, widths
from .questions import choose_questions
from .run import Run
from .seeds.doubts import doubt_seeds
from .seeds.seeding import Seeding


def gather_findings(run: Run, seeding: Seeding, feedback: Feedback) -> Findings:
    index, state = seeding.index, run.state

    def items(rules: list[Rule]) -> list[Item]:
        return list(map(Item, rules, index.match([rule.condition for rule in rules])))

    # Feedback on a seed must name it as the seeds file does.
    seeds = [Item(seeding.as_typed[item.rule], item.spans) for item in items(seeding.given)]
    anchors = {seeding.as_typed.get(rule, rule).id for rule in seeding.anchors}
    learned = items(state.rules[len(seeding.rules) :])
    return Findings(
        words=index.words,
        labels=index.labels,
        entities=state.predictions,
        seeds=doubt_seeds(seeds, anchors, run.lexicon, _overruled(seeds, run, index.labels)),
        rules=items(seeding.derived) + learned,
        questions=choose_questions(state.predictions, learned, seeding, run.lexicon),
        history=[iteration._asdict() for iteration in state.history],
        stop_reason=run.stop_reason,
        feedback=feedback,
        dev_curve={number: scores.total.f1 for number, scores in run.dev_scores.items()},
        dev=run.last_scores,
    )


def _overruled(seeds: list[Item], run: Run, labels: Sequence[str]) -> dict[str, str]:
    """By its id, a warning for each seed that the model has mostly learned as another label."""
    guesses, warnings = run.guesses, {}
    of_word = np.full(len(run.lexicon.profile.words), -1)
    of_word[members(guesses.spans)] = guesses.labels.repeat(widths(guesses.spans))
    for seed in (seed for seed in seeds if len(seed.spans)):
        learned = Counter(of_word[unpack(seed.spans)[1] - 1].tolist())
        [(label, count)] = learned.most_common(1)
        if label >= 0 and labels[label] != seed.rule.label and 2 * count > len(seed.spans):
            warnings[seed.rule.id] = (
                f"The model takes {count:,} of its {len(seed.spans):,} mentions for "
                f"{labels[label]}. They keep your label, except inside a longer name."
            )
    return warnings
