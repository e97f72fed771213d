"""What a linear map of one encoder's vectors says of names in general.

It is fitted with the scorer. Its first columns tell whether a word is in a name, and at an edge of
one. The others are directions in which names of different kinds lie apart.
"""

from typing import NamedTuple

import numpy as np

from ...text.vectors import Table, blocks, unit
from ...text.words import Floats, Ints
from ..seed_mentions import SeedMentions
from . import Features
from .likeness import to_centres

N_CUES = 7


class Prior(NamedTuple):
    """The cues and the kinds of each word."""

    cues: Floats
    kinds: Floats

    @classmethod
    def read(cls, vectors: Table, weights: Floats | None, sample: Ints) -> "Prior":
        """weights (Floats | None): With the bias as the last row. An unknown encoder has none."""
        if weights is None:
            values = np.zeros((len(vectors), N_CUES + 1), np.float32)
        else:
            parts = (vectors[block].astype(np.float32) for block in blocks(len(vectors)))
            values = np.vstack([part @ weights[:-1] + weights[-1] for part in parts])
        kinds = values[:, N_CUES:]
        return cls(values[:, :N_CUES], unit(kinds - kinds[sample].mean(axis=0)))

    def features(self, seeds: SeedMentions, sample: Ints) -> Features:
        likeness = to_centres("prior kind", self.kinds, seeds, sample)
        usual = {"prior of seeds": seeds.usual(self.cues[:, 0])}
        return lambda rows: likeness(rows) | usual

    def named_cues(self) -> dict[str, np.ndarray]:
        return {f"prior {number}": values for number, values in enumerate(self.cues.T)}
