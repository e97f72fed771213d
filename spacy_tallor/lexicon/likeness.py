"""Judge each word of the vocabulary by how like the seeds of each label it is."""

from dataclasses import dataclass

import numpy as np

from ..settings import Settings
from ..text.spans import LabelledSpans
from ..text.vectors import unit
from ..text.words import Floats, Ints, Mask
from .term_space import TermSpace
from .terms import Terms

_NOT_NOUN_PENALTY = 0.4
# A centre that has moved is near more words, so a proper name needs more, unless tagged as one.
_PROPER_PENALTY = 0.1
_PROPN_BONUS = 0.2
_ROUNDS = 6
_ENOUGH_SEEDS = 10
# Between two words of one class.
_USUAL_COSINE = 0.4


class SeedTerms:
    """The terms that the seeds match.

    weights (ndarray): Terms by labels, with columns that sum to 1. All of a label's terms count
        alike, however frequent, except for the mentions that its seeds leave out.
    labels (Ints): The label of each term that the seeds match in most of its mentions, or -1.
    counts (Ints): The number of terms of each label.
    """

    def __init__(self, terms: Terms, matches: LabelledSpans, n_labels: int) -> None:
        shares = np.zeros((len(terms), n_labels), dtype=np.float32)
        ids = terms.id_of(matches.spans)
        np.add.at(shares, (ids, matches.labels), 1 / terms.counts[ids])
        self.weights = shares / np.maximum(shares.sum(axis=0), 1e-9)
        self.counts = np.count_nonzero(shares, axis=0)
        self.labels = np.where(shares.max(axis=1) > 0.5, shares.argmax(axis=1), -1)


@dataclass(frozen=True)
class Likeness:
    """For each term, and for no term at index -1: its nearest label and its margin.

    A margin above 0 makes the term a name. Terms that were not judged have minus infinity.
    """

    labels: Ints
    margins: Floats

    @classmethod
    def unknown(cls, terms: Terms) -> "Likeness":
        size = len(terms) + 1
        return cls(np.zeros(size, np.int64), np.full(size, -np.inf, np.float32))


def judge_heads(
    terms: Terms,
    space: TermSpace,
    seeds: SeedTerms,
    allowed: Mask,
    proper: Mask,
    settings: Settings,
) -> Likeness:
    """Compare each head with the centre of each label's seeds.

    Capitals limit which words can be proper names, so those labels' centres may safely move
    towards the words that they gather. For other labels that would drift to ordinary words.

    allowed (Mask): Terms by labels: which labels each may have.
    proper (Mask): The labels whose names are written with capitals.
    """
    heads, probe = space.heads, settings.probe
    probe_weight = probe.proper_weight if proper.any() else probe.weight
    vectors = space.judge(probe_weight, settings.likeness.neighbours)
    seeded = seeds.labels[heads]
    needed = settings.likeness.threshold + _NOT_NOUN_PENALTY * (1 - terms.noun_rate[heads])
    as_proper = _PROPN_BONUS * terms.tag_rate("propn")[heads] - _PROPER_PENALTY
    anchors = seeds.weights[heads].T @ vectors
    centres = anchors.copy()
    for _ in range(_ROUNDS if proper.any() else 1):
        cosines = np.where(allowed[heads], vectors @ unit(centres).T, -np.inf)
        labels = np.where(seeded >= 0, seeded, cosines.argmax(axis=1))
        squares = (centres**2).sum(axis=1)
        typical = np.where(proper, squares, _typical_product(squares, seeds.counts))
        likeness = cosines.max(axis=1) * (np.sqrt(squares) / typical.clip(min=1e-9))[labels]
        margins = np.where(seeded >= 0, 1, likeness - needed + as_proper * proper[labels])
        for label in np.flatnonzero(proper):
            if (gathered := (labels == label) & (margins > 0)).any():
                centres[label] = (anchors[label] + vectors[gathered].mean(axis=0)) / 2
    judged = Likeness.unknown(terms)
    judged.labels[heads], judged.margins[heads] = labels, margins
    return judged


def _typical_product(squares: Floats, counts: Ints) -> np.ndarray:
    """A seed's mean dot product with its centre, as it would be with enough seeds.

    That product is the centre's squared length. A few seeds inflate it, each being much of the
    centre, and they tell little of how wide their class is.
    """
    between_seeds = (counts * squares - 1) / np.maximum(counts - 1, 1)
    trust = (counts - 1) / (_ENOUGH_SEEDS - 1)
    between = trust * between_seeds + (1 - trust) * _USUAL_COSINE
    return np.where(counts < _ENOUGH_SEEDS, between + (1 - between) / _ENOUGH_SEEDS, squares)
