"""Find faults in the seeds before any encoding starts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from ...corpus.feedback import Feedback
from ...errors import InputError
from ...progress import Reporter
from ...rules import Condition, Rule
from ...rules.conditions import terms_of
from ...text.words import Words
from ..rule_learning import RuleIndex

_NEAR_LABEL = 0.85
_MAX_NAMED = 10
_MAX_COMPARED = 20_000


def check_conflicts(seeds: Sequence[Rule]) -> None:
    labels: dict[Condition, str] = {}
    for seed in seeds:
        if (other := labels.setdefault(seed.condition, seed.label)) != seed.label:
            raise InputError(
                f"The seed {_name(seed)} has two labels, {other} and {seed.label}. Keep one."
            )


def choose_labels(decided: Feedback, taught: set[str], reporter: Reporter) -> list[str]:
    """The labels of the labelled sentences, and of the seeds that feedback has left."""
    seeded = {rule.label for rule in decided.accepted}
    labels = sorted(taught | seeded)
    if not labels:
        raise InputError("There is nothing to start from. Give seeds or labelled sentences.")
    spellings = {label.casefold(): label for label in taught}
    for label in sorted(seeded - taught):
        if other := spellings.get(label.casefold()):
            raise InputError(f"The seeds have {label} and the labelled text has {other}. Use one.")
    spellings = {label.casefold(): label for label in labels}
    for label in sorted({rule.label for rule in decided.rejected}.difference(labels)):
        for near in get_close_matches(label.casefold(), spellings, 1, _NEAR_LABEL):
            raise InputError(
                f"The feedback rejects something as {label}, which is not a label. Write "
                f"{spellings[near]}, or remove those rows."
            )
        reporter.warn(f"The feedback names {label}, which has no seed left and is not tagged.")
    return labels


def check_occurrence(
    seeds: Sequence[Rule],
    index: RuleIndex,
    taught: set[str],
    reporter: Reporter,
    shapes: Sequence[Rule] = (),
) -> None:
    """Name the seeds that match nothing. It is an error if a label that is not taught has none.

    shapes (Sequence[Rule]): Rules that were induced from the seeds, and may stand in for them.
    """
    absent = defaultdict(list)
    for seed, spans in zip(seeds, index.match([seed.condition for seed in seeds]), strict=True):
        if not len(spans):
            absent[seed.label].append(seed)
    winners = {index.labels[label] for label in set(index.vote([*seeds, *shapes]).labels.tolist())}
    for label in index.labels:
        names = [_name(seed) + _nearest(seed, index.words) for seed in absent[label][:_MAX_NAMED]]
        more = len(absent[label]) - len(names)
        listing = ", ".join(names) + (f" and {more} more" if more else "")
        if label not in winners | taught:
            raise InputError(
                f"No seed of {label} labels anything in the corpus. Add one that does. "
                + (f"These do not occur: {listing}." if names else "Other seeds outvote them.")
            )
        if names:
            reporter.warn(f"Seeds of {label} that do not occur in the corpus: {listing}.")


def _term(seed: Rule) -> str | None:
    return next((term.value for term in terms_of(seed.condition)), None)


def _name(seed: Rule) -> str:
    return repr(term) if (term := _term(seed)) else str(seed.condition)


def _nearest(seed: Rule, words: Words) -> str:
    if not (term := _term(seed)):
        return ""
    parts, forms = term.casefold().split(), words.lower
    # Only strings that share the start or the end of the term are worth comparing.
    strings = Counter(
        " ".join(forms[row : row + len(parts)])
        for row in range(len(forms) - len(parts) + 1)
        if forms[row][:2] == parts[0][:2] or forms[row + len(parts) - 1][-2:] == parts[-1][-2:]
    )
    nearest = get_close_matches(" ".join(parts), dict(strings.most_common(_MAX_COMPARED)))
    return f" (nearest: {', '.join(map(repr, nearest))})" if nearest else ""
