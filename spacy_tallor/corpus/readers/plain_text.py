"""Plain text: a document on each line, in each paragraph, or in a whole file."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ...errors import located
from ..lines import Line, read_lines, take_opening
from ..notes import Notes
from ..record import MAX_CHARACTERS, Record, check_length
from ..source import option
from .wrapping import Wrapping, ends_sentence, find_wrapping

_CHARACTERS_TO_SNIFF = 50_000
_LONG_PARAGRAPH = 100_000
_WRAPPED = (
    "The lines look wrapped, so each paragraph is read as a document. For a document on each "
    f"line, use {option('format', 'text')}."
)


def read_plain(lines: Iterator[Line], format: str | None, notes: Notes) -> Iterator[Record]:
    """format (str | None): "text" or "paragraphs", or None to let the opening lines tell."""
    if format == "text":
        return _each_line(lines)
    opening = take_opening(lines, _CHARACTERS_TO_SNIFF, lambda line: len(line.text) + 1)
    lines = chain(opening, lines)
    if not (wrapping := find_wrapping([line.text for line in opening], certain=bool(format))):
        return _each_line(lines)
    if not format:
        notes.add(opening[0].path, _WRAPPED)
    return _each_paragraph(lines, wrapping)


def _each_line(lines: Iterable[Line]) -> Iterator[Record]:
    for line in lines:
        if line.text.strip():
            with located(line.place):
                record = Record(line.text)
            yield record


def _each_paragraph(lines: Iterable[Line], wrapping: Wrapping) -> Iterator[Record]:
    paragraph: list[str] = []
    length = 0
    for line in lines:
        with located(line.place):
            check_length(len(line.text))
        filled = bool(line.text.strip())
        if paragraph and (
            not filled
            or not wrapping.goes_on(paragraph, line.text)
            or (length > _LONG_PARAGRAPH and ends_sentence(paragraph[-1]))
            or length + len(line.text) > MAX_CHARACTERS
        ):
            yield _joined(paragraph)
            paragraph, length = [], 0
        if filled:
            paragraph.append(line.text + line.end)
            length += len(paragraph[-1])
    if paragraph:
        yield _joined(paragraph)


def _joined(paragraph: list[str]) -> Record:
    return Record("".join(paragraph).rstrip("\r\n"))


def read_whole(path: Path, encoding: str | None) -> str:
    """The text of a file that is one document, with its own line ends."""
    pieces, length = [], 0
    for line in read_lines(path, encoding):
        pieces.append(line.text + line.end)
        if (length := length + len(pieces[-1])) > MAX_CHARACTERS:
            with located(line.place):
                check_length(length)
    return "".join(pieces)
