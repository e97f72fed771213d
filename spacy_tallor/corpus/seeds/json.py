"""Seeds in JSON: patterns, rules, or a mapping of labels to terms."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, product
from math import prod
from typing import Any

from ...errors import InputError, located
from ...rules import Predicate, Rule
from ...rules.conditions import TOKEN_PATTERN
from ..lines import Line
from .table import header_columns

MAX_TERMS_IN_PATTERN = 10_000

_TEXT_ATTRIBUTES = {"lower", "text", "orth", "lemma", "norm"}
_BLANKS = re.compile(r"\s*")
_PUNCTUATION = re.compile(r"[\s,:]*")


class _Document:
    """JSON values with their offsets, so that a fault can be given its line."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._text = "\n".join(line.text for line in lines)
        self._starts = [0, *accumulate(len(line.text) + 1 for line in lines[:-1])]

    def place(self, offset: int) -> str:
        return self._lines[bisect_right(self._starts, offset) - 1].place

    def values(self) -> Iterator[tuple[int, Any]]:
        return self._scan(0, _BLANKS, ())

    def parts(self, offset: int) -> Iterator[tuple[int, Any]]:
        """The items of the array at an offset, or the keys and values of the object in turn."""
        return self._scan(offset + 1, _PUNCTUATION, ("]", "}"))

    def _scan(self, end: int, gap: Any, closers: tuple[str, ...]) -> Iterator[tuple[int, Any]]:
        decoder = json.JSONDecoder()
        while (start := gap.match(self._text, end).end()) < len(self._text):
            if self._text.startswith(closers, start):
                return
            try:
                value, end = decoder.raw_decode(self._text, start)
            except (ValueError, RecursionError) as error:
                place = self.place(getattr(error, "pos", start))
                raise InputError(
                    f"{place}: This is not JSON ({getattr(error, 'msg', error)}). Check the "
                    "commas, brackets and double quotes here and on the line before."
                ) from None
            yield start, value


def read_json(lines: list[Line]) -> Iterator[Rule]:
    """Read one JSON value or several, such as one on each line."""
    document = _Document(lines)
    for start, value in document.values():
        for offset, item in document.parts(start) if isinstance(value, list) else [(start, value)]:
            if is_mapping(item):
                yield from _from_mapping(document, offset)
            else:
                with located(document.place(offset)):
                    yield from row_rules(item)


def is_mapping(item: Any) -> bool:
    if not isinstance(item, dict) or "label" in item:
        return False
    # A label may be called "condition" or "Name", but then its terms are in a list.
    are_lists = [isinstance(value, list) for value in item.values()]
    return all(are_lists) or (any(are_lists) and not header_columns(list(item)))


def _from_mapping(document: _Document, start: int) -> Iterator[Rule]:
    # Taken from the text, because a dict keeps only the last of two equal keys.
    parts = document.parts(start)
    for (_, label), (offset, terms) in zip(parts, parts, strict=True):
        is_many = isinstance(terms, list) and terms
        for term_offset, term in document.parts(offset) if is_many else [(offset, terms)]:
            with located(document.place(term_offset)):
                if not isinstance(term, str):
                    raise InputError(f"Expected a term of {label} in double quotes, not {term}.")
                yield Rule.for_term(term, label)


def row_rules(row: Any) -> list[Rule]:
    match row:
        case {"label": str(label), "pattern": str(term)}:
            return [Rule.for_term(term, label)]
        case {"label": str(label), "pattern": list(tokens)}:
            return _from_tokens(tokens, label)
        case {"pattern": _}:
            raise InputError('A pattern needs a string "label" and a string or list "pattern".')
        case {"condition": _}:
            return [Rule.from_row(row)]
        case dict() if columns := header_columns(list(row)):
            label, term = ([*row.values()][column] for column in columns)
            if isinstance(label, str) and isinstance(term, str):
                return [Rule.for_term(term, label)]
    raise InputError(
        'Expected a pattern such as {"label": "LOC", "pattern": "Rome"}, a rule with "label" and '
        '"condition", or labels with lists of terms, such as {"LOC": ["Rome"]}.'
    )


def _from_tokens(tokens: list[Any], label: str) -> list[Rule]:
    """Plain words become terms, which match however a text is cut. spaCy matches the rest."""
    choices = list(map(_token_texts, tokens))
    if not all(choices):
        pattern = json.dumps(tokens, ensure_ascii=False, default=str)
        return [Rule(Predicate(TOKEN_PATTERN, pattern), label)]
    if prod(map(len, choices)) > MAX_TERMS_IN_PATTERN:
        raise InputError(f"The pattern spells over {MAX_TERMS_IN_PATTERN:,} terms. Split it up.")
    return [Rule.for_term(" ".join(words), label) for words in product(*choices)]


def _token_texts(token: Any) -> list[str]:
    match [*token.items()] if isinstance(token, dict) else None:
        case [(attribute, str(text))] if attribute.lower() in _TEXT_ATTRIBUTES:
            return [text]
        case [(attribute, dict(choice))] if attribute.lower() in _TEXT_ATTRIBUTES:
            match [*choice.items()]:
                case [("IN" | "in", [_, *_] as texts)] if all(type(t) is str for t in texts):
                    return list(texts)
    return []
