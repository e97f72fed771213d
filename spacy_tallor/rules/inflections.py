"""Rewrite rules so that they match without lemmas what they match with them in a corpus."""

from collections import defaultdict
from collections.abc import Sequence

from ..text.spans import pairs
from ..text.words import Words
from .conditions import (
    POST_NGRAM,
    PRE_NGRAM,
    TOKEN_STRING,
    Condition,
    Not,
    Predicate,
    any_of,
    predicates,
)
from .matching.phrase_index import PhraseIndex
from .rule import Rule


def spell_out(rules: Sequence[Rule], words: Words) -> list[Rule]:
    """Turn `PreNgram="live in"` into `PreNgram="live in" or PreNgram="lives in"`."""
    used = dict.fromkeys(p for rule in rules for p in predicates(rule.condition))
    forms: dict[Predicate, set[str]] = defaultdict(set)
    for kind in (TOKEN_STRING, PRE_NGRAM, POST_NGRAM):
        own = [predicate for predicate in used if predicate.kind == kind]
        lemmas = words.singular_ids if kind == TOKEN_STRING else words.column("LEMMA")
        spans, numbers = PhraseIndex([predicate.key for predicate in own]).find(words, lemmas)
        for span, number in zip(pairs(spans), numbers.tolist(), strict=True):
            forms[own[number]].add(words.spell(words.lower, *span))

    def rewrite(condition: Condition) -> Condition:
        if isinstance(condition, Predicate):
            others = (Predicate(condition.kind, form) for form in sorted(forms.get(condition, ())))
            return any_of([condition, *others])
        if isinstance(condition, Not):
            return Not(rewrite(condition.operand))
        return type(condition)(tuple(map(rewrite, condition.operands)))

    return [Rule(rewrite(rule.condition), rule.label) for rule in rules]
