"""Sort a tagger's errors into kinds."""

from collections import Counter
from collections.abc import Sequence

from spacy_tallor.corpus import Mention, Record

KINDS = ("boundary", "wrong label", "missed", "spurious")


def sort_errors(
    gold: Sequence[Record], predicted: Sequence[Sequence[Mention]]
) -> dict[str, Counter[str]]:
    """Count the strings of each kind of error. Every kind but the last counts gold mentions."""
    errors: dict[str, Counter[str]] = {kind: Counter() for kind in KINDS}
    for record, guesses in zip(gold, predicted, strict=True):
        truths = record.mentions or ()
        for truth in set(truths).difference(guesses):
            name = f"{record.text[truth.start : truth.end]} ({truth.label})"
            guess = next((g for g in guesses if _overlap(g, truth)), None)
            if guess is None:
                errors["missed"][name] += 1
            elif (guess.start, guess.end) == (truth.start, truth.end):
                errors["wrong label"][f"{name} as {guess.label}"] += 1
            else:
                errors["boundary"][f"{name} as {record.text[guess.start : guess.end]}"] += 1
        for guess in guesses:
            if not any(_overlap(guess, truth) for truth in truths):
                errors["spurious"][f"{record.text[guess.start : guess.end]} ({guess.label})"] += 1
    return errors


def _overlap(first: Mention, second: Mention) -> bool:
    return first.start < second.end and second.start < first.end
