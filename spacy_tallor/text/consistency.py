"""One name seldom has two senses in a document, so its mentions can correct each other."""

import numpy as np

from .spans import LabelledSpans, number_distinct, pairs
from .words import Words


def harmonize(
    words: Words,
    guesses: LabelledSpans,
    label_share: float = 0.6,
    score_share: float = 0.5,
    *,
    across_docs: bool = False,
) -> LabelledSpans:
    """Give each span one label and the probability that it is any entity, sorted.

    label_share, score_share (float): How far each is moved to the mean of the spans with the
        same words in the Doc.
    """
    if not len(guesses):
        return guesses
    spans, positions = np.unique(guesses.spans, return_inverse=True)
    own = np.zeros((len(spans), guesses.labels.max() + 1))
    own[positions, guesses.labels] = guesses.scores
    lower, doc_of = words.lower, words.doc.item
    names = number_distinct((across_docs or doc_of(a), *lower[a:b]) for a, b in pairs(spans))
    sums = np.zeros((names.max() + 1, own.shape[1]))
    np.add.at(sums, names, own)
    shared = (sums / np.bincount(names)[:, None])[names]
    own_total, shared_total = (part.sum(axis=1, keepdims=True) for part in (own, shared))
    labels = (1 - label_share) * own / own_total + label_share * shared / shared_total
    scores = (1 - score_share) * own_total + score_share * shared_total
    return LabelledSpans(spans, labels.argmax(axis=1), scores.ravel().astype(np.float32).clip(0, 1))
