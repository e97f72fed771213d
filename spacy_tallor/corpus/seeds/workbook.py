"""Tables of seeds in an Excel workbook."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from ...errors import InputError
from ...rules import Rule
from ..term_files import Row
from .table import Garbled, read_table

MAX_UNPACKED_BYTES = 100_000_000
MAX_COLUMNS = 256

_ROWS_IN_EXCEL = 2**20
_PLAIN_FORMATS = {"General", "0", "@"}


def read_workbook(path: Path) -> Iterator[Rule]:
    try:
        sheets = _load(path)
    except InputError:
        raise
    # A damaged archive fails in as many ways as it has parts.
    except Exception as error:
        reason = getattr(error, "strerror", None) or "it is damaged, encrypted or no .xlsx file"
        raise InputError(f"{path}: Cannot read this file: {reason}.") from None
    # Beside a table, a sheet with one cell in each row is taken for notes.
    tables = [rows for rows in sheets if any(len(row.filled) > 1 for row in rows)]
    for rows in tables or sheets:
        yield from read_table(rows)


def _load(path: Path) -> list[list[Row]]:
    # Imported here, because every `spacy.load` imports the reader of seeds.
    from openpyxl import load_workbook

    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path}: The workbook unpacks to more than {MAX_UNPACKED_BYTES:,} bytes. "
                "Save the seeds alone, as CSV."
            )
    with (
        warnings.catch_warnings(action="ignore", category=UserWarning),
        closing(load_workbook(path, read_only=True, data_only=True)) as workbook,
    ):
        shown = (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible")
        return [list(_rows(sheet, f"{path}, sheet {sheet.title!r}")) for sheet in shown]


def _rows(sheet: Any, place: str) -> Iterator[Row]:
    # Some programs state a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    for number, cells in enumerate(islice(sheet.iter_rows(), _ROWS_IN_EXCEL), start=1):
        row = Row(f"{place}, row {number}", list(map(_text, cells[:MAX_COLUMNS])))
        if any(cell.value is not None for cell in cells[MAX_COLUMNS:]):
            raise InputError(f"{row.place}: A table of seeds has at most {MAX_COLUMNS} columns.")
        if row.filled and not row.cells[0].startswith("# "):
            yield row


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if cell.data_type == "s":
        return value.strip()
    # A fraction may have lost a zero, as 1.10 does.
    if isinstance(value, int) and cell.number_format in _PLAIN_FORMATS:
        return str(value)
    return Garbled(value)
