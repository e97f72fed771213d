"""Which conditions match which spans, and the vote between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...text.spans import LabelledSpans, opens_run
from ...text.words import Floats, Ints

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
        return LabelledSpans(self.spans, *_winners(votes))


def vote_by_span(spans: Ints, labels: Ints, n_labels: int) -> tuple[LabelledSpans, Ints]:
    """Like `Matches.vote`, for a label on each of some sorted spans. Adds where each first is."""
    opens = opens_run(spans)
    firsts = opens.nonzero()[0]
    if len(firsts) == len(spans):
        return LabelledSpans.certain(spans, labels), firsts
    cells = (opens.cumsum() - 1) * n_labels + labels
    votes = np.bincount(cells, minlength=len(firsts) * n_labels).astype(np.float32)
    return LabelledSpans(spans[firsts], *_winners(votes.reshape(-1, n_labels))), firsts


def _winners(votes: Floats) -> tuple[Ints, Floats]:
    """For each row, the column with most votes, the first on a tie, and its share."""
    return votes.argmax(axis=1), (votes.max(axis=1) / votes.sum(axis=1)).astype(np.float32)
