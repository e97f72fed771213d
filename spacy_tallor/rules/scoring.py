"""Score rules against a tagger's predictions and pick the best, as in section 2.5 of TaLLoR."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..text.spans import LabelledSpans, opens_run
from ..text.words import Ints
from .rule import Rule


def most_confident(entities: LabelledSpans, share: float) -> LabelledSpans:
    """The given share of each label's entities, from the highest score down, still sorted."""
    kept = np.zeros(len(entities), dtype=bool)
    ranking = np.argsort(-entities.scores, kind="stable")
    for label in np.unique(entities.labels):
        ranked = ranking[entities.labels[ranking] == label]
        kept[ranked[: round(share * len(ranked))]] = True
    return entities[kept]


def vote_by_span(spans: Ints, labels: Ints, n_labels: int) -> tuple[LabelledSpans, Ints]:
    """Give each of some sorted spans its commonest label, the first on a tie, and that one's share.

    RETURNS: Those, and the position at which each span first stands.
    """
    opens = opens_run(spans)
    firsts = opens.nonzero()[0]
    if len(firsts) == len(spans):
        return LabelledSpans.certain(spans, labels), firsts
    cells = (opens.cumsum() - 1) * n_labels + labels
    votes = np.bincount(cells, minlength=len(firsts) * n_labels).reshape(-1, n_labels)
    shares = (votes.max(axis=1) / votes.sum(axis=1)).astype(np.float32)
    return LabelledSpans(spans[firsts], votes.argmax(axis=1), shares), firsts


def count_agreement(
    matches: Sequence[Ints], entities: LabelledSpans, n_labels: int
) -> tuple[Ints, Ints, Ints]:
    """For each condition: its commonest label, its matches with that label, and all its matches."""
    sizes = np.array(list(map(len, matches)), dtype=np.int64)
    tallies = np.zeros((len(sizes), n_labels + 1), dtype=np.int64)
    labels = entities.labels_of(np.concatenate([sizes[:0], *matches]))
    np.add.at(tallies, (np.arange(len(sizes)).repeat(sizes), labels), 1)
    return tallies[:, :-1].argmax(axis=1), tallies[:, :-1].max(axis=1), sizes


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
