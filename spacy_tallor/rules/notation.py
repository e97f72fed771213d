"""The notation of a Shape, such as `CVE-dddd-dddd+`, and the expression that it stands for."""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from ..errors import InputError
from ..text.words import make_key

NUMBER = "#"
# As RE2 spells them. A letter with no case, or a combining mark, counts as small.
CLASSES = {"d": r"\p{Nd}", "X": r"\p{Lu}", "x": r"[\p{Ll}\p{Lo}\pM]"}

_LEXEME = re.compile(r"\s+|''|'(?:[^']|'')+'|[dXx]+(?![^\W\d_])\+?|[^\W\d_]+|.")
_CLASS_RUN = re.compile(r"[dXx]+\+?|#")
_TEXT_RUN = re.compile(r"\s+|[^\W\d_]+|.")
# A blank after one of these parts two numbers or two sentences.
_PAUSES = frozenset(".,:")


class Piece(NamedTuple):
    """A run of classes such as "XXd+", or else a word, a digit or a sign that stands for itself.

    spaced (bool): Whether a blank comes before it.
    """

    text: str
    literal: bool
    spaced: bool = False

    def edge(self, index: int) -> str:
        """Whether its first or last character is a "digit", a "letter" or a "sign"."""
        character = (self.text if self.literal else self.text.removesuffix("+"))[index]
        if character.isdigit() or (not self.literal and character in "d#"):
            return "digit"
        return "letter" if character.isalpha() else "sign"


class Gap(Enum):
    """What may lie between two pieces."""

    NONE = ""
    OPTIONAL = " ?"
    BLANK = " "


def plain(text: str) -> str:
    """Text as a Shape sees it: in one Unicode form, and with the signs of a keyboard."""
    if text.isascii() and " " not in text:
        return text
    return " ".join(make_key(word, cased=True) for word in text.split())


def parse_shape(shape: str) -> list[Piece]:
    pieces: list[Piece] = []
    spaced = False
    for text, literal in _lexemes(shape):
        if text.isspace():
            spaced = True
        elif text := plain(text):
            pieces.append(Piece(text, literal, spaced and bool(pieces)))
            spaced = False
    if not pieces:
        raise InputError("Shape has an empty value.")
    return pieces


def _lexemes(shape: str) -> Iterator[tuple[str, bool]]:
    for lexeme in _LEXEME.findall(shape):
        if lexeme == "'":
            raise InputError(f"The shape {shape} has an unclosed '. Write '' for an apostrophe.")
        if lexeme[0] == "'":
            quoted = lexeme[1:-1].replace("''", "'") or "'"
            yield from ((run, True) for run in _TEXT_RUN.findall(quoted))
        else:
            yield lexeme, not _CLASS_RUN.fullmatch(lexeme)


def write_shape(pieces: Iterable[Piece]) -> str:
    """The inverse of `parse_shape`, with quotes only where text could be read as classes."""
    parts: list[tuple[str, bool]] = []
    for before, piece, after in _with_neighbours(list(pieces)):
        classes = [not near.literal and near.text != NUMBER for near in (before, after)]
        glued = (classes[0] and not piece.spaced, classes[1] and not after.spaced)
        unclear = (
            bool(_CLASS_RUN.fullmatch(piece.text))
            or (piece.text[0].isalpha() and any(glued))
            or (piece.text == "+" and glued[0])
        )
        parts += [(" " * piece.spaced, False)] * piece.spaced
        parts.append((piece.text, piece.literal and (unclear or piece.text == "'")))
    runs = ((quoted, "".join(t for t, _ in run)) for quoted, run in groupby(parts, lambda p: p[1]))
    return "".join(_quote(text) if quoted else text for quoted, text in runs)


def _with_neighbours(pieces: list[Piece]) -> Iterator[tuple[Piece, Piece, Piece]]:
    edge = Piece("", True)
    return zip([edge, *pieces], pieces, [*pieces[1:], edge], strict=False)


def _quote(text: str) -> str:
    doubled = text.replace("'", "''")
    # Leading apostrophes stay outside, where each pair reads as one.
    rest = doubled.lstrip("'")
    return doubled.removesuffix(rest) + f"'{rest}'" if rest else doubled


def gaps(pieces: list[Piece]) -> list[Gap]:
    """The gap before each piece. Tokenizers and writers differ on blanks by signs and units."""
    found = [Gap.NONE]
    for left, right in pairwise(pieces):
        edges = {left.edge(-1), right.edge(0)}
        if right.spaced:
            parted = edges in ({"digit"}, {"letter"}) or (left.literal and left.text in _PAUSES)
            found.append(Gap.BLANK if parted else Gap.OPTIONAL)
        else:
            loose = "sign" in edges and _PAUSES.isdisjoint((left.text, right.text))
            found.append(Gap.OPTIONAL if loose else Gap.NONE)
    return found


def piece_regex(piece: Piece, classes: Mapping[str, str] = CLASSES) -> str:
    if piece.literal:
        return f"(?i:{re.escape(piece.text)})"
    if piece.text == NUMBER:
        return "{0}+(?:[.,]{0}+)*".format(classes["d"])
    return "".join(classes.get(character, character) for character in piece.text)


@lru_cache(maxsize=4096)
def shape_regex(shape: str) -> str:
    pieces = parse_shape(shape)
    return "".join(g.value + piece_regex(p) for g, p in zip(gaps(pieces), pieces, strict=True))
