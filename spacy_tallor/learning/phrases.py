"""Phrase mining: widen a match to the whole name that it is a part of."""

import numpy as np

from ..spans import LabelledSpans, pack, unpack
from ..words import Floats, Ints, Mask
from .capitals import Capitals
from .likeness import Likeness, SeedTerms
from .term_space import TermSpace, unit
from .terms import Terms

K = dict(dC=4, free=4, sim=2, n=0.5, bl=-0.5, br=-2, oth=2, cb=-1, cr=0, cp=2, cpr=3, cs=3, co=2)
_LEFT, _RIGHT = 0, 1


class Phrases:
    """Join a match with the next word while the corpus says that they belong together.

    The evidence is that of AutoPhrase, which is popularity, concordance and completeness, and
    also whether the longer phrase is still like the seeds.
    """

    def __init__(
        self,
        terms: Terms,
        space: TermSpace,
        seeds: SeedTerms,
        likeness: Likeness,
        capitals: Capitals,
        proper: Mask,
    ) -> None:
        self._terms, self._space, self._capitals, self._proper = terms, space, capitals, proper
        centres = seeds.weights.T @ space.context
        self._likeness = space.context @ centres.T / np.maximum((centres**2).sum(axis=1), 1e-9)
        named = likeness.margins[terms.of_word] > 0
        self._word_labels = np.where(named, likeness.labels[terms.of_word], -1)
        self._glue, content = np.append(terms.glue, False), np.append(terms.content, False)
        self._is_name = np.isin(terms.words.pos, ["propn"])
        self._possessive = np.append(np.isin(terms.words.lower, ["'s"]), False)
        starts, ends = unpack(terms.spans)
        alone = ~(content | self._glue)[starts - 1], ~content[ends]
        self._completeness = [(terms.total(side) + 0.5) / (terms.counts + 1) for side in alone]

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
        same = self._word_labels[added] == labels
        other = (self._word_labels[added] >= 0) & ~same
        evidence = (
            K["dC"] * (self._likeness[whole, labels] - self._likeness[part, labels])
            + K["free"] * (0.5 - self._completeness[side][part])
            + K["sim"] * ((unit(vectors[edge]) * unit(vectors[added])).sum(axis=1) - 0.2)
            + K["n"] * np.minimum(np.log(self._terms.counts[whole]), 2)
            + (K["bl"], K["br"])[side]
            - K["oth"] * other
        )
        as_name = (
            evidence
            + (K["cb"], K["cr"])[side]
            + (K["cp"], K["cpr"])[side] * self._is_name[added]
            + K["cs"] * same
            + K["co"] * other
        )
        may_join = self._capitals.marked[added] & ~self._possessive[beside]
        return np.where(self._proper[labels], np.where(may_join, as_name, -1), evidence)
