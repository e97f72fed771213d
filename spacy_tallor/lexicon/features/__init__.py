"""What the scorer sees of a word. Nothing here tells it the word, or the name of a label.

A feature's name starts with what it needs: "case", "tag", "probe" or "prior". The scorer is fitted
with each of those hidden at times, since a corpus may lack it. Any change here needs a new fit.
"""

from collections.abc import Callable

import numpy as np

from ...text.words import Ints

# Gives some rows' values by name: words by labels, or one for each label.
Features = Callable[[Ints], dict[str, np.ndarray]]


def lead(values: np.ndarray) -> np.ndarray:
    """How far each label's value lies above its best rival's, or above 0."""
    *_, second, first = np.sort(np.pad(values, [(0, 0), (1, 0)]), axis=1).T[:, :, None]
    return values - np.maximum(np.where(values >= first, second, first), 0)
