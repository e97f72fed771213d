"""What a tagger is to learn."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..models.span.targets import is_known
from ..text.spans import LabelledSpans
from ..text.vectors import EncodedWords
from ..text.words import Ints, Mask

# With every negative, a span head on few labels is seldom sure of a name.
_NEGATIVE_RATE = 0.15


@dataclass(frozen=True)
class Labels:
    """Entities over some words, be they weak, gold or a teacher's.

    words (EncodedWords): With a parse if triggers are wanted.
    entities (LabelledSpans): Sorted, with the probability of each as its score.
    unknown (Mask): The words outside entities that may yet be in one.
    sampler (Callable | None): For each of some spans, how often an epoch is to draw it.
    """

    words: EncodedWords
    entities: LabelledSpans
    unknown: Mask
    sampler: Callable[[Ints], np.ndarray] | None = None

    def rates(self, spans: Ints) -> np.ndarray:
        if self.sampler:
            return self.sampler(spans)
        rates = np.where(self.entities.labels_of(spans) >= 0, 1, _NEGATIVE_RATE)
        return rates * is_known(spans, self.entities, self.unknown)
