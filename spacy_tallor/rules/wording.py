"""Say a condition in plain words."""

import json

from spacy.glossary import GLOSSARY

from .conditions import (
    DEPENDENCY_REL,
    EXACT_STRING,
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
    terms_of,
)

# What to say when a predicate holds, and when it does not.
_OPENINGS = {
    TOKEN_STRING: ("it is", "it is not"),
    EXACT_STRING: ("it is written", "it is not written"),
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
        case Or() if len({term.kind for term in terms_of(condition)}) == 1:
            terms = terms_of(condition)
            return f"{_OPENINGS[terms[0].kind][0]} {' or '.join(quote(t.value) for t in terms)}"
    clauses = (
        f"({in_words(operand)})" if isinstance(operand, And | Or) else in_words(operand)
        for operand in condition.operands
    )
    return (" and " if isinstance(condition, And) else " or ").join(clauses)


def _object(predicate: Predicate) -> str:
    if predicate.kind == POS_TAG:
        return " + ".join(GLOSSARY.get(tag, tag) for tag in predicate.value.split())
    above, _, governor = predicate.value.partition(GOVERNOR_SEPARATOR)
    if predicate.kind == DEPENDENCY_REL and above and governor:
        return f"a {quote(governor.strip())} that depends on {quote(above.strip())}"
    return quote(predicate.value)
