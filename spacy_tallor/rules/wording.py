"""Say a condition in plain words."""

import json

from spacy.glossary import GLOSSARY

from .conditions import (
    DEPENDENCY_REL,
    GOVERNOR_SEPARATOR,
    POS_TAG,
    POST_NGRAM,
    PRE_NGRAM,
    TOKEN_STRING,
    And,
    Condition,
    Not,
    Or,
    Predicate,
)

# What to say when a predicate holds, and when it does not.
_OPENINGS = {
    TOKEN_STRING: ("it is", "it is not"),
    PRE_NGRAM: ("it comes right after", "it does not come right after"),
    POST_NGRAM: ("it comes right before", "it does not come right before"),
    POS_TAG: ("it has the form", "it does not have the form"),
    DEPENDENCY_REL: ("its last word depends on", "its last word does not depend on"),
}


def quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def in_words(condition: Condition) -> str:
    """A clause about a span, such as: it comes right after "dose of" and it has the form noun."""
    match condition:
        case Predicate():
            return f"{_OPENINGS[condition.kind][0]} {_object(condition)}"
        case Not(Predicate() as predicate):
            return f"{_OPENINGS[predicate.kind][1]} {_object(predicate)}"
        case Not(operand):
            return f"it is not true that ({in_words(operand)})"
        case Or() if terms := listed_terms(condition):
            return f"{_OPENINGS[TOKEN_STRING][0]} {' or '.join(map(quote, terms))}"
    clauses = (
        f"({in_words(operand)})" if isinstance(operand, And | Or) else in_words(operand)
        for operand in condition.operands
    )
    return (" and " if isinstance(condition, And) else " or ").join(clauses)


def listed_terms(condition: Condition) -> list[str]:
    """The terms of a condition that is one TokenString, or a choice of them, and nothing else."""
    options = condition.operands if isinstance(condition, Or) else (condition,)
    terms = [o.value for o in options if isinstance(o, Predicate) and o.kind == TOKEN_STRING]
    return terms if len(terms) == len(options) else []


def _object(predicate: Predicate) -> str:
    if predicate.kind == POS_TAG:
        return " + ".join(GLOSSARY.get(tag, tag) for tag in predicate.value.split())
    above, _, governor = predicate.value.partition(GOVERNOR_SEPARATOR)
    if predicate.kind == DEPENDENCY_REL and above and governor:
        return f"a {quote(governor.strip())} that depends on {quote(above.strip())}"
    return quote(predicate.value)
