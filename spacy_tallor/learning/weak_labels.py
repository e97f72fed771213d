"""Weak labels, and how often each span is drawn to learn from them."""

import numpy as np

from ..lexicon.lexicon import Lexicon
from ..text.spans import LabelledSpans, count_in, covered
from ..text.vectors import EncodedWords
from ..text.words import Ints, Mask
from ..training.labels import Labels

# Most spans are plainly no entity, so few of those are needed in an epoch.
_OVERLAP_RATE = 0.15
_PLAIN_RATE = 0.04


def weak_labels(
    words: EncodedWords, entities: LabelledSpans, doubtful: Mask, lexicon: Lexicon
) -> Labels:
    """Spans outside noun phrases are negatives, and so are those that overlap an entity.

    A span inside a noun phrase is a negative too, unless it holds a doubtful word.
    """

    def sampler(spans: Ints) -> np.ndarray:
        overlaps = count_in(spans, covered(entities.spans, len(words))) > 0
        nominal = (lexicon.profile.terms.id_of(spans) >= 0) | (
            lexicon.guesses.labels_of(spans) >= 0
        )
        unknown = nominal & ~overlaps & (count_in(spans, doubtful) > 0)
        cases = [unknown, (entities.labels_of(spans) >= 0) | nominal, overlaps]
        return np.select(cases, [0, 1, _OVERLAP_RATE], _PLAIN_RATE)

    return Labels(words, LabelledSpans.certain(entities.spans, entities.labels), doubtful, sampler)
