"""A table of labels and terms, as a spreadsheet saves it or a person types it."""

import re
from collections.abc import Iterator, Sequence

from ...errors import InputError, located
from ...rules import Rule
from ..formulas import unescape_formula
from ..misread_rows import check_comma, is_shifted, usual_width
from ..term_files import LABEL_HEADERS, TERM_HEADERS, Row, column_names, unnamed_column

_MIN_TERMS_IN_UNEVEN_COLUMNS = 3
_MIN_TERMS_UNDER_CAPITALS = 5
# After a number it is a sign for inches, and inside a word it may be a letter's mark.
_STRAY_QUOTE = re.compile(r'[^"]*(?:[^"\d\s]"(?!\w)|\s")[^"]*')


class Garbled(str):
    """A cell whose text a spreadsheet has replaced, as it does SEPT2 with a date."""


def read_table(rows: list[Row]) -> Iterator[Rule]:
    for row, term, label in _seeds(rows) if rows else ():
        with located(row.place):
            if garbled := [cell for cell in (term, label) if isinstance(cell, Garbled)]:
                raise InputError(
                    f"The spreadsheet holds {garbled[0]}, which may not be what was typed. "
                    "Format the cell as text, and type it again."
                )
            for cell in (term, label):
                if _STRAY_QUOTE.fullmatch(cell) and cell in row.written and '""' not in row.written:
                    raise InputError(
                        f"{cell!r} has a stray double quote. Remove it, or else double it and put "
                        "the cell in double quotes."
                    )
            yield Rule.for_term(unescape_formula(term), unescape_formula(label))


def header_columns(cells: list[str]) -> tuple[int, int] | None:
    """The positions of the label and the term, if the cells name them."""
    names = column_names(cells)
    labels = [i for i, name in enumerate(names) if name in LABEL_HEADERS]
    terms = [i for i, name in enumerate(names) if name in TERM_HEADERS]
    return (labels[0], terms[0]) if labels and terms else None


def _seeds(rows: list[Row]) -> Iterator[tuple[Row, str, str]]:
    for position, header in enumerate(rows):
        if columns := header_columns(header.cells):
            _check_title(rows[:position], *columns)
            return _seed_in_each_row(header, rows[position + 1 :], *columns)
    top = next((position for position, row in enumerate(rows) if len(row.filled) > 1), 0)
    if has_label_over_each_column(rows[top], rows[top + 1 :]):
        return _seed_in_each_cell(rows[top], rows[top + 1 :])
    label_column = _guess_label_column(rows)
    header = Row("", ["term", "label"] if label_column else ["label", "term"])
    return _seed_in_each_row(header, rows, label_column, 1 - label_column)


def _seed_in_each_row(
    header: Row, rows: list[Row], label_column: int, term_column: int
) -> Iterator[tuple[Row, str, str]]:
    width = header.filled[-1] + 1
    names = column_names(header.cells[:width])
    usual = usual_width(row.cells for row in rows)
    for row in rows:
        term, label = row.cell(term_column), row.cell(label_column)
        if label.startswith("#") or column_names(row.cells[:width]) == names:
            continue
        if not label or not term:
            raise InputError(f"{row.place}: Expected a label and a term, each in its own cell.")
        if any(row.cells[width:]):
            raise unnamed_column(row)
        _check_split(row, (term_column, label_column), header, usual)
        yield row, term, label


def _seed_in_each_cell(header: Row, rows: list[Row]) -> Iterator[tuple[Row, str, str]]:
    usual = usual_width(row.cells for row in rows)
    for row in rows:
        for column in row.filled if row.cells != header.cells else ():
            if not header.cell(column):
                raise unnamed_column(row)
            _check_split(row, [column], header, usual)
            yield row, row.cells[column], header.cells[column].removesuffix(":")


def _check_split(row: Row, columns: Sequence[int], header: Row, usual: int) -> None:
    if row.written and header.written and is_shifted(row.cells, min(columns), header.cells, usual):
        raise unnamed_column(row)
    with located(row.place):
        for column in columns:
            check_comma(row.written, row.cells, column)


def has_label_over_each_column(header: Row, rows: list[Row]) -> bool:
    """Whether the table cannot be taken for one whose rows each hold a label."""
    columns: dict[int, list[str]] = {column: [] for column in header.filled}
    labels = [header.cells[column] for column in columns]
    if len(labels) < 2:
        return False
    if all(label.endswith(":") for label in labels):
        return True
    if not (LABEL_HEADERS | TERM_HEADERS).isdisjoint(column_names(labels)):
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


def repeating_column(pairs: Sequence[Sequence[str]]) -> int | None:
    """Which of two columns has fewer distinct values, as labels do beside terms."""
    first, second = (len({pair[column].lower() for pair in pairs}) for column in (0, 1))
    return None if first == second else int(second < first)


def _guess_label_column(rows: list[Row]) -> int:
    label_column = repeating_column([(row.cell(0), row.cell(1)) for row in rows])
    labels = [row.cell(label_column or 0).lower() for row in rows]
    # Labels repeat, so a first row with a label of its own may be a title or an unknown header.
    if label_column is None or not labels[0] or labels.count(labels[0]) == 1:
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
