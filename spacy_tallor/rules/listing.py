"""The names that the user has listed or rejected, which hold whatever a model finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from ..text.spans import LabelledSpans, count_in, covered, pack, pairs, unpack
from ..text.words import Mask, Words
from . import And, Matcher, Rule
from .conditions import EXACT_STRING, FORM_KINDS, Condition, predicates
from .syntax import parse_condition

# The signs by which a longer name may grow from a listed one, and those that it may end in.
_JOINING = frozenset({"-", "\u2013", "&", "'", "\u2019", "+", "#"})
_CLOSING = frozenset("+#")

# For each field of a `Listing` and each label, conditions in their one-line form.
Stored = Mapping[str, Mapping[str, Sequence[str]]]


@dataclass(frozen=True)
class ListedMentions:
    """Where a `Listing` applies in some words.

    names (LabelledSpans): The mentions of listed names, which do not overlap.
    barred (LabelledSpans): Spans with a label that a model may not give them.
    """

    words: Words
    names: LabelledSpans
    barred: LabelledSpans

    def allow(self, found: LabelledSpans) -> LabelledSpans:
        """Drop the spans that are barred, and those that spoil a listed name."""
        return found[self.allows(found)] if len(self.barred) or len(self.names) else found

    def allows(self, found: LabelledSpans) -> Mask:
        kept = ~found.among(self.barred)
        if not len(self.names):
            return kept
        touching = count_in(found.spans, self._listed).nonzero()[0]
        touching = touching[self.names.labels_of(found.spans[touching]) != found.labels[touching]]
        touching = touching[kept[touching]]
        kept[touching] = [self._is_longer_name(*span) for span in pairs(found.spans[touching])]
        return kept

    def rank(self, guesses: LabelledSpans) -> LabelledSpans:
        """Allow guesses, and let a longer name that is more likely than not beat a listed one."""
        guesses = self.allow(guesses)
        most = np.where(self.names.labels_of(guesses.spans) < 0, 1, 0.5).astype(np.float32)
        return replace(guesses, scores=np.minimum(guesses.scores, most))

    def hold(self, found: LabelledSpans) -> LabelledSpans:
        """Add each listed name to spans that do not overlap, unless a longer name covers it."""
        found = self.allow(found)
        return self.names.union(found).longest_first() if len(self.names) else found

    @cached_property
    def _listed(self) -> Mask:
        return covered(self.names.spans, len(self.words))

    @cached_property
    def _continues_name(self) -> Mask:
        starts, ends = unpack(self.names.spans)
        return covered(pack(starts + 1, ends), len(self.words) + 1)

    def _is_longer_name(self, start: int, end: int) -> bool:
        """Whether a span holds whole listed names, and adds more than punctuation to them."""
        if self._continues_name[start] or self._continues_name[end]:
            return False
        added = {row: self.words.text[row] for row in range(start, end) if not self._listed[row]}
        signs = {row: text for row, text in added.items() if not any(map(str.isalnum, text))}
        if start in signs or not _JOINING.issuperset(signs.values()):
            return False
        return signs[end - 1] in _CLOSING if end - 1 in signs else len(added) > len(signs)


@dataclass(frozen=True)
class Listing:
    """Rules that each name a term or a form, everywhere or in some context.

    accepted (Sequence[Rule]): What they match has their label.
    rejected (Sequence[Rule]): What they match never has it.
    excluded (Sequence[Rule]): What they match has it only if an accepted rule says so.
    """

    accepted: Sequence[Rule] = ()
    rejected: Sequence[Rule] = ()
    excluded: Sequence[Rule] = ()

    def __repr__(self) -> str:
        return f"<Listing of {len(self.accepted):,} accepted, {len(self.rejected):,} rejected>"

    @classmethod
    def from_stored(cls, stored: Stored) -> "Listing":
        parts = {
            name: [Rule(parse_condition(c), label) for label in part for c in part[label]]
            for name, part in stored.items()
        }
        return cls(**parts)

    def to_stored(self) -> Stored:
        stored: dict[str, dict[str, list[str]]] = {}
        for part in fields(self):
            for rule in getattr(self, part.name):
                by_label = stored.setdefault(part.name, {})
                by_label.setdefault(rule.label, []).append(str(rule.condition))
        return stored

    def find(self, words: Words, labels: Sequence[str], *, lemmas: bool = False) -> ListedMentions:
        """lemmas (bool): Match by them too. A tagger does not, so that its host changes nothing."""
        if not self._rules:
            return ListedMentions(words, LabelledSpans.certain(), LabelledSpans.certain())
        spans, positions = self._matcher.find(words, lemmas=lemmas)
        numbers = [labels.index(self._rules[position].label) for position in positions.tolist()]
        found = LabelledSpans(spans, np.array(numbers, np.int64), self._weights[positions])
        accepted = positions < len(self.accepted)
        rejected = ~accepted & (positions < len(self.accepted) + len(self.rejected))
        names = found[accepted & ~found.among(found[rejected])].pooled(len(labels))
        names = LabelledSpans.certain(names.spans, names.labels)
        barred = found[~accepted & ~found.among(names)]
        return ListedMentions(words, names.longest_first(), barred)

    @cached_property
    def labels(self) -> set[str]:
        return {rule.label for rule in self._rules}

    @cached_property
    def _rules(self) -> list[Rule]:
        return [*self.accepted, *self.rejected, *self.excluded]

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher([rule.condition for rule in self._rules], max_width=1)

    @cached_property
    def _weights(self) -> np.ndarray:
        return np.array([_weight(rule.condition) for rule in self._rules], dtype=np.float32)


def _weight(condition: Condition) -> float:
    """Of two labels for one mention, that of the rule which says more about it wins."""
    kind = next(predicates(condition)).kind
    if isinstance(condition, And) or kind == EXACT_STRING:
        return 10
    return 0.1 if kind in FORM_KINDS else 1
