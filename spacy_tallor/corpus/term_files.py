"""The lines, rows and labels of seeds and feedback, which people type or save from a sheet."""

import codecs
import csv
import re
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..text.words import make_key
from .lines import Line, read_lines
from .source import Source

LABEL_HEADERS = {"label", "labels", "type", "class", "category", "entity type"}
TERM_HEADERS = {"term", "terms", "text", "name", "seed", "seeds", "pattern", "example", "word"}

_SEPARATORS = "\t;,|"
_ENCODING_OPTION = "--seeds-encoding NAME (in Python, Source(path, encoding='NAME'))"
# A code fence comes along when a table is copied from a chat or a README.
_FENCE = re.compile(r"\s*```\w*\s*")
# An empty row, or the line under the header of a Markdown table.
_NO_CELLS = re.compile(rf'(?:[\s"{_SEPARATORS}]|[:=-]{{3}}[:=-]*+)*')


class Row(NamedTuple):
    """written (str): The line that the cells were split from, if they were."""

    place: str
    cells: list[str]
    written: str = ""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell]


def read_term_lines(source: str | PathLike[str]) -> list[Line]:
    path, encoding = Path(source), source.encoding if isinstance(source, Source) else None
    # One option names the encoding of seeds and feedback, but the report's download is UTF-8.
    if encoding and path.is_file():
        with suppress(OSError), path.open("rb") as file:
            if file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
                encoding = None
    lines = read_lines(path, encoding, encoding_option=_ENCODING_OPTION)
    return [line for line in lines if not _FENCE.fullmatch(line.text)]


def label_key(label: str) -> str:
    """What the spellings of one label share."""
    return make_key(label).rstrip(".:")


def split_rows(lines: list[Line]) -> list[Row]:
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line.text for line in lines))
    filled = (line for line in lines if not _NO_CELLS.fullmatch(line.text))
    return [Row(line.place, _split(line, separator), line.text) for line in filled]


def _split(line: Line, separator: str) -> list[str]:
    text = re.sub(rf'" +(?=[{separator}]|$)', '"', line.text)
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(
            f"{line.place}: Cannot read this row ({error}). A cell that starts with a double "
            "quote must end with one on the same line, and those inside it are doubled."
        ) from None
    return [cell.strip() for cell in cells]


def column_names(cells: list[str]) -> list[str]:
    return [cell.lower().replace("_", " ").strip("#*: ") for cell in cells]


def unnamed_column(row: Row) -> InputError:
    return InputError(
        f"{row.place}: The row has more cells than the table has named columns. "
        "Put a term that holds the separator in double quotes, or name the column."
    )
