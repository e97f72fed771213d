"""Numbered lines of text files."""

import gzip
import json
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ..errors import InputError
from .source import option

MAX_LINE = 10_000_000
# Programs write a whole export, or a whole page, on one line.
MAX_EXPORT_LINE = 250_000_000

_EXPORT = re.compile(r"\ufeff?\s*[\[{<]")
_CORPUS_OPTION = f"{option('encoding', 'NAME')} if it is a corpus"


class Line(NamedTuple):
    path: Path
    number: int
    text: str
    end: str = "\n"

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.number}"


def read_lines(
    path: Path, encoding: str | None = None, *, encoding_option: str = _CORPUS_OPTION
) -> Iterator[Line]:
    """Yield each line of a text file, gzipped or not. The default encoding is UTF-8.

    encoding_option (str): How the user names another encoding, for the error message.
    """
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    encoding = encoding or "UTF-8"
    number = 0
    try:
        with opener(path, "rt", encoding=encoding, errors="surrogateescape", newline="") as file:
            while whole := file.readline(MAX_LINE):
                if _is_unfinished(whole):
                    _check_rest(file, whole, f"{path}, line {number + 1}")
                    whole += file.readline()
                if not _is_text(whole):
                    raise UnicodeError
                number += 1
                text = whole.rstrip("\r\n")
                end = whole[len(text) :]
                yield Line(path, number, text.removeprefix("\ufeff") if number == 1 else text, end)
    except UnicodeError:
        raise InputError(
            f"{path}, line {number + 1}: This is not {encoding} text, or it holds a NUL character. "
            "Save the file as UTF-8 text, or name its encoding, such as cp1252 or utf-16, with "
            f"{encoding_option}."
        ) from None
    except LookupError:
        raise InputError(f"{path}: There is no text encoding named {encoding!r}.") from None
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: Cannot read this file: {reason}.") from None


def _is_unfinished(piece: str) -> bool:
    return len(piece) == MAX_LINE and not piece.endswith(("\n", "\r"))


def _check_rest(file: TextIO, start: str, place: str) -> None:
    """Measure the rest of a long line without holding it, and go back."""
    limit = MAX_EXPORT_LINE if _EXPORT.match(start) else MAX_LINE
    position, length, piece = file.tell(), len(start), start
    while _is_unfinished(piece):
        if length >= limit:
            raise InputError(
                f"{place}: The line passes the limit of {limit:,} characters. Split it, with one "
                "document, JSON object or seed on each line."
            )
        length += len(piece := file.readline(MAX_LINE))
    file.seek(position)


def take_opening(lines: Iterator[Line], count: int, counts: Callable[[Line], int]) -> list[Line]:
    """Take lines until what they count for adds up to `count`."""
    opening = []
    for line in lines:
        opening.append(line)
        if (count := count - counts(line)) <= 0:
            break
    return opening


def _is_text(text: str) -> bool:
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False


def looks_like_object(text: str) -> bool:
    return re.match(r"""\s*\[?\s*\{\s*["']""", text) is not None


def parse_object(text: str) -> dict[str, Any]:
    remedy = "Write one whole {...} on each line, with nothing around it."
    try:
        row = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not JSON ({getattr(error, 'msg', error)}). {remedy}") from None
    if not isinstance(row, dict):
        raise InputError(f"This is not a JSON object. {remedy}")
    return row
