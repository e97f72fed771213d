"""Weak labels, and how often each span is drawn to learn from them."""

import numpy as np

from ..lexicon.lexicon import Lexicon
from ..text.spans import LabelledSpans, count_in, covered
from ..text.vectors import EncodedWords
from ..text.words import Floats, Ints, Mask
from ..training.labels import Labels

# Most spans are plainly no entity, so few of those are needed in an epoch.
_OVERLAP_RATE = 0.15
_PLAIN_RATE = 0.04
_LEAST_CHANCE = 0.55


def weak_chances(spans: Ints, lexicon: Lexicon, threshold: float) -> Floats:
    """What the tagger is to give each name. Taught as certain, all would score near 1."""
    sureness = lexicon.names.scores_of(spans) / max(1 - threshold, 1e-6)
    return (_LEAST_CHANCE + (1 - _LEAST_CHANCE) * sureness.clip(max=1)).astype(np.float32)


def weak_labels(
    words: EncodedWords, entities: LabelledSpans, doubtful: Mask, lexicon: Lexicon
) -> Labels:
    """Any other span is a negative, but for a noun phrase or candidate with a doubtful word."""

    def sampler(spans: Ints) -> np.ndarray:
        overlaps = count_in(spans, covered(entities.spans, len(words))) > 0
        nominal = lexicon.profile.terms.id_of(spans) >= 0
        plausible = nominal | (lexicon.guesses.labels_of(spans) >= 0)
        unknown = plausible & ~overlaps & (count_in(spans, doubtful) > 0)
        cases = [unknown, (entities.labels_of(spans) >= 0) | plausible, overlaps]
        return np.select(cases, [0, 1, _OVERLAP_RATE], _PLAIN_RATE)

    return Labels(words, entities, doubtful, sampler)
