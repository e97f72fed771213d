"""Let whole names correct each other, which the scorer, going word by word, cannot."""

import numpy as np

from ..text.consistency import harmonize
from ..text.spans import LabelledSpans, locate, number_distinct, pairs, singles, unpack
from ..text.vectors import unit
from ..text.words import Floats, Ints
from .profile import Profile
from .seed_mentions import SeedMentions
from .term_space import find_nearest
from .terms import averaging

_LEAST_PROBABILITY = 0.1
_NEIGHBOURS = 15
# What a mention's label owes to itself, to all mentions of its name, and to the nearest names.
_OWN, _SAME_NAME, _NEAR_NAMES = 0.25, 0.35, 0.4
# What its probability owes to the nearest names.
_NEAR_PROBABILITY = 0.3
_RIDGE_WEIGHT = 5


def consult_neighbours(
    profile: Profile, seeds: SeedMentions, guesses: LabelledSpans
) -> LabelledSpans:
    """Give each span one label and the probability that it is any name, sorted."""
    words, n_labels = profile.words, seeds.n_labels
    merged = harmonize(words, guesses, across_docs=True)
    likely = merged[merged.scores > _LEAST_PROBABILITY].surest_first()
    spans = np.union1d(likely.spans, seeds.mentions.spans)
    names = number_distinct(tuple(words.lower[start:end]) for start, end in pairs(spans))
    by_name = averaging(singles(np.arange(len(spans))), names, len(spans))
    own, at = np.zeros((len(spans), n_labels), np.float32), locate(spans, guesses.spans)
    own[at[at >= 0], guesses.labels[at >= 0]] = guesses.scores[at >= 0]
    seeded = np.eye(n_labels + 1, n_labels, dtype=np.float32)[seeds.mentions.labels_of(spans)]
    own = np.where(seeded.any(axis=1, keepdims=True), seeded, own)
    vectors, same = _describe(profile, spans, names), by_name @ own
    nearest = find_nearest(vectors, _NEIGHBOURS)
    near = same[nearest].mean(axis=1)[names]
    votes = _OWN * _shares(own) + _SAME_NAME * _shares(same)[names] + _NEAR_NAMES * _shares(near)
    smoothed = unit(vectors + sum(vectors[column] for column in nearest.T) / nearest.shape[1])
    ridge = _regress(smoothed, by_name @ seeded)[names]
    labels = (np.log(votes + 0.01) + _RIDGE_WEIGHT * ridge).argmax(axis=1)
    scores = merged.scores_of(spans)
    scores += _NEAR_PROBABILITY * (near.sum(axis=1) - scores)
    return LabelledSpans(spans, labels, scores.astype(np.float32)).union(merged)


def _shares(values: np.ndarray) -> np.ndarray:
    return (values + 1e-6) / (values + 1e-6).sum(axis=1, keepdims=True)


def _describe(profile: Profile, spans: Ints, names: Ints) -> Floats:
    """Each name's own words, and with half the weight those before and after it."""
    (starts, ends), size, parts = unpack(spans), len(profile.words), []
    sides = (singles(rows.clip(0, size - 1)) for rows in (starts - 1, ends))
    for places, weight in zip((spans, *sides), (1, 0.5, 0.5), strict=True):
        means = unit(np.hstack([averaging(places, names, size) @ view for view in profile.views]))
        parts.append(weight * unit(means - means.mean(axis=0)))
    return unit(np.hstack(parts))


def _regress(vectors: Floats, seeded: Floats) -> Floats:
    """Each name's labels, by ridge regression on the seeds alone."""
    rows = seeded.sum(axis=1) > 0.5
    known = vectors[rows]
    return vectors @ (known.T @ np.linalg.solve(known @ known.T + np.eye(len(known)), seeded[rows]))
