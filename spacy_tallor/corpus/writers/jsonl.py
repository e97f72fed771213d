"""JSONL, which holds every span and field."""

from collections.abc import Iterable
from typing import Any, TextIO

from ...rules.conditions import to_json
from .entry import Entry, Job


def write_rows(rows: Iterable[Any], file: TextIO) -> None:
    file.writelines(to_json(row) + "\n" for row in rows)


def write_jsonl(entries: Iterable[Entry], file: TextIO, job: Job) -> None:
    write_rows((entry.to_row() for entry in entries), file)
