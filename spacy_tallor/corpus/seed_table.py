"""A table of labels and terms, as a spreadsheet saves it or a person types it."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import InputError, located
from ..rules import Rule
from .lines import Line

_SEPARATORS = "\t;,|"
_LABEL_HEADERS = {"label", "labels", "type", "class", "category", "entity type"}
_TERM_HEADERS = {"term", "terms", "text", "name", "seed", "seeds", "pattern", "example", "word"}
_MIN_TERMS_IN_UNEVEN_COLUMNS = 3
_MIN_TERMS_UNDER_CAPITALS = 5

# An empty row, or the line under the header of a Markdown table.
_NO_CELLS = re.compile(rf'(?:[\s"{_SEPARATORS}]|[:=-]{{3}}[:=-]*+)*')


class Row(NamedTuple):
    place: str
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell]


class Garbled(str):
    """A cell whose text a spreadsheet has replaced, as it does SEPT2 with a date."""


def split_rows(lines: list[Line]) -> list[Row]:
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line.text for line in lines))
    filled = (line for line in lines if not _NO_CELLS.fullmatch(line.text))
    return [Row(line.place, _split(line, separator)) for line in filled]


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


def read_table(rows: list[Row]) -> Iterator[Rule]:
    for row, term, label in _seeds(rows) if rows else ():
        with located(row.place):
            if garbled := [cell for cell in (term, label) if isinstance(cell, Garbled)]:
                raise InputError(
                    f"The spreadsheet holds {garbled[0]}, which may not be what was typed. "
                    "Format the cell as text, and type it again."
                )
            yield Rule.for_term(term, label)


def header_columns(cells: list[str]) -> tuple[int, int] | None:
    """The positions of the label and the term, if the cells name them."""
    names = _names(cells)
    labels = [i for i, name in enumerate(names) if name in _LABEL_HEADERS]
    terms = [i for i, name in enumerate(names) if name in _TERM_HEADERS]
    return (labels[0], terms[0]) if labels and terms else None


def _names(cells: list[str]) -> list[str]:
    return [cell.lower().replace("_", " ").strip("#*: ") for cell in cells]


def _seeds(rows: list[Row]) -> Iterator[tuple[Row, str, str]]:
    for position, header in enumerate(rows):
        if columns := header_columns(header.cells):
            _check_title(rows[:position], *columns)
            return _seed_in_each_row(header, rows[position + 1 :], *columns)
    top = next((position for position, row in enumerate(rows) if len(row.filled) > 1), 0)
    if _has_label_over_each_column(rows[top], rows[top + 1 :]):
        return _seed_in_each_cell(rows[top], rows[top + 1 :])
    label_column = _guess_label_column(rows)
    header = Row("", ["term", "label"] if label_column else ["label", "term"])
    return _seed_in_each_row(header, rows, label_column, 1 - label_column)


def _seed_in_each_row(
    header: Row, rows: list[Row], label_column: int, term_column: int
) -> Iterator[tuple[Row, str, str]]:
    width = header.filled[-1] + 1
    names = _names(header.cells[:width])
    for row in rows:
        term, label = row.cell(term_column), row.cell(label_column)
        if label.startswith("#") or _names(row.cells[:width]) == names:
            continue
        if not label or not term:
            raise InputError(f"{row.place}: Expected a label and a term, each in its own cell.")
        if any(row.cells[width:]):
            raise _unnamed_column(row)
        yield row, term, label


def _seed_in_each_cell(header: Row, rows: list[Row]) -> Iterator[tuple[Row, str, str]]:
    for row in rows:
        for column in row.filled if row.cells != header.cells else ():
            if not header.cell(column):
                raise _unnamed_column(row)
            yield row, row.cells[column], header.cells[column].removesuffix(":")


def _unnamed_column(row: Row) -> InputError:
    return InputError(
        f"{row.place}: The row has more cells than the table has named columns. "
        "Put a term that holds the separator in double quotes, or name the column."
    )


def _has_label_over_each_column(header: Row, rows: list[Row]) -> bool:
    """Whether the table cannot be taken for one whose rows each hold a label."""
    columns: dict[int, list[str]] = {column: [] for column in header.filled}
    labels = [header.cells[column] for column in columns]
    if len(labels) < 2:
        return False
    if all(label.endswith(":") for label in labels):
        return True
    if not (_LABEL_HEADERS | _TERM_HEADERS).isdisjoint(_names(labels)):
        return False
    for depth, row in enumerate(rows):
        for column in row.filled:
            # A gap in a column may stand for "the same label as above".
            if column in columns and len(columns[column]) < depth:
                return False
            columns.get(column, []).append(row.cells[column].lower())
    if any(len({header.cells[i].lower(), *terms}) <= len(terms) for i, terms in columns.items()):
        return False
    shortest = min(map(len, columns.values()))
    if shortest < len(rows):
        return shortest >= _MIN_TERMS_IN_UNEVEN_COLUMNS
    return (
        shortest >= _MIN_TERMS_UNDER_CAPITALS
        and all(map(str.isupper, labels))
        and not any(all(row.cell(column).isupper() for row in rows) for column in columns)
    )


def _guess_label_column(rows: list[Row]) -> int:
    columns = [[row.cell(column).lower() for row in rows] for column in (0, 1)]
    first, second = (len(set(column)) for column in columns)
    label_column = int(second < first)
    labels = columns[label_column]
    # Labels repeat, so a first row with a label of its own may be a title or an unknown header.
    if first == second or not labels[0] or labels.count(labels[0]) == 1:
        raise InputError(
            f"{rows[0].place}: Cannot tell which column holds the labels. Start the table with "
            "the header 'label' and 'term', split by a tab or a comma. If each column has a "
            "label at its top, end those labels with a colon."
        )
    return label_column


def _check_title(title: list[Row], label_column: int, term_column: int) -> None:
    """Refuse to skip what may be seeds, as when sorting has moved the header down."""
    for row in title:
        if row.cell(label_column) and row.cell(term_column) and not row.cells[0].endswith(":"):
            raise InputError(
                f"{row.place}: This row is above the header, but may be a seed. Move the header "
                "to the top, or start the row with '# ' if it is a note."
            )
