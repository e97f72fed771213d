"""Phrase mining: widen a match to the whole name that it is a part of."""

import numpy as np

from ..text.spans import LabelledSpans, pack, unpack
from ..text.vectors import unit
from ..text.words import Floats, Ints
from .seed_mentions import SeedMentions
from .term_space import TermSpace
from .terms import Terms

_LEFT, _RIGHT = 0, 1
# For each side. A word on the right is a new head, and more often makes another kind of thing.
_PRIOR = (-0.9, -2.4)


class Phrases:
    """Join a match with the next word while the corpus says that they belong together.

    The evidence is that of AutoPhrase, which is popularity, concordance and completeness, and
    also whether the longer phrase is still like the seeds.
    """

    def __init__(
        self, terms: Terms, space: TermSpace, seeds: SeedMentions, word_labels: Ints
    ) -> None:
        """word_labels (Ints): The label that each word is like, or -1."""
        self._terms, self._space, self._word_labels = terms, space, word_labels
        centres = seeds.mean(unit(seeds.roles["inside"] @ space.words))
        self._likeness = space.context @ centres.T / np.maximum((centres**2).sum(axis=1), 1e-9)
        self._glue = np.append(terms.glue, False)
        self._is_designator = np.array([len(t) <= 2 and not t.islower() for t in terms.words.text])
        self._completeness = [
            (terms.total(side) + 0.5) / (terms.counts + 1) for side in terms.phrase_edges
        ]

    def widen(self, matches: LabelledSpans) -> LabelledSpans:
        """Move each match to its phrase. The result is in the same order."""
        spans = matches.spans.copy()
        growing = np.flatnonzero(self._terms.id_of(spans) >= 0)
        while len(growing):
            before = spans[growing]
            for side in (_LEFT, _RIGHT):
                spans[growing] = self._step(spans[growing], matches.labels[growing], side)
            growing = growing[spans[growing] != before]
        return matches.moved_to(spans)

    def _step(self, spans: Ints, labels: Ints, side: int) -> Ints:
        starts, ends = unpack(spans)
        if side == _LEFT:
            edge, beside = starts, starts - 1
            added = beside - self._glue[beside]
            wider = pack(added, ends)
        else:
            edge, beside = ends - 1, ends
            added = beside + self._glue[beside]
            wider = pack(starts, added + 1)
        able = np.flatnonzero(self._terms.id_of(wider) >= 0)
        parts = (values[able] for values in (spans, wider, labels, edge, beside, added))
        joined = able[self._evidence(side, *parts) > 0]
        result = spans.copy()
        result[joined] = wider[joined]
        return result

    def _evidence(
        self,
        side: int,
        spans: Ints,
        wider: Ints,
        labels: Ints,
        edge: Ints,
        beside: Ints,
        added: Ints,
    ) -> Floats:
        part, whole = self._terms.id_of(spans), self._terms.id_of(wider)
        vectors = self._space.words
        rival = (self._word_labels[added] >= 0) & (self._word_labels[added] != labels)
        cosines = (unit(vectors[edge]) * unit(vectors[added])).sum(axis=1)
        return (
            _PRIOR[side]
            + 0.5 * np.minimum(np.log(self._terms.counts[whole]), 2)  # Popularity
            + 2 * cosines  # Concordance
            + 4 * (0.5 - self._completeness[side][part])
            + 4 * (self._likeness[whole, labels] - self._likeness[part, labels])
            # Prefixes, as in "beta-carotene", and designators, as in "vitamin C".
            + 3 * (added != beside if side == _LEFT else self._is_designator[added])
            - 2 * rival
        )
