"""Graphs of similar words or names, along which labels flow from the seeds."""

import numpy as np
from scipy.sparse import csr_array

from ...text.words import Floats, Ints

_DAMPING = 0.9
_STEPS = 20


def link(nearest: Ints) -> csr_array:
    """Join each row with its nearest, both ways."""
    size, count = nearest.shape
    places = np.repeat(np.arange(size), count), nearest.ravel()
    links = csr_array((np.ones(nearest.size, np.float32), places), shape=(size, size))
    return links + links.T


def propagate(links: csr_array, sources: Floats) -> Floats:
    """Personalised PageRank from each column of `sources`, less what never left them."""
    degrees = links.sum(axis=1)[:, None]
    reached = restarts = sources / np.maximum(sources.sum(axis=0), 1e-9)
    for _ in range(_STEPS):
        flow = _DAMPING * (links @ (reached / degrees))
        reached = flow + (1 - _DAMPING) * restarts
    return flow
