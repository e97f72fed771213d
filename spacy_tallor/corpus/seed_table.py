"""A table of labels and terms, as a spreadsheet saves it or a person types it."""

import csv
from collections.abc import Iterator

from ..errors import InputError
from .lines import Line

_SEPARATORS = "\t;,|"
_LABEL_HEADERS = {"label", "labels", "type", "class", "category", "entity type"}
_TERM_HEADERS = {"term", "terms", "text", "name", "seed", "seeds", "pattern", "example", "word"}

_Row = tuple[Line, list[str]]


def read_table(lines: list[Line]) -> Iterator[tuple[str, str]]:
    """Yield the term and the label of each row."""
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line.text for line in lines))
    rows = [(line, cells) for line in lines if any(cells := _split(line, separator))]
    if not rows:
        return
    rows, label_column, term_column = _find_columns(rows)
    width = max(len(rows[0][1]), label_column + 1, term_column + 1)
    for line, cells in rows[1:]:
        cells += [""] * (width - len(cells))
        if not cells[label_column] or not cells[term_column] or any(cells[width:]):
            raise InputError(
                f"{line.place}: Expected one label and one term, split by {separator!r}. "
                "Put a term that holds that sign in double quotes."
            )
        if not _header_columns(cells):
            yield cells[term_column], cells[label_column]


def _split(line: Line, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line.text], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{line.place}: Cannot read this row: {error}.") from None
    return [cell.strip() for cell in cells]


def _header_columns(cells: list[str]) -> tuple[int, int] | None:
    names = [cell.lower() for cell in cells]
    labels = [i for i, name in enumerate(names) if name in _LABEL_HEADERS]
    terms = [i for i, name in enumerate(names) if name in _TERM_HEADERS]
    return (labels[0], terms[0]) if labels and terms else None


def _find_columns(rows: list[_Row]) -> tuple[list[_Row], int, int]:
    """Return the rows from the header on, supplying one if need be, and the two columns."""
    for position, (_, cells) in enumerate(rows):
        if columns := _header_columns(cells):
            return rows[position:], *columns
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
    return [(line, ["", ""]), *rows], label_column, 1 - label_column
