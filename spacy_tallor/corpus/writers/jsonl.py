"""JSONL, which holds every span and field."""

import json
from collections.abc import Iterable
from typing import Any, TextIO

from .entry import Entry, Job


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def write_rows(rows: Iterable[Any], file: TextIO) -> None:
    file.writelines(to_json(row) + "\n" for row in rows)


def write_jsonl(entries: Iterable[Entry], file: TextIO, job: Job) -> None:
    write_rows((entry.to_row() for entry in entries), file)
