"""Judge whole names by the company that they keep in a graph of similar names."""

import numpy as np
from scipy.sparse import csr_array

from ..text.spans import LabelledSpans, pack, unpack
from ..text.vectors import project, unit
from ..text.words import Floats, Ints, Mask
from .likeness import SeedTerms
from .term_space import TermSpace, find_nearest
from .terms import Terms, averaging

_NEIGHBOURS = 25
# So that one seed among the neighbours does not outweigh all the others.
_MAX_MARGIN = 0.3
_DAMPING = 0.95
_STEPS = 60
_DIMENSIONS = 64
_WHITENING = 0.2
# The weights of the views, beside 1 for the name's own words.
_SIDE_WEIGHT = 0.5
_PROBE_WEIGHT = 0.6


def judge_names(
    candidates: LabelledSpans, allowed: Mask, terms: Terms, space: TermSpace, seeds: SeedTerms
) -> LabelledSpans:
    """Give each candidate a new label and margin.

    Labels flow from the seeds along the graph, and so follow chains of names that no single
    centre would reach. A name's margin becomes the mean of its neighbours', which admits a rare
    surname and rejects a weekday.

    allowed (Mask): Terms by labels: which labels each may have.
    """
    if not len(candidates):
        return candidates
    ids, nodes = np.unique(terms.id_of(candidates.spans), return_inverse=True)
    nearest = find_nearest(_describe(candidates.spans, nodes, space), _NEIGHBOURS)
    margins = np.bincount(nodes, candidates.scores.clip(max=_MAX_MARGIN)) / np.bincount(nodes)
    margins = np.where(seeds.labels[ids] >= 0, 1, margins[nearest].mean(axis=1))
    reached = propagate(nearest, seeds.weights[ids]) * allowed[ids]
    # Seeds keep their label, and so do names that no seed's label reaches.
    kept = (seeds.labels[ids] >= 0) | ~reached.any(axis=1)
    labels = np.where(kept[nodes], candidates.labels, reached.argmax(axis=1)[nodes])
    return LabelledSpans(candidates.spans, labels, margins[nodes].astype(np.float32))


def propagate(nearest: Ints, sources: Floats) -> Floats:
    """Personalised PageRank from each column of `sources`, over links that go both ways."""
    size, count = nearest.shape
    places = np.repeat(np.arange(size), count), nearest.ravel()
    links = csr_array((np.ones(nearest.size, np.float32), places), shape=(size, size))
    links += links.T
    degrees = links.sum(axis=1)[:, None]
    reached = sources = sources / np.maximum(sources.sum(axis=0), 1e-9)
    for _ in range(_STEPS):
        reached = (1 - _DAMPING) * sources + _DAMPING * (links @ (reached / degrees))
    return reached


def _describe(spans: Ints, nodes: Ints, space: TermSpace) -> Floats:
    """A name's own words, what comes before and after it, and the probe's view of its words."""
    starts, ends = unpack(spans)
    n_words = len(space.words)

    def mean_at(rows: Ints) -> Floats:
        rows = rows.clip(0, n_words - 1)
        return averaging(pack(rows, rows + 1), nodes, n_words) @ space.words

    def reduce(means: np.ndarray, dimensions: int) -> Floats:
        return unit(project(means, means, _WHITENING, dimensions))

    inside = averaging(spans, nodes, n_words)
    sides = mean_at(starts - 1) + mean_at(starts - 2) / 2, mean_at(ends) + mean_at(ends + 1) / 2
    views = [reduce(inside @ space.words, _DIMENSIONS)]
    views += [reduce(side, _DIMENSIONS // 2) * _SIDE_WEIGHT**0.5 for side in sides]
    if space.probed is not None:
        means = unit(inside @ space.head_of_word @ space.probed)
        views.append(unit(means - means.mean(axis=0)) * _PROBE_WEIGHT**0.5)
    return np.hstack(views)
