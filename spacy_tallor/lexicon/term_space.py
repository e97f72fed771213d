"""Vectors in which terms of one kind lie close together."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from scipy.sparse import csr_array

from ..text.vectors import Table, blocks, project, unit
from ..text.words import Floats, Ints
from .terms import Terms, averaging

_DIMENSIONS = 128
_CONTEXT_WHITENING = 0.1
_PROBE_WHITENING = 0.2
_NEIGHBOUR_WEIGHT = 0.7
_PROBE_SHARE = 0.7
_NEIGHBOURS = 25
_SMOOTHED_PROBE_SHARE = 0.25
# Comparing with the commonest words alone keeps the time linear in the vocabulary.
_MAX_REFERENCES = 20_000
# In a tiny corpus, a full count of neighbours would be most of the words.
_ROWS_PER_NEIGHBOUR = 20


class TermSpace:
    """Two views of a term: its mean vector over all mentions, and the probe's answer for it.

    heads (Ints): The terms of one word, from the commonest down.
    words (Floats): A short vector for each word in its context.
    context (Floats): The first view of every term, of length 1.
    """

    def __init__(self, terms: Terms, vectors: Table, probed: np.ndarray | None) -> None:
        self.heads = heads = np.array(list(terms.vocabulary))
        by_term = averaging(terms.spans, terms.ids, len(vectors))
        by_head = by_term[heads].tocsc()
        means = np.zeros((len(heads), vectors[:0].shape[1]), dtype=np.float32)
        for block in blocks(len(vectors)):
            weights = by_head[:, block].tocsr()
            present = np.flatnonzero(np.diff(weights.indptr))
            means[present] += weights[present] @ vectors[block].astype(np.float32)
        self.words = project(vectors, means, _CONTEXT_WHITENING, _DIMENSIONS)
        self.context = unit(by_term @ self.words)
        self._usual_context = self.context[heads].mean(axis=0)
        self.probed = None
        if probed is not None:
            self.probed = unit(project(probed, probed, _PROBE_WHITENING, _DIMENSIONS))
        positions = np.full(len(terms) + 1, -1)
        positions[heads] = np.arange(len(heads))
        rows = np.flatnonzero(positions[terms.of_word] >= 0)
        places = rows, positions[terms.of_word[rows]]
        ones = np.ones(len(rows), np.float32)
        self.head_of_word = csr_array((ones, places), shape=(len(vectors), len(heads)))

    def describe(self, spans: Ints, groups: Ints) -> Floats:
        """Both views of each group of spans, as one vector of length 1."""
        inside = averaging(spans, groups, len(self.words))
        views = [unit(unit(inside @ self.words) - self._usual_context)]
        if self.probed is not None:
            probed = unit(inside @ self.head_of_word @ self.probed)
            views.append(_PROBE_SHARE * unit(probed - self.probed.mean(axis=0)))
        return unit(np.hstack(views))

    def describe_each(self, groups: Sequence[Ints]) -> Floats:
        owners = np.repeat(np.arange(len(groups)), [len(spans) for spans in groups])
        return self.describe(np.concatenate(groups), owners)

    @cached_property
    def smoothed(self) -> Floats:
        """Both views of the heads, each head averaged with its nearest ones, of length 1."""
        views = [self.context[self.heads], *([] if self.probed is None else [self.probed])]
        nearest = find_nearest(np.hstack(views), _NEIGHBOURS)
        shares = zip(views, (1 - _SMOOTHED_PROBE_SHARE, _SMOOTHED_PROBE_SHARE), strict=False)
        return unit(np.hstack([unit(smooth(view, nearest)) * s**0.5 for view, s in shares]))


def find_nearest(vectors: Floats, count: int) -> Ints:
    """The rows nearest to each row, itself among them."""
    queries = torch.from_numpy(vectors)
    references = queries[:_MAX_REFERENCES].T
    count = min(count, references.shape[1] // _ROWS_PER_NEIGHBOUR + 1)
    found = [(queries[block] @ references).topk(count).indices for block in blocks(len(vectors))]
    return torch.cat(found).numpy()


def smooth(vectors: Floats, nearest: Ints) -> Floats:
    around = sum(vectors[column] for column in nearest.T) / nearest.shape[1]
    return (1 - _NEIGHBOUR_WEIGHT) * vectors + _NEIGHBOUR_WEIGHT * around
