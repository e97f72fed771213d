"""The rules of a run: what they match in the corpus, and which join them next."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..rules import Condition, Matcher, Rule
from ..rules.conditions import terms_of
from ..rules.proposal import propose, propose_shapes
from ..rules.scoring import count_agreement, rlogf, take_best, vote_by_span
from ..settings import RuleSettings
from ..text.spans import LabelledSpans, pairs
from ..text.words import Ints, Words

_NOTHING = np.empty(0, dtype=np.int64)


class RuleIndex:
    """Match conditions against one corpus, each of them once."""

    def __init__(self, words: Words, labels: Sequence[str], max_width: int) -> None:
        self.words = words
        self.labels = labels
        self._max_width = max_width
        self._matched: dict[Condition, Ints] = {}

    def match(self, conditions: Sequence[Condition]) -> list[Ints]:
        if new := [c for c in dict.fromkeys(conditions) if c not in self._matched]:
            found = Matcher(new, self._max_width)(self.words)
            self._matched.update((c, found.get(i, _NOTHING)) for i, c in enumerate(new))
        return [self._matched[condition] for condition in conditions]

    def vote(self, rules: Sequence[Rule]) -> LabelledSpans:
        rows = self.match([rule.condition for rule in rules])
        labels = np.array([self.labels.index(rule.label) for rule in rules], np.int64)
        spans, labels = np.concatenate([_NOTHING, *rows]), labels.repeat(list(map(len, rows)))
        order = spans.argsort()
        return vote_by_span(spans[order], labels[order], len(self.labels))[0]


def learn_rules(
    index: RuleIndex,
    known: Sequence[Rule],
    confident: LabelledSpans,
    iteration: int,
    settings: RuleSettings,
) -> list[Rule]:
    """The new rules that agree best with the tagger's surest predictions."""
    count = settings.count + settings.growth * (iteration - 1)
    if not count:
        return []
    conditions = list(propose(index.words, confident, settings.min_support))
    if settings.shapes:
        conditions += propose_shapes(index.words, confident)
    rows = index.match(conditions)
    labels, agreeing, matched = count_agreement(rows, confident, len(index.labels))
    precision = agreeing / np.maximum(matched, 1)
    good = np.flatnonzero(
        (precision >= settings.min_precision) & (agreeing >= settings.min_support)
    )
    lemmas = index.words.has("LEMMA")

    def is_general(position: int) -> bool:
        """A context or shape that was only seen with one or two names may have fitted by chance."""
        names = {tuple(index.words.singular[start:end]) for start, end in pairs(rows[position])}
        return bool(terms_of(conditions[position])) or len(names) >= settings.min_names

    def ranked() -> Iterator[Rule]:
        # A rule with the very matches of another, such as a longer n-gram, tells nothing new.
        seen = {spans.tobytes() for spans in index.match([rule.condition for rule in known])}
        for i in good[np.argsort(-rlogf(agreeing, matched)[good], kind="stable")].tolist():
            if (content := rows[i].tobytes()) not in seen and is_general(i):
                seen.add(content)
                estimates = int(matched[i]), round(float(precision[i]), 3)
                yield Rule(conditions[i], index.labels[labels[i]], iteration, *estimates, lemmas)

    return list(take_best(ranked(), count, settings.strategy))
