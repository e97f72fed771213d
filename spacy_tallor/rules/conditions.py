"""The predicates and the three connectives. `str()` gives the one-line form."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from spacy.parts_of_speech import IDS as POS_TAGS

from ..errors import InputError
from ..text.words import make_key
from .forms import check_token_pattern, compile_regex, token_pattern_needs
from .notation import parse_shape, shape_regex, write_shape

TOKEN_STRING = "TokenString"
EXACT_STRING = "ExactString"
PRE_NGRAM = "PreNgram"
POST_NGRAM = "PostNgram"
POS_TAG = "POSTag"
DEPENDENCY_REL = "DependencyRel"
SHAPE = "Shape"
REGEX = "Regex"
TOKEN_PATTERN = "TokenPattern"
TERM_KINDS = (TOKEN_STRING, EXACT_STRING)
FORM_KINDS = (SHAPE, REGEX, TOKEN_PATTERN)
KINDS = (*TERM_KINDS, *FORM_KINDS, PRE_NGRAM, POST_NGRAM, POS_TAG, DEPENDENCY_REL)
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
    """A test of one span. Two are equal if they differ only in what makes no difference to it.

    kind (str): One of `KINDS`.
    value (str): The words, the tags or the form to look for.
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
        elif self.kind == TOKEN_PATTERN:
            value = key = check_token_pattern(self.value)
        elif self.kind == REGEX:
            key = value
        elif self.kind == SHAPE:
            pieces = parse_shape(value)
            key = write_shape(p._replace(text=p.text.lower()) if p.literal else p for p in pieces)
        object.__setattr__(self, "value", value)
        object.__setattr__(self, "key", key)
        if self.kind in (SHAPE, REGEX):
            _ = self.regex  # A fault shows as the rule is read.

    @property
    def regex(self) -> Any:
        """The compiled form of a Shape or a Regex."""
        return compile_regex(shape_regex(self.value) if self.kind == SHAPE else self.value)

    @property
    def requires(self) -> set[str]:
        if self.kind == TOKEN_PATTERN:
            return token_pattern_needs(self.value)
        return {REQUIRED_ANNOTATION[self.kind]} if self.kind in REQUIRED_ANNOTATION else set()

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


def is_naming(condition: Condition) -> bool:
    """Whether it is a term, a form, or a choice of these, and so says what the span itself is."""
    if isinstance(condition, Predicate):
        return condition.kind in TERM_KINDS or condition.kind in FORM_KINDS
    return isinstance(condition, Or) and all(map(is_naming, condition.operands))


def fingerprint(condition: Condition) -> str:
    """Spell a condition so that case, spacing and the order of operands make no difference."""
    if isinstance(condition, Predicate):
        return condition.kind + json.dumps(condition.key)
    return f"{type(condition).__name__}({','.join(sorted(map(fingerprint, condition.operands)))})"
