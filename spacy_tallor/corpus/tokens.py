"""Lay a file's own words over its text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_BLANKS = re.compile(r"\s*")


class Tokens(NamedTuple):
    """The words and spaces of a Doc, and the token that each of the file's words became."""

    words: list[str]
    spaces: list[bool]
    positions: list[int]


def align(words: Iterable[str], text: str) -> Tokens | None:
    """Tokens that spell `text` exactly, or None unless only blanks lie between the words."""
    tokens = Tokens([], [], [])
    end = 0
    for word in map(str.strip, words):
        if word:
            start = _BLANKS.match(text, end).end()  # type: ignore[union-attr]
            if not text.startswith(word, start):
                return None
            _add_gap(tokens, text[end:start])
            tokens.positions.append(len(tokens.words))
            tokens.words.append(word)
            tokens.spaces.append(False)
            end = start + len(word)
    _add_gap(tokens, text[end:])
    return None if text[end:].strip() else tokens


def _add_gap(tokens: Tokens, gap: str) -> None:
    if tokens.words and gap.startswith(" "):
        tokens.spaces[-1], gap = True, gap[1:]
    if gap:
        tokens.words.append(gap)
        tokens.spaces.append(False)
