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
    REGEX,
    SHAPE,
    TOKEN_PATTERN,
    TOKEN_STRING,
    And,
    Condition,
    Not,
    Or,
    Predicate,
    terms_of,
)
from .notation import parse_shape

# What to say when a predicate holds, and when it does not.
_OPENINGS = {
    TOKEN_STRING: ("it is", "it is not"),
    EXACT_STRING: ("it is written", "it is not written"),
    SHAPE: ("it has the shape", "it does not have the shape"),
    REGEX: ("it matches the expression", "it does not match the expression"),
    TOKEN_PATTERN: ("its tokens match", "its tokens do not match"),
    PRE_NGRAM: ("it comes right after", "it does not come right after"),
    POST_NGRAM: ("it comes right before", "it does not come right before"),
    POS_TAG: ("it has the form", "it does not have the form"),
    DEPENDENCY_REL: ("its last word depends on", "its last word does not depend on"),
}
_CLASS_NAMES = {
    "#": "a number",
    "d": "a digit",
    "X": "a capital",
    "x": "a small letter",
    "+": "one or more",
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
    if predicate.kind in (REGEX, TOKEN_PATTERN):
        return predicate.value
    if predicate.kind == SHAPE:
        used = "".join(piece.text for piece in parse_shape(predicate.value) if not piece.literal)
        legend = ", ".join(
            f"{sign} is {name}" for sign, name in _CLASS_NAMES.items() if sign in used
        )
        return quote(predicate.value) + f" ({legend})" * bool(legend)
    above, _, governor = predicate.value.partition(GOVERNOR_SEPARATOR)
    if predicate.kind == DEPENDENCY_REL and above and governor:
        return f"a {quote(governor.strip())} that depends on {quote(above.strip())}"
    return quote(predicate.value)
