"""Let a term that is typed in the plural match its singular too."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from spacy.tokens import Doc

from .conditions import TOKEN_STRING, Or, Predicate
from .rule import Rule


def typed_term(rule: Rule) -> str | None:
    """The term of a rule that is one TokenString and was not learned."""
    return None if rule.iteration else rule.term


def with_singulars(
    rules: Sequence[Rule], analyse: Callable[[list[str]], Iterable[Doc]]
) -> list[Rule]:
    """Turn `TokenString="eggs"` into `TokenString="eggs" or TokenString="egg"`.

    analyse (Callable): Tags and lemmatizes texts, like `nlp.pipe`.
    """
    terms = list(dict.fromkeys(filter(None, map(typed_term, rules))))
    docs = dict(zip(terms, analyse(terms), strict=True))
    return [_with_singular(rule, docs[t]) if (t := typed_term(rule)) else rule for rule in rules]


def _with_singular(rule: Rule, doc: Doc) -> Rule:
    last = doc[-1]
    if last.pos_ != "NOUN" or not last.lemma_.strip():
        return rule
    singular = Predicate(TOKEN_STRING, doc.text[: last.idx] + last.lemma_)
    if singular == rule.condition:
        return rule
    return replace(rule, condition=Or((rule.condition, singular)))
