"""Decide for each listed term whether its capitals tell it from an ordinary word."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ...rules import And, Condition, Matcher, Not, Predicate, Rule
from ...rules.conditions import EXACT_STRING, TOKEN_STRING, any_of, terms_of
from ...rules.plurals import typed_term
from ...text.spans import pairs
from ...text.words import Mask, Words, make_key

_FUNCTION_TAGS = frozenset({"adp", "aux", "cconj", "det", "part", "pron", "sconj"})
# Out of context, a tagger gives these to any word that it does not know.
_LOOSE_TAGS = frozenset({"adv", "intj"})
_LONGEST_ACRONYM = 5
# A capital in this share of a word's uses is no slip.
_HABIT = 0.2
_HEADING_SHARE = 0.6


class _Uses(NamedTuple):
    """How the corpus writes a term.

    capitalised (Counter): The spellings whose capitals are not due to their place.
    small (Counter): The tag of each use in lower case, or "" where there is no single one.
    """

    capitalised: Counter[str]
    small: Counter[str]


class LetterCase:
    """What the typed terms and the corpus show of letter case."""

    def __init__(
        self,
        accepted: Sequence[Rule],
        others: Sequence[Rule],
        words: Words,
        analyse: Callable[[list[str]], Iterable[Doc]],
    ) -> None:
        """
        others (Sequence[Rule]): Further rules that will be asked about, such as rejected ones.
        analyse (Callable): Tags texts, like `nlp.pipe`.
        """
        self._words = words
        self._by_label: dict[str, list[str]] = defaultdict(list)
        for rule in accepted:
            if term := typed_term(rule):
                self._by_label[rule.label].append(term)
        terms = {term.value for rule in (*accepted, *others) for term in terms_of(rule.condition)}
        self._uses = self._count(sorted({make_key(term) for term in terms}))
        short = sorted({t.lower() for t in terms if _is_short(t) and not self._of(t).small})
        self._tag_alone = {
            t: doc[0].pos_.lower() for t, doc in zip(short, analyse(short), strict=True)
        }

    def respell(self, rule: Rule) -> Rule:
        """Turn a term whose capitals count into an ExactString."""
        term = typed_term(rule)
        if not term or not self._counts(term, rule.label):
            return rule
        return replace(rule, condition=_exactly(term, term.upper()))

    def ordinary(self, rule: Rule) -> list[Rule]:
        """For an ExactString, the spellings that are known to be an ordinary word."""
        exact = [t.value for t in terms_of(rule.condition) if t.kind == EXACT_STRING]
        if not exact or not (self._of(exact[0]).small or self._is_function_word(exact[0])):
            return []
        others = [form for form in (exact[0].lower(), exact[0].capitalize()) if form not in exact]
        return [Rule(_exactly(*others), rule.label)] if others else []

    def narrow(
        self, rejected: Sequence[Rule], forms: Sequence[Rule], listed: Sequence[Rule]
    ) -> list[Rule]:
        """Let the rejection of an ordinary word spare the names that differ from it by case.

        forms (Sequence[Rule]): The rejected rules as they are to match. These are narrowed.
        """
        names = defaultdict(list)
        for name in (t for r in listed for t in terms_of(r.condition) if t.kind == EXACT_STRING):
            names[make_key(name.value)].append(name.value)
        narrowed = []
        for rule, form in zip(rejected, forms, strict=True):
            spared = []
            if term := typed_term(rule):
                seen = [other for other, count in self._of(term).capitalised.items() if count > 1]
                seen += [term.upper()] * self._is_function_word(term)
                spared = [other for other in seen if self._counts(other, rule.label)]
                spared = [other for other in (*spared, *names[make_key(term)]) if other != term]
            condition = And((form.condition, Not(_exactly(*spared)))) if spared else form.condition
            narrowed.append(replace(form, condition=condition))
        return narrowed

    def _counts(self, term: str, label: str) -> bool:
        if term == term.lower():
            return False
        if self._is_function_word(term):
            return True
        if self._tag_when_small(term) == "propn" or not self._capitals.any():
            return False
        uses = self._of(term)
        if term.isupper() and _is_short(term):
            return term in uses.capitalised or label not in self._typed_in_capitals
        if not (term in uses.capitalised and uses.small):
            return False
        return self._is_habit(term) or label in self._capitalised_labels

    def _of(self, term: str) -> _Uses:
        return self._uses.get(make_key(term)) or _Uses(Counter(), Counter())

    def _tag_when_small(self, term: str) -> str:
        small = self._of(term).small
        return small.most_common(1)[0][0] if small else self._tag_alone.get(term.lower(), "")

    def _is_function_word(self, term: str) -> bool:
        tag = self._tag_when_small(term)
        return tag in _FUNCTION_TAGS or (tag in _LOOSE_TAGS and bool(self._of(term).small))

    def _is_habit(self, term: str) -> bool:
        uses = self._of(term)
        return uses.capitalised[term] >= max(_HABIT * (uses.capitalised + uses.small).total(), 1)

    @cached_property
    def _typed_in_capitals(self) -> set[str]:
        """The labels whose terms were all typed in capitals, which the corpus does not bear out."""
        return {
            label
            for label, terms in self._by_label.items()
            if all(map(str.isupper, terms)) and label not in self._capitalised_labels
        }

    @cached_property
    def _capitalised_labels(self) -> set[str]:
        """The labels of which the corpus writes most terms with the capitals that were typed."""
        return {
            label
            for label, terms in self._by_label.items()
            if 2 * sum(map(self._is_habit, terms)) > sum(make_key(t) in self._uses for t in terms)
        }

    @cached_property
    def _capitals(self) -> Mask:
        return np.array([text != text.lower() for text in self._words.text], dtype=bool)

    def _count(self, keys: list[str]) -> dict[str, _Uses]:
        words, capitals = self._words, self._capitals
        sentence = words.opens_sentence.cumsum()
        letters = np.bincount(sentence, words.column("IS_ALPHA"))
        heading = (np.bincount(sentence, capitals) > _HEADING_SHARE * letters)[sentence]
        # A writer who never uses the shift key says nothing by leaving it alone.
        careful = (np.bincount(words.doc, capitals) > 0)[words.doc]
        uses = {}
        matches = Matcher([Predicate(TOKEN_STRING, key) for key in keys], 1)(words)
        for position, spans in matches.items():
            uses[keys[position]] = found = _Uses(Counter(), Counter())
            for start, end in pairs(spans):
                spelling = words.spell(words.text, start, end)
                tag = words.pos[start] if end - start == 1 else ""
                if not capitals[start:end].any():
                    if careful[start] or tag in _FUNCTION_TAGS:
                        found.small[tag] += 1
                elif not heading[start] and (spelling.isupper() or not words.opens_sentence[start]):
                    found.capitalised[spelling] += 1
        return uses


def _is_short(term: str) -> bool:
    return term.isalpha() and len(term) <= _LONGEST_ACRONYM


def _exactly(*spellings: str) -> Condition:
    return any_of(Predicate(EXACT_STRING, spelling) for spelling in spellings)
