"""A table of labels and terms, as a spreadsheet saves it or a person types it."""

import csv
import re
from collections.abc import Iterator

from ..errors import InputError
from .lines import Line

_SEPARATORS = "\t;,|"
_LABEL_HEADERS = {"label", "labels", "type", "class", "category", "entity type"}
_TERM_HEADERS = {"term", "terms", "text", "name", "seed", "seeds", "pattern", "example", "word"}

# An empty row, or the line under the header of a Markdown table.
_NO_CELLS = re.compile(rf'(?:[\s"{_SEPARATORS}]|[:=-]{{3}}[:=-]*+)*')

_Row = tuple[Line, list[str]]


def read_table(lines: list[Line]) -> Iterator[tuple[str, str]]:
    """Yield the term and the label of each row."""
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line.text for line in lines))
    rows = [(line, _split(line, separator)) for line in lines if not _NO_CELLS.fullmatch(line.text)]
    if not rows:
        return
    header, rows, label_column, term_column = _find_columns(rows)
    width = max(column for column, name in enumerate(header) if name) + 1
    for line, cells in rows:
        cells += [""] * (width - len(cells))
        if cells[label_column].startswith("#") or _names(cells[:width]) == header[:width]:
            continue
        if not cells[label_column] or not cells[term_column]:
            raise InputError(f"{line.place}: Expected a label and a term, split by {separator!r}.")
        if any(cells[width:]):
            raise InputError(
                f"{line.place}: The row has more cells than the table has named columns. "
                f"Put a term that holds {separator!r} in double quotes, or name the column."
            )
        yield cells[term_column], cells[label_column]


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


def _names(cells: list[str]) -> list[str]:
    return [cell.lower().replace("_", " ").strip("#*: ") for cell in cells]


def _header_columns(cells: list[str]) -> tuple[int, int] | None:
    names = _names(cells)
    labels = [i for i, name in enumerate(names) if name in _LABEL_HEADERS]
    terms = [i for i, name in enumerate(names) if name in _TERM_HEADERS]
    return (labels[0], terms[0]) if labels and terms else None


def _find_columns(rows: list[_Row]) -> tuple[list[str], list[_Row], int, int]:
    """Return the header, supplying one if need be, the rows of seeds, and the two columns."""
    for position, (_, header) in enumerate(rows):
        if columns := _header_columns(header):
            _check_title(rows[:position], *columns)
            return _names(header), rows[position + 1 :], *columns
    columns_cells = [[[*cells, ""][i].lower() for _, cells in rows] for i in (0, 1)]
    first, second = (len(set(column)) for column in columns_cells)
    label_column = int(second < first)
    labels = columns_cells[label_column]
    line = rows[0][0]
    # Labels repeat, so a first row with a label of its own may be a title or an unknown header.
    if first == second or not labels[0] or labels.count(labels[0]) == 1:
        raise InputError(
            f"{line.place}: Cannot tell which column holds the labels. Start the table with the "
            "header 'label' and 'term', split by a tab or a comma."
        )
    header = ["term", "label"] if label_column else ["label", "term"]
    return header, rows, label_column, 1 - label_column


def _check_title(title: list[_Row], label_column: int, term_column: int) -> None:
    """Refuse to skip what may be seeds, as when sorting has moved the header down."""
    for line, cells in title:
        filled = {column for column, cell in enumerate(cells) if cell}
        if {label_column, term_column} <= filled and not cells[0].endswith(":"):
            raise InputError(
                f"{line.place}: This row is above the header, but may be a seed. Move the header "
                "to the top, or start the row with '# ' if it is a note."
            )
