"""Which conditions match which spans, and the vote between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from ..spans import LabelledSpans
from ..words import Floats, Ints

_NOTHING = np.empty(0, dtype=np.int64)


@dataclass(frozen=True)
class Matches:
    """The relation between conditions and spans.

    spans (Ints): The sorted codes of the spans that some condition matches.
    fired (csr_array): Conditions by spans, with a 1 for each match.
    """

    spans: Ints
    fired: csr_array

    @classmethod
    def from_rows(cls, rows: Sequence[Ints]) -> "Matches":
        """Gather the sorted spans that each condition matches."""
        spans, columns = np.unique(np.concatenate([_NOTHING, *rows]), return_inverse=True)
        offsets = np.cumsum([0, *map(len, rows)])
        ones = np.ones(len(columns), dtype=np.int32)
        return cls(spans, csr_array((ones, columns, offsets), shape=(len(rows), len(spans))))

    def vote(self, rule_labels: Ints, n_labels: int) -> LabelledSpans:
        """Give each span the label with most rules, the first on a tie, and their share."""
        votes = self.fired.T @ np.eye(n_labels, dtype=np.float32)[rule_labels]
        return LabelledSpans(self.spans, *_count(votes))


@lru_cache(maxsize=4096)
def elect(votes: tuple[str, ...]) -> tuple[str, float]:
    """Like `Matches.vote`, for the labels of the rules that match one span."""
    labels = sorted(set(votes))
    winners, shares = _count(np.array([[votes.count(label) for label in labels]], np.float32))
    return labels[winners[0]], shares.item()


def _count(votes: Floats) -> tuple[Ints, Floats]:
    """For each row, the column with most votes, the first on a tie, and its share."""
    return votes.argmax(axis=1), (votes.max(axis=1) / votes.sum(axis=1)).astype(np.float32)
