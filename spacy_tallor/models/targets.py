"""Between labelled spans and a span model's classes: 0 for no entity, then each label."""

import numpy as np

from ..spans import LabelledSpans, count_in, covered, widths
from ..words import Floats, Ints, Mask

UNKNOWN = -1


def span_targets(candidates: Ints, entities: LabelledSpans, unlabelled: Mask) -> Ints:
    """The class of each candidate.

    unlabelled (Mask): The words of which nothing is known. A span of such words alone is
        `UNKNOWN`. One that holds any other word is no entity unless it is among `entities`.
    """
    open_words = unlabelled & ~covered(entities.spans, len(unlabelled))
    targets = entities.labels_of(candidates) + 1
    targets[count_in(candidates, open_words) == widths(candidates)] = UNKNOWN
    return targets


def best_labels(candidates: Ints, probabilities: Floats, floor: float) -> LabelledSpans:
    """The candidates whose best label has a probability of at least `floor`."""
    scores = probabilities[:, 1:].max(axis=1)
    kept = np.flatnonzero(scores >= floor)
    return LabelledSpans(candidates[kept], probabilities[kept, 1:].argmax(axis=1), scores[kept])
