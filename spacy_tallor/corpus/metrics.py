"""Precision, recall and F1 on exact character offsets and labels, and the errors behind them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from ..text.spans import LabelledSpans
from .record import Mention, Record

ERROR_GROUPS = ("wrong label", "boundary", "missed", "spurious")


@dataclass(frozen=True)
class Counts:
    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.predicted + self.gold, 1)

    def __str__(self) -> str:
        return f"P {100 * self.precision:.1f} R {100 * self.recall:.1f} F1 {100 * self.f1:.1f}"

    def to_dict(self) -> dict[str, Any]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **asdict(self)}


@dataclass(frozen=True)
class Scores:
    """Counts over all labels and for each.

    inside_tokens (int): How many gold mentions start or end inside a token. They are misses.
    boundaries (Counts): The counts by offsets alone, with labels ignored.
    errors (dict[str, Counter[str]]): For each of `ERROR_GROUPS`, how often each error was made.
        "spurious" counts predictions, and the others count gold mentions.
    """

    total: Counts
    by_label: dict[str, Counts]
    inside_tokens: int = 0
    boundaries: Counts = Counts(0, 0, 0)
    errors: dict[str, Counter[str]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Scores: {self.total}, on {self.total.gold:,} gold mentions>"

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.total.to_dict(),
            "inside_tokens": self.inside_tokens,
            "by_label": {label: counts.to_dict() for label, counts in self.by_label.items()},
            "boundaries": self.boundaries.to_dict(),
            "errors": {group: dict(found.most_common()) for group, found in self.errors.items()},
        }


def score_mentions(documents: Iterable[tuple[Iterable[Mention], Iterable[Mention]]]) -> Scores:
    """Compare the predicted mentions of each document with its gold ones. `errors` stays empty."""
    tallies: list[Counter[str]] = [Counter(), Counter(), Counter()]
    placed = [0, 0, 0]
    for predicted, gold in documents:
        guesses, truths = set(predicted), set(gold)
        for tally, mentions in zip(tallies, (guesses & truths, guesses, truths), strict=True):
            tally.update(mention.label for mention in mentions)
        guessed, true = ({(m.start, m.end) for m in mentions} for mentions in (guesses, truths))
        for i, offsets in enumerate((guessed & true, guessed, true)):
            placed[i] += len(offsets)
    labels = sorted(set().union(*tallies))
    by_label = {label: Counts(*(tally[label] for tally in tallies)) for label in labels}
    total = Counts(*(tally.total() for tally in tallies))
    return Scores(total, by_label, boundaries=Counts(*placed))


def score_records(gold: Sequence[Record], predicted: Sequence[Collection[Mention]]) -> Scores:
    """Like `score_mentions`, and with the errors, which need the texts."""
    errors: dict[str, Counter[str]] = {group: Counter() for group in ERROR_GROUPS}
    for record, guesses in zip(gold, predicted, strict=True):
        for group, description in _errors(record, set(guesses)):
            errors[group][" ".join(description.split())] += 1
    truths = (record.mentions or () for record in gold)
    return replace(score_mentions(zip(predicted, truths, strict=True)), errors=errors)


def _errors(record: Record, guesses: set[Mention]) -> Iterator[tuple[str, str]]:
    def name(mention: Mention) -> str:
        return f"{record.text[mention.start : mention.end]} ({mention.label})"

    truths = set(record.mentions or ())
    unfound, wrong = sorted(truths - guesses), sorted(guesses - truths)
    label_at = {(guess.start, guess.end): guess.label for guess in wrong}
    for truth, guess in zip(unfound, _first_overlaps(unfound, wrong), strict=True):
        if (truth.start, truth.end) in label_at:
            yield "wrong label", f"{name(truth)} as {label_at[truth.start, truth.end]}"
        elif guess:
            found = name(guess).removesuffix(f" ({truth.label})")
            yield "boundary", f"{name(truth)} as {found}"
        else:
            yield "missed", name(truth)
    for guess, overlapped in zip(wrong, _first_overlaps(wrong, unfound), strict=True):
        if not overlapped:
            yield "spurious", name(guess)


def _first_overlaps(mentions: list[Mention], others: list[Mention]) -> Iterator[Mention | None]:
    """Looking up characters keeps this linear in a document with thousands of mentions."""
    covering = {i: other for other in others for i in range(other.start, other.end)}
    for start, end, _ in mentions:
        yield next((covering[i] for i in range(start, end) if i in covering), None)


def agreement(before: LabelledSpans, after: LabelledSpans) -> float:
    """The F1 of one sorted set of entities against another."""
    same = int(np.count_nonzero(before.labels_of(after.spans) == after.labels))
    return Counts(same, len(after), len(before)).f1
