"""Sets of spans as integer arrays.

A span's code packs its start and end rows into one integer, so that sorted codes are spans in
reading order and set operations are NumPy's.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .words import Floats, Ints, Mask

_END_BITS = 32


def pack(starts: ArrayLike, ends: ArrayLike) -> Ints:
    return np.asarray(starts, dtype=np.int64) << _END_BITS | np.asarray(ends, dtype=np.int64)


def unpack(spans: Ints) -> tuple[Ints, Ints]:
    return spans >> _END_BITS, spans & ((1 << _END_BITS) - 1)


def singles(rows: Ints) -> Ints:
    """The span of each of some words alone."""
    return pack(rows, rows + 1)


def number_distinct(keys: Iterable[Hashable]) -> Ints:
    """A number for each key, which equal keys share, counted in the order that they come."""
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int64)


def pairs(spans: Ints) -> list[tuple[int, int]]:
    starts, ends = unpack(spans)
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def split_at(spans: Ints, rows: Sequence[int]) -> Iterator[slice]:
    """The parts of some sorted spans that start between each row and the next."""
    cuts = spans.searchsorted([row << _END_BITS for row in rows]).tolist()
    return map(slice, cuts, cuts[1:])


def locate(table: Ints, values: Ints) -> Ints:
    """The position of each value in a sorted table, or -1."""
    if not len(table):
        return np.full(len(values), -1)
    positions = np.minimum(table.searchsorted(values), len(table) - 1)
    return np.where(table[positions] == values, positions, -1)


def within_groups(groups: Ints, starts: Ints, ends: Ints) -> Ints:
    """Pack those spans whose words exist and all lie in one run of `groups`."""
    exist = (starts >= 0) & (ends <= len(groups))
    starts, ends = starts[exist], ends[exist]
    return pack(starts, ends)[groups[starts] == groups[ends - 1]]


def enumerate_spans(groups: Ints, max_width: int) -> Ints:
    """All spans of up to `max_width` words that stay in one run of `groups`, sorted."""
    starts = np.arange(len(groups))
    ends = starts[:, None] + np.arange(1, max_width + 1)
    return within_groups(groups, starts.repeat(max_width), ends.ravel())


def covered(spans: Ints, n_words: int) -> Mask:
    """Which words lie in some span."""
    starts, ends = unpack(spans)
    depth = np.bincount(starts, minlength=n_words + 1) - np.bincount(ends, minlength=n_words + 1)
    return depth.cumsum()[:-1] > 0


def count_in(spans: Ints, marked: Mask) -> Ints:
    """How many marked words each span holds."""
    starts, ends = unpack(spans)
    totals = np.concatenate([[0], np.cumsum(marked)])
    return totals[ends] - totals[starts]


def widths(spans: Ints) -> Ints:
    starts, ends = unpack(spans)
    return ends - starts


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The numbers from each start on, one range after another."""
    shifts = (starts + sizes - sizes.cumsum()).repeat(sizes)
    return shifts + np.arange(len(shifts))


def members(spans: Ints) -> Ints:
    """The rows of each span, one span after another."""
    starts, ends = unpack(spans)
    return ranges(starts, ends - starts)


def opens_run(values: Ints) -> Mask:
    """Which values differ from the one before."""
    opens = np.empty(len(values), dtype=bool)
    opens[:1] = True
    np.not_equal(values[1:], values[:-1], out=opens[1:])
    return opens


def drop_overlaps(spans: Ints, *priorities: Floats | Ints) -> Ints:
    """The sorted positions of the spans that win against those they overlap.

    A higher value of the first priority wins, then of the next, and at last the earlier span.
    """
    starts, ends = unpack(spans)
    if not np.count_nonzero(starts[1:] < ends[:-1]):
        return np.arange(len(spans))
    # Only spans that overlap another are ranked.
    order = spans.argsort(kind="stable")
    late = starts[order[1:]] < np.maximum.accumulate(ends[order[:-1]])
    lost = np.zeros(len(spans), dtype=bool)
    lost[order[1:][late]] = lost[order[:-1][late]] = True
    rivals = lost.nonzero()[0]
    rivals = rivals[np.lexsort((spans[rivals], *(-p[rivals] for p in reversed(priorities))))]
    taken: set[int] = set()
    winners = []
    ranked = map(range, starts[rivals].tolist(), ends[rivals].tolist())
    for position, rows in zip(rivals.tolist(), ranked, strict=True):
        if taken.isdisjoint(rows):
            taken.update(rows)
            winners.append(position)
    lost[winners] = False
    return (~lost).nonzero()[0]


@dataclass(frozen=True)
class LabelledSpans:
    """Spans, each with the index of its label and a score."""

    spans: Ints
    labels: Ints
    scores: Floats

    @classmethod
    def certain(cls, spans: ArrayLike = (), labels: ArrayLike = ()) -> "LabelledSpans":
        spans = np.asarray(spans, dtype=np.int64)
        return cls(spans, np.asarray(labels, dtype=np.int64), np.ones(len(spans), np.float32))

    @classmethod
    def joined(cls, parts: Sequence["LabelledSpans"]) -> "LabelledSpans":
        columns = zip(*((part.spans, part.labels, part.scores) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, selection: Ints | Mask | slice) -> "LabelledSpans":
        return LabelledSpans(self.spans[selection], self.labels[selection], self.scores[selection])

    def moved_to(self, spans: Ints) -> "LabelledSpans":
        return replace(self, spans=spans)

    def union(self, *others: "LabelledSpans") -> "LabelledSpans":
        """Sort the spans of several sets, with the first entry for one that occurs twice."""
        joined = self.joined([self, *others]) if others else self
        if not np.count_nonzero(joined.spans[1:] <= joined.spans[:-1]):
            return joined[np.arange(len(joined))]
        return joined[np.unique(joined.spans, return_index=True)[1]]

    def pooled(self, n_labels: int) -> "LabelledSpans":
        """Sort the spans, and give one that occurs often the label whose scores sum highest."""
        spans, positions = np.unique(self.spans, return_inverse=True)
        sums = np.zeros((len(spans), n_labels), dtype=np.float32)
        np.add.at(sums, (positions, self.labels), self.scores)
        offered = np.zeros(sums.shape, dtype=bool)
        offered[positions, self.labels] = True
        sums[~offered] = -np.inf
        return LabelledSpans(spans, sums.argmax(axis=1), sums.max(axis=1))

    def labels_of(self, spans: Ints) -> Ints:
        """The label that this sorted set gives each span, or -1."""
        return np.append(self.labels, -1)[locate(self.spans, spans)]

    def among(self, others: "LabelledSpans") -> Mask:
        """Which spans stand in another set with the same label."""
        if not len(others) or not len(self):
            return np.zeros(len(self), dtype=bool)
        theirs = set(zip(others.spans.tolist(), others.labels.tolist(), strict=True))
        ours = zip(self.spans.tolist(), self.labels.tolist(), strict=True)
        return np.fromiter(map(theirs.__contains__, ours), bool)

    def scores_of(self, spans: Ints) -> Floats:
        """The score that this sorted set gives each span, or 0."""
        return np.append(self.scores, 0)[locate(self.spans, spans)]

    def surest_first(self) -> "LabelledSpans":
        """Settle overlaps by score, then by position."""
        return self[drop_overlaps(self.spans, self.scores)]

    def longest_first(self) -> "LabelledSpans":
        """Settle overlaps by width, then by score, then by position."""
        return self[self.longest()]

    def longest(self) -> Ints:
        """The positions of the spans that `longest_first` keeps."""
        return drop_overlaps(self.spans, widths(self.spans), self.scores)
