"""Score rules against a tagger's predictions and pick the best, as in section 2.5 of TaLLoR."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from ..text.spans import LabelledSpans
from ..text.words import Ints
from .matching.matches import Matches
from .rule import Rule


def most_confident(entities: LabelledSpans, share: float) -> LabelledSpans:
    """The given share of each label's entities, from the highest score down, still sorted."""
    kept = np.zeros(len(entities), dtype=bool)
    ranking = np.argsort(-entities.scores, kind="stable")
    for label in np.unique(entities.labels):
        ranked = ranking[entities.labels[ranking] == label]
        kept[ranked[: round(share * len(ranked))]] = True
    return entities[kept]


def count_agreement(
    matches: Matches, entities: LabelledSpans, n_labels: int
) -> tuple[Ints, Ints, Ints]:
    """For each condition: its commonest label, its matches with that label, and all its matches."""
    one_hot = np.eye(n_labels + 1, n_labels, dtype=np.int64)[entities.labels_of(matches.spans)]
    tallies = matches.fired @ one_hot
    return tallies.argmax(axis=1), tallies.max(axis=1), matches.fired.sum(axis=1)


def rlogf(agreeing: Ints, matched: Ints) -> np.ndarray:
    """F / N * log2(F): precision, weighted by coverage."""
    return agreeing / np.maximum(matched, 1) * np.log2(np.maximum(agreeing, 1))


def take_best(ranked: Iterable[Rule], count: int, strategy: str) -> Iterator[Rule]:
    """The first `count` rules of each "entity" type, each "rule" type, or each pair of "both"."""
    taken: Counter[object] = Counter()
    for rule in ranked:
        group = {"entity": rule.label, "rule": rule.kind, "both": (rule.label, rule.kind)}[strategy]
        taken[group] += 1
        if taken[group] <= count:
            yield rule
