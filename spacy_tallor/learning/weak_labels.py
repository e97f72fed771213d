"""Turn weak labels into a class and a sampling rate for every candidate span."""

import numpy as np

from ..models.targets import UNKNOWN
from ..spans import LabelledSpans, count_in, covered
from ..words import Floats, Ints, Mask
from .terms import Terms

# Most spans are plainly no entity, so few of those are needed in an epoch.
_OVERLAP_RATE = 0.15
_PLAIN_RATE = 0.04


def weak_targets(
    candidates: Ints, entities: LabelledSpans, doubtful: Mask, terms: Terms
) -> tuple[Ints, Floats]:
    """Spans outside noun phrases are negatives, and so are those that overlap an entity.

    A span inside a noun phrase is a negative too, unless it holds a doubtful word.
    """
    overlaps = count_in(candidates, covered(entities.spans, len(doubtful))) > 0
    nominal = terms.id_of(candidates) >= 0
    targets = entities.labels_of(candidates) + 1
    targets[nominal & ~overlaps & (count_in(candidates, doubtful) > 0)] = UNKNOWN
    cases = [targets == UNKNOWN, (targets > 0) | nominal, overlaps]
    return targets, np.select(cases, [0, 1, _OVERLAP_RATE], _PLAIN_RATE).astype(np.float32)
