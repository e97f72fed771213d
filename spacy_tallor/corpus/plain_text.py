"""Plain text: a document on each line, or in a whole file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import located
from .lines import Line, read_lines
from .record import MAX_CHARACTERS, Record, check_length


def read_text(lines: Iterable[Line]) -> Iterator[Record]:
    for line in lines:
        if line.text.strip():
            with located(line.place):
                record = Record(line.text)
            yield record


def read_whole(path: Path, encoding: str | None) -> str:
    """The text of a file that is one document, with its own line ends."""
    pieces, length = [], 0
    for line in read_lines(path, encoding):
        pieces.append(line.text + line.end)
        if (length := length + len(pieces[-1])) > MAX_CHARACTERS:
            with located(line.place):
                check_length(length)
    return "".join(pieces)
