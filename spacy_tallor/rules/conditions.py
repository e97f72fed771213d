"""The predicates and the three connectives. `str()` gives the one-line form."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from spacy.parts_of_speech import IDS as POS_TAGS

from ..errors import InputError
from ..text.words import make_key

TOKEN_STRING = "TokenString"
EXACT_STRING = "ExactString"
PRE_NGRAM = "PreNgram"
POST_NGRAM = "PostNgram"
POS_TAG = "POSTag"
DEPENDENCY_REL = "DependencyRel"
TERM_KINDS = (TOKEN_STRING, EXACT_STRING)
KINDS = (*TERM_KINDS, PRE_NGRAM, POST_NGRAM, POS_TAG, DEPENDENCY_REL)
REQUIRED_ANNOTATION = {POS_TAG: "POS", DEPENDENCY_REL: "DEP"}
GOVERNOR_SEPARATOR = "||"
MAX_NESTING = 50

# `json.dumps` with a setting makes an encoder at each call.
to_json = json.JSONEncoder(ensure_ascii=False).encode


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise InputError(f"The rule nests more than {MAX_NESTING} levels deep. Split it up.")


def check_unicode(text: str) -> None:
    """Half of a surrogate pair can be spelled in JSON, but could never be saved."""
    if not text.isascii() and (match := re.search("[\ud800-\udfff]", text)):
        raise InputError(f"{match.group()!r} in the rule is not a Unicode character. Remove it.")


@dataclass(frozen=True)
class Predicate:
    """A test of one span. Spacing makes no difference, and case only to an ExactString.

    kind (str): One of `KINDS`.
    value (str): The words, or the tags, to look for.
    """

    kind: str
    value: str = field(compare=False)
    key: str = field(init=False, repr=False)
    depth = 0

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"{self.kind!r} is not a predicate. Use one of {', '.join(KINDS)}.")
        value = " ".join(self.value.split())
        key = make_key(value, cased=self.kind == EXACT_STRING)
        if not key:
            raise InputError(f"{self.kind} has an empty value.")
        check_unicode(value)
        if self.kind == POS_TAG:
            value = value.upper()
            if unknown := [tag for tag in value.split() if tag not in POS_TAGS]:
                raise InputError(f"{unknown[0]!r} is not a universal POS tag such as NOUN or ADJ.")
        object.__setattr__(self, "value", value)
        object.__setattr__(self, "key", key)

    def __str__(self) -> str:
        return f"{self.kind}={to_json(self.value)}"


class _Connective:
    """Refuses deep nesting as it is built, so that any condition can be printed and read back."""

    operands: tuple["Condition", ...]
    depth: int

    def __post_init__(self) -> None:
        if not self.operands:
            raise InputError(f"{type(self).__name__} has no operands. Give it at least one.")
        object.__setattr__(self, "depth", 1 + max(operand.depth for operand in self.operands))
        check_nesting(self.depth)


@dataclass(frozen=True)
class Not(_Connective):
    operand: "Condition"

    def __post_init__(self) -> None:
        object.__setattr__(self, "operands", (self.operand,))
        super().__post_init__()

    def __str__(self) -> str:
        return f"not {_nested(self.operand)}"


@dataclass(frozen=True)
class And(_Connective):
    operands: tuple["Condition", ...]

    def __str__(self) -> str:
        return " and ".join(map(_nested, self.operands))


@dataclass(frozen=True)
class Or(_Connective):
    operands: tuple["Condition", ...]

    def __str__(self) -> str:
        return " or ".join(map(_nested, self.operands))


Condition = Predicate | Not | And | Or


def _nested(condition: Condition) -> str:
    return f"({condition})" if isinstance(condition, And | Or) else str(condition)


def predicates(condition: Condition) -> Iterator[Predicate]:
    if isinstance(condition, Predicate):
        yield condition
    else:
        for operand in condition.operands:
            yield from predicates(operand)


def any_of(conditions: Iterable[Condition]) -> Condition:
    distinct = tuple(dict.fromkeys(conditions))
    return Or(distinct) if len(distinct) > 1 else distinct[0]


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.operands if isinstance(condition, And) else (condition,)


def terms_of(condition: Condition) -> list[Predicate]:
    """The terms of a condition that is one term, or a choice of terms, and nothing else."""
    if isinstance(condition, Predicate):
        return [condition] if condition.kind in TERM_KINDS else []
    choices = list(map(terms_of, condition.operands)) if isinstance(condition, Or) else []
    return [term for terms in choices for term in terms] if all(choices) else []


def fingerprint(condition: Condition) -> str:
    """Spell a condition so that case, spacing and the order of operands make no difference."""
    if isinstance(condition, Predicate):
        return condition.kind + json.dumps(condition.key)
    return f"{type(condition).__name__}({','.join(sorted(map(fingerprint, condition.operands)))})"
