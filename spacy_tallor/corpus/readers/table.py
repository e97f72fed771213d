"""CSV and TSV: a document in each row, under a header that names the text column."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from ...errors import InputError, located
from ..formulas import unescape_formula
from ..lines import Line, take_opening
from ..misread_rows import check_comma, check_swallowed, is_shifted, usual_width
from ..notes import TITLE_SKIPPED, Notes
from ..record import Mention, Record
from ..source import option
from .json.records import to_record
from .json.spans import SPAN_KEYS, to_mentions

# No line holds a NUL, so in a table of one column every mark is text.
_ONE_COLUMN = "\0"
_SEPARATORS = _ONE_COLUMN + "\t,;|"
_LINES_FOR_HEADER = 20
_ROWS_FOR_WIDTH = 20
_KNOWN_NAMES = {"id", "text", "answer", *SPAN_KEYS}
_INSIDE_WORD = re.compile(r"(?<=\w)\w")
# A cell that only a program which quotes would write.
_ESCAPED = re.compile(r'"[^"]*(?:""[^"]+""[^"]*)++"')
_RESTORED = (
    "The spans cut words unless the text's outer blanks or Windows line ends are undone, so it is "
    "read without them."
)
_JOINED = (
    "Double quotes make one document of several lines. If they are stray, write each as "
    '"" inside a quoted cell.'
)


class _Row(NamedTuple):
    line: Line
    cells: list[str]
    written: str


class _Header(NamedTuple):
    line: Line
    separator: str
    cells: list[str]


def read_table(
    lines: Iterable[Line], text_column: str | None, is_tsv: bool, notes: Notes
) -> Iterator[Record]:
    # The setting is global, and its default is far below the longest document.
    csv.field_size_limit(2**31 - 1)
    lines = iter(lines)
    opening = take_opening(lines, _LINES_FOR_HEADER, _is_filled)
    text_column = (text_column or "text").strip()
    header = _find_header(opening, text_column)
    _skip_title(opening[: header.line.number - 1], header, notes)
    # Offsets count every character, so a table with spans is read exactly as written.
    exact = "spans" in _lower(header.cells)
    names = _names(header, exact)
    text_position = _lower(header.cells).index(text_column.lower())
    rows = _rows(chain(opening[header.line.number :], lines), header, exact, is_tsv)
    for line, cells, _ in _checked(rows, header, len(names), text_position, notes):
        with located(line.place):
            values = [unescape_formula(cell) if exact else cell.strip() for cell in cells]
            row = _with_spans(dict(zip(names, values + [""] * len(names), strict=False)))
            _restore_text(row, names[text_position], line.place, notes)
            record = to_record(row, names[text_position], line.place, notes)
        yield record


def _checked(
    rows: Iterable[_Row], header: _Header, width: int, text_position: int, notes: Notes
) -> Iterator[_Row]:
    """The rows that hold documents. One that may be split wrongly is refused."""
    rows = (row for row in rows if "".join(row.cells).strip())
    opening = list(islice(rows, _ROWS_FOR_WIDTH))
    usual = usual_width(row.cells for row in opening)
    # Where rows leave out their last cells, the count cannot show a comma of prose.
    uneven = any(len(row.cells) < width for row in opening) and ", " not in header.line.text
    # A program that quotes even the header leaves no quote astray.
    all_quoted = f'"{header.cells[text_position]}"' in header.line.text
    for row in chain(opening, rows):
        line, cells, written = row
        if width > 1 and _lower(cells) == _lower(header.cells):
            continue
        with located(line.place):
            if (
                len(cells) <= text_position
                or "".join(cells[width:]).strip()
                or is_shifted(cells, text_position, header.cells, usual)
            ):
                raise InputError(
                    f"The row has {len(cells)} cells, but the header names {width}. Put "
                    f"double quotes around a text that holds {header.separator!r} or a line end."
                )
            check_comma(written, cells, text_position, prose=uneven)
            if len(written) > len(line.text + line.end) and not all_quoted:
                if width > 1:
                    check_swallowed(cells[:width], header.separator)
                elif '"' not in cells[0]:
                    notes.add(line.place, _JOINED)
        yield row


def _lower(cells: Sequence[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _split(line: Line, separator: str) -> list[str]:
    return next(csv.reader([line.text], delimiter=separator, skipinitialspace=True), [])


def _is_filled(line: Line) -> bool:
    return bool(line.text.strip(' "' + _SEPARATORS))


def _find_header(lines: Sequence[Line], text_column: str) -> _Header:
    # Not `csv.Sniffer`: it fails on a title or a single column, and takes apostrophes for quotes.
    opening = list(filter(_is_filled, lines)) or list(lines[:1])
    readings = [_Header(line, mark, _split(line, mark)) for line in opening for mark in _SEPARATORS]
    if fitting := [one for one in readings if text_column.lower() in _lower(one.cells)]:
        earliest = (one for one in fitting if one.line is fitting[0].line)
        return max(earliest, key=lambda one: len(one.cells))
    widest = max(readings[: len(_SEPARATORS)], key=lambda one: len(one.cells))
    raise InputError(
        f"{opening[0].place}: No column is named {text_column!r}. This row has "
        f"{[cell[:30] for cell in widest.cells[:20]]}. Name the column of texts with "
        f"{option('text_column', 'NAME')}. If each whole line is a document, use --format text."
    )


def _skip_title(lines: Sequence[Line], header: _Header, notes: Notes) -> None:
    """Refuse to skip what may be documents, as when sorting has moved the header down."""
    width = sum(map(bool, _lower(header.cells)))
    for line in lines:
        filled = list(filter(None, _lower(_split(line, header.separator))))
        if len(filled) >= max(width, 2) and not filled[0].endswith(":") and filled[0][0] != "#":
            raise InputError(
                f"{line.place}: This row is above the header, but may be a document. Move the "
                "header to the top, or start the row with '#' if it is a note."
            )
        if filled:
            notes.add(line.place, TITLE_SKIPPED)


def _names(header: _Header, exact: bool) -> list[str]:
    if _split(header.line._replace(text=header.line.text + "\n"), header.separator) != header.cells:
        raise InputError(f"{header.line.place}: A double quote in the header is not closed.")
    cells = [(unescape_formula(cell) if exact else cell).strip() for cell in header.cells]
    while cells and not cells[-1]:
        cells.pop()
    names = [
        cell.lower() if cell.lower() in _KNOWN_NAMES else cell or f"column {number}"
        for number, cell in enumerate(cells, start=1)
    ]
    if len(set(names)) < len(names):
        raise InputError(f"{header.line.place}: Two columns have the same name. Rename one.")
    return names


def _rows(lines: Iterable[Line], header: _Header, exact: bool, is_tsv: bool) -> Iterable[_Row]:
    tabbed = header.separator == "\t" or (is_tsv and header.separator == _ONE_COLUMN)
    if exact or not tabbed:
        return _quoted_rows(lines, header, exact)
    # Only the whole file tells whether its quotation marks are text.
    lines = list(lines)
    if not (unquoted := _unquoted_rows(lines, header)):
        return _quoted_rows(lines, header, exact)
    try:
        quoted = list(_quoted_rows(lines, header, exact))
    except InputError:
        if any(_ESCAPED.fullmatch(cell) for row in unquoted for cell in row.cells):
            raise
        return unquoted
    # Every line is a whole row, so a stray quotation mark must not join two of them.
    return unquoted if len(header.cells) > 1 and len(quoted) < len(lines) else quoted


def _quoted_rows(lines: Iterable[Line], header: _Header, exact: bool) -> Iterator[_Row]:
    of_row: list[Line] = []

    def whole_lines() -> Iterator[str]:
        for line in lines:
            of_row.append(line)
            yield line.text + line.end

    try:
        for cells in csv.reader(
            whole_lines(), delimiter=header.separator, skipinitialspace=not exact, strict=True
        ):
            yield _Row(of_row[0], cells, "".join(line.text + line.end for line in of_row))
            of_row.clear()
    except csv.Error as error:
        raise InputError(
            f"{of_row[0].place}: Cannot read this row ({error}). A cell that starts with a "
            "double quote must end with one, with no space after it, and those inside are doubled."
        ) from None


def _unquoted_rows(lines: Sequence[Line], header: _Header) -> list[_Row] | None:
    """The rows if the file can be one of those that many programs write with no quoting."""
    filled = (line for line in lines if line.text.strip())
    rows = [_Row(line, line.text.split(header.separator), line.text) for line in filled]
    return rows if all(len(row.cells) == len(header.cells) for row in rows) else None


def _with_spans(row: dict[str, Any]) -> dict[str, Any]:
    """Parse the cells that hold spans: ours, or those of Label Studio and doccano."""
    if "spans" in row:
        try:
            row["spans"] = json.loads(row["spans"]) if row["spans"].strip() else None
        except (ValueError, RecursionError):
            raise InputError(
                'The "spans" cell is not a JSON list, such as [{"start": 0, "end": 4, "label": '
                '"LOC"}]. Rename the column if it holds something else.'
            ) from None
        return row
    for key in SPAN_KEYS:
        if re.match(r"\[\s*[\[\]{]", row.get(key, "")):
            with suppress(ValueError, RecursionError):
                row[key] = json.loads(row[key])
    return row


def _restore_text(row: dict[str, Any], key: str, place: str, notes: Notes) -> None:
    """Undo added blanks or Windows line ends, if only then the offsets fit the text."""
    if not isinstance(row.get("spans"), list):
        return
    mentions, summary = to_mentions(row["spans"], row[key]), row.get("entities")
    unix = row[key].replace("\r\n", "\n")
    texts = (row[key], unix, unix.strip())
    if summary:
        row[key] = next((t for t in texts if summarize(t, mentions) == summary), row[key])
    elif (text := next((t for t in texts if _on_whole_words(t, mentions)), row[key])) != row[key]:
        row[key] = text
        notes.add(place, _RESTORED)


def _on_whole_words(text: str, mentions: Iterable[Mention]) -> bool:
    edges = (edge for start, end, _ in mentions for edge in (start, end))
    return all(edge <= len(text) and not _INSIDE_WORD.match(text, edge) for edge in edges)


def summarize(text: str, mentions: Iterable[Mention]) -> str:
    """The `entities` cell, which spells out the spans for a person."""
    return "; ".join(
        f"{' '.join(text[start:end].split())} ({label})" for start, end, label in mentions
    )
