"""Let each answer about a term move the margins of the terms that are like it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..text.spans import LabelledSpans, locate
from ..text.vectors import blocks
from ..text.words import Floats, Ints

# A margin times this is the log odds that a term is a name.
_ODDS = 6
_VARIANCE = 6
# How far a name's other labels lie behind its own.
_RUNNER_UP = 0.3
# No margin is so sure that an answer cannot tell against it.
_LOWEST, _HIGHEST = -0.4, 0.3
_STEPS = 12
_MAX_ANSWERS = 1000


class Answer(NamedTuple):
    """Whether the mentions of a term have a label."""

    spans: Ints
    label: int
    accepted: bool


def correct(
    judged: LabelledSpans, names: Ints, vectors: Floats, answers: Sequence[Answer]
) -> LabelledSpans:
    """Add to the margins a Gaussian process that is fitted to the answers, for each label.

    names (Ints): The row of `vectors` for each judged span.
    """
    n_labels = max(judged.labels.max(), *(answer.label for answer in answers)) + 1
    others = judged.labels[:, None] != np.arange(n_labels)
    margins = judged.scores[:, None] - _RUNNER_UP * others
    for label in range(n_labels):
        places = ((locate(judged.spans, a.spans), a.accepted) for a in answers if a.label == label)
        known = [(at.max(), accepted) for at, accepted in places if (at >= 0).any()]
        if known:
            rows, truths = np.array(known[:_MAX_ANSWERS]).T
            answered = vectors[names[rows]]
            priors = _ODDS * margins[rows, label].clip(_LOWEST, _HIGHEST)
            weights = _fit(_kernel(answered, answered), priors, truths)
            shifts = [_kernel(vectors[block], answered) @ weights for block in blocks(len(vectors))]
            margins[:, label] += np.concatenate(shifts)[names] / _ODDS
    return LabelledSpans(judged.spans, margins.argmax(axis=1), margins.max(axis=1))


def _kernel(left: Floats, right: Floats) -> Floats:
    return _VARIANCE * (left @ right.T).clip(min=0) ** 2


def _fit(kernel: Floats, priors: Floats, truths: Ints) -> np.ndarray:
    """Damped Newton steps to the mode of the posterior."""
    weights = np.zeros(len(truths))
    for _ in range(_STEPS):
        shifts = kernel @ weights
        odds = expit(priors + shifts)
        curvature = odds * (1 - odds)
        system = np.eye(len(truths)) + curvature[:, None] * kernel
        weights = (weights + np.linalg.solve(system, curvature * shifts + truths - odds)) / 2
    return weights
