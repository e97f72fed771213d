"""Fit a `Prior` by ridge regression. Its sums are kept by corpus, so any can be left out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spacy_tallor.text.spans import covered, members, pack, unpack, widths

from .annotated import Annotated

# No corpus counts for more words than this, and no label for fewer than the second.
_MOST_WORDS, _FEWEST_WORDS = 15_000, 150
_OUTSIDE_RATE = 0.3
_PENALTY = 0.05


class Sums(NamedTuple):
    """The products of some words' vectors with themselves, and with what is wanted of them."""

    gram: np.ndarray
    targets: np.ndarray


def gather_sums(corpus: Annotated) -> tuple[Sums, Sums]:
    """Those of all words, and of those in or beside names."""
    gold, size, vectors = corpus.gold, len(corpus.words), corpus.tables[-1]
    starts, ends = unpack(gold.spans)
    inside, continues = covered(gold.spans, size), covered(pack(starts + 1, ends), size)
    goes_on = np.roll(continues, -1)
    edges = [inside & ~continues, inside & ~goes_on]
    kinds = np.zeros((len(corpus.labels), size), bool)
    kinds[gold.labels.repeat(widths(gold.spans)), members(gold.spans)] = True
    drawn = inside | (np.random.default_rng(0).random(size) < _OUTSIDE_RATE)

    def sums(chosen: np.ndarray, *targets: np.ndarray) -> Sums:
        chosen = chosen & corpus.labelled
        inputs = np.pad(vectors[chosen].astype(np.float32), [(0, 0), (0, 1)], constant_values=1)
        wanted = np.stack(targets, axis=1, dtype=np.float32)[chosen]
        weight = min(1, _MOST_WORDS / len(inputs))
        return Sums(weight * (inputs.T @ inputs), weight * (inputs.T @ wanted))

    near = inside | np.roll(inside, 1) | np.roll(inside, -1)
    return sums(drawn, inside, *edges, *kinds), sums(near, continues, goes_on, *edges)


def solve_prior(corpora: Sequence[tuple[Sums, Sums]]) -> np.ndarray:
    everywhere, near = zip(*corpora, strict=True)
    total = sum(sums.gram[-1, -1] for sums in everywhere)
    names = _ridge(everywhere, sum(sums.targets[:, :3] for sums in everywhere))
    by_label = np.hstack([sums.targets[:, 3:] for sums in everywhere])
    kinds = _ridge(everywhere, by_label / np.sqrt(by_label[-1].clip(_FEWEST_WORDS) / total))
    # Cosines do not notice a rotation, after which no column stands for a label.
    kinds = kinds @ np.linalg.svd(kinds[:-1], full_matrices=False)[2].T
    joins = _ridge(near, sum(sums.targets for sums in near))
    return np.hstack([names, joins, kinds]).astype(np.float32)


def _ridge(corpora: Sequence[Sums], targets: np.ndarray) -> np.ndarray:
    gram = sum(sums.gram.astype(np.float64) for sums in corpora)
    scatter = np.diag(gram)[:-1] - gram[-1, :-1] ** 2 / gram[-1, -1]
    penalty = np.append(np.full(len(scatter), _PENALTY * np.median(scatter)), 0)
    return np.linalg.solve(gram + np.diag(penalty), targets)
