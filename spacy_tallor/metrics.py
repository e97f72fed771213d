"""Precision, recall and F1 on exact character offsets and labels."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from .corpus.record import Mention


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
    """

    total: Counts
    by_label: dict[str, Counts]
    inside_tokens: int = 0

    def to_dict(self) -> dict[str, Any]:
        by_label = {label: counts.to_dict() for label, counts in self.by_label.items()}
        return {**self.total.to_dict(), "inside_tokens": self.inside_tokens, "by_label": by_label}


def score_mentions(documents: Iterable[tuple[Iterable[Mention], Iterable[Mention]]]) -> Scores:
    """Compare the predicted mentions of each document with its gold ones."""
    tallies: list[Counter[str]] = [Counter(), Counter(), Counter()]
    for predicted, gold in documents:
        guesses, truths = set(predicted), set(gold)
        for tally, mentions in zip(tallies, (guesses & truths, guesses, truths), strict=True):
            tally.update(mention.label for mention in mentions)
    labels = sorted(set().union(*tallies))
    by_label = {label: Counts(*(tally[label] for tally in tallies)) for label in labels}
    return Scores(Counts(*(tally.total() for tally in tallies)), by_label)
