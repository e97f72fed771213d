"""Cut a corpus into short stretches of words, and batch them with their spans for a head."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...text.spans import members, pack, unpack
from ...text.words import Ints, Words

N_SHAPES = 32
_STRETCH_WORDS = 128


@dataclass(frozen=True)
class SpanBatch:
    """Stretches of words laid end to end, and the spans that start in them.

    rows (Ints): The words, each stretch with the neighbours that its spans need.
    shapes (Ints): The `word_shapes` of those words.
    lengths (Ints): The number of rows of each stretch.
    starts, ends (Ints): The spans, as positions in `rows`.
    members (Ints): The position of each span among all the spans that were batched.
    """

    rows: Ints
    shapes: Ints
    lengths: Ints
    starts: Ints
    ends: Ints
    members: Ints


def word_shapes(words: Words) -> Ints:
    """What an uncased encoder cannot see of each word, as a number below `N_SHAPES`."""
    shapes = np.array([word.shape for word in words.types], dtype=np.int64)
    return shapes + 8 * words.gap_before + 16 * words.opens_segment


class SpanBatcher:
    """Stretches are counted from each Doc's start, so no score depends on the other Docs.

    They start anew at each item of a list, whose neighbours say nothing of where a name ends.
    """

    def __init__(self, words: Words, max_width: int) -> None:
        self._shapes = word_shapes(words)
        edges = np.union1d(words.doc_starts, words.after_bare_break.nonzero()[0])
        self._starts = np.flatnonzero(members(pack(0, np.diff(edges))) % _STRETCH_WORDS == 0)
        self._ends = np.append(self._starts, len(words))[1:]
        following = edges.searchsorted(self._starts, side="right")
        self._firsts = np.maximum(self._starts - 1, edges[following - 1])
        self._lasts = np.minimum(self._ends + max_width, edges[following])

    def __call__(
        self, spans: Ints, batch_words: int, shuffler: np.random.Generator | None = None
    ) -> Iterator[SpanBatch]:
        """Batch sorted spans, with about `batch_words` words in each batch."""
        lows, highs = (spans.searchsorted(pack(rows, 0)) for rows in (self._starts, self._ends))
        order = np.flatnonzero(highs > lows)
        if not len(order):
            return
        if shuffler is not None:
            shuffler.shuffle(order)
        numbers = np.cumsum((self._ends - self._starts)[order]) // batch_words
        for group in np.split(order, np.flatnonzero(np.diff(numbers)) + 1):
            firsts, lasts = self._firsts[group], self._lasts[group]
            lengths = lasts - firsts
            rows, chosen = members(pack(firsts, lasts)), members(pack(lows[group], highs[group]))
            shifts = np.repeat(np.cumsum(lengths) - lasts, (highs - lows)[group])
            starts, ends = unpack(spans[chosen])
            yield SpanBatch(
                rows, self._shapes[rows], lengths, starts + shifts, ends + shifts, chosen
            )
