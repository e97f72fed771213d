"""What to show the user of a run, and what to ask."""

from ..corpus.feedback import Feedback
from ..report.findings import Findings, Item
from ..rules import Rule
from .questions import choose_questions
from .run import Run
from .seed_doubts import doubt_seeds
from .seeding import Seeding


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
        seeds=doubt_seeds(seeds, anchors, run.lexicon),
        rules=items(seeding.derived) + learned,
        questions=choose_questions(state.predictions, learned, seeding, run.lexicon),
        history=[iteration._asdict() for iteration in state.history],
        stop_reason=run.stop_reason,
        feedback=feedback,
        dev_curve={number: scores.total.f1 for number, scores in run.dev_scores.items()},
        dev=run.last_scores,
    )
