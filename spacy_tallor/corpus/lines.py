"""Numbered lines of text files."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError


class Line(NamedTuple):
    path: Path
    number: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.number}"


def read_lines(path: Path) -> Iterator[Line]:
    """Yield each line of a UTF-8 file, gzipped or not, without its line end."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, text in enumerate(file, start=1):
                line = Line(path, number, text.removesuffix("\n"))
                if not _is_text(text):
                    raise InputError(
                        f"{line.place}: This is not UTF-8 text, or it holds a NUL character. "
                        "Save the file as UTF-8 text."
                    )
                yield line
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: Cannot read this file: {reason}.") from None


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
