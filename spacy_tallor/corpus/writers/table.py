"""CSV for a spreadsheet, with a row for each document."""

import csv
import json
from collections.abc import Iterable
from dataclasses import replace
from tempfile import TemporaryFile
from typing import Any, TextIO

from ...rules.conditions import to_json
from ..formulas import escape_formula
from ..readers.table import summarize
from ..record import Record
from .entry import Entry, Job

_COLUMNS = ("text", "entities", "spans")
_CHARACTERS_IN_EXCEL_CELL = 32_767


def join_table(lines: Iterable[str], file: TextIO, separator: str = ",") -> None:
    columns = dict.fromkeys(_COLUMNS)
    # Any record may add a column, so the rows wait on disk until the header is known.
    with TemporaryFile("w+", encoding="utf-8") as waiting:
        for line in lines:
            columns.update(dict.fromkeys(json.loads(line)))
            waiting.write(line)
        waiting.seek(0)
        # Without this mark, Excel does not take the file for UTF-8.
        file.write("\ufeff")
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
        writer.writerow(map(_cell, columns))
        writer.writerows(
            [row.get(name, "") for name in columns] for row in map(json.loads, waiting)
        )


def without_summary(record: Record) -> Record:
    """Drop an `entities` column that only repeats the record's spans, since it would go stale."""
    summary = record.fields.get("entities")
    if summary is None or summary != summarize(record.text, record.mentions or ()):
        return record
    return replace(record, fields={k: v for k, v in record.fields.items() if k != "entities"})


def table_row(entry: Entry, job: Job) -> dict[str, str]:
    """The cells by name, which go to `join_table` as a line of JSON."""
    text, mentions = entry.record.text, entry.record.mentions or ()
    spans = None if entry.record.mentions is None else list(map(entry.span, mentions))
    ours = (text, summarize(text, mentions), spans)
    values = dict(zip(_COLUMNS, ours, strict=True)) | entry.fields(_COLUMNS)
    row = {name: _cell(value) for name, value in values.items()}
    if max(map(len, row.values())) > _CHARACTERS_IN_EXCEL_CELL:
        job.losses["rows have a cell that is too long for Excel, which would cut it."] += 1
    return row


def _cell(value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else to_json(value)
    return escape_formula(text)
