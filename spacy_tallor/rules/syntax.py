"""Parse the one-line form, such as `PreNgram="move to the" and POSTag="PROPN" -> LOC`."""

import json
import re

from ..errors import InputError
from .conditions import (
    KINDS,
    REGEX,
    SHAPE,
    TOKEN_STRING,
    And,
    Condition,
    Not,
    Or,
    Predicate,
    check_nesting,
    check_unicode,
)

_LEXEME = re.compile(r'"(?:[^"\\]|\\.)*"|->|==?|\w+|\S')
# Nearly every line of a long term list, which needs no parser.
_PLAIN_TERM = re.compile(rf'{TOKEN_STRING}="([^"\\]*)"')
_KIND_BY_NAME = {kind.lower(): kind for kind in KINDS}
# A term may well hold an ordinary word, as "cell shape (round)" does.
_COINED = "|".join(kind for kind in KINDS if kind not in (SHAPE, REGEX))
# The atomic group keeps the search linear on a long line of equals signs and quotes.
_RULE_SHAPE = re.compile(
    rf'(?:{_COINED})\s*[=(]|\A\s*(?:{SHAPE}|{REGEX})\s*=|\A(?>.*?=\s*").*->', re.IGNORECASE
)


def looks_like_rule(text: str) -> bool:
    return _RULE_SHAPE.search(text) is not None


def parse_condition(text: str) -> Condition:
    if term := _PLAIN_TERM.fullmatch(text):
        return Predicate(TOKEN_STRING, term[1])
    parser = _Parser(text)
    condition = parser.disjunction(depth=0)
    parser.expect("", "'and', 'or' or the end of the condition")
    return condition


def parse_rule(text: str) -> tuple[Condition, str]:
    """Split a rule into its condition and its label."""
    parser = _Parser(text)
    condition = parser.disjunction(depth=0)
    label_start = parser.column + len("->")
    parser.expect("->", "'and', 'or' or '-> LABEL'")
    label = text[label_start:].strip()
    if re.search(r"->|\s#", label):
        raise InputError(f"{label!r} is not a label. Put each rule or comment on its own line.")
    check_unicode(label)
    return condition, label


class _Parser:
    """Recursive descent, in which `not` binds tightest and `or` loosest."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lexemes = _LEXEME.finditer(text)
        self._advance()

    def disjunction(self, depth: int) -> Condition:
        operands = [self._conjunction(depth)]
        while self._accept("or"):
            operands.append(self._conjunction(depth))
        return Or(tuple(operands)) if len(operands) > 1 else operands[0]

    def expect(self, lexeme: str, description: str) -> None:
        if not self._accept(lexeme):
            raise self._error(description)

    def _conjunction(self, depth: int) -> Condition:
        operands = [self._operand(depth)]
        while self._accept("and"):
            operands.append(self._operand(depth))
        return And(tuple(operands)) if len(operands) > 1 else operands[0]

    def _operand(self, depth: int) -> Condition:
        check_nesting(depth)
        if self._accept("not"):
            return Not(self._operand(depth + 1))
        if self._accept("("):
            condition = self.disjunction(depth + 1)
            self.expect(")", "')'")
            return condition
        return self._predicate()

    def _predicate(self) -> Predicate:
        kind = _KIND_BY_NAME.get(self._lexeme.lower())
        if kind is None:
            raise self._error(f"one of {', '.join(KINDS)}")
        self._advance()
        if not self._accept("=="):
            self.expect("=", "'='")
        try:
            value = json.loads(self._lexeme, strict=False)
        except ValueError:
            value = None
        if not isinstance(value, str):
            raise self._error(r'a value in double quotes, with \" for " and \\ for \ inside it')
        self._advance()
        return Predicate(kind, value)

    def _accept(self, lexeme: str) -> bool:
        accepted = self._lexeme.lower() == lexeme
        if accepted:
            self._advance()
        return accepted

    def _advance(self) -> None:
        match = next(self._lexemes, None)
        self._lexeme = match.group() if match else ""
        self.column = match.start() if match else len(self._text)

    def _error(self, expected: str) -> InputError:
        found = repr(self._lexeme[:40]) if self._lexeme else "nothing"
        return InputError(
            f"Expected {expected} at character {self.column + 1} of the rule, but found {found}."
        )
