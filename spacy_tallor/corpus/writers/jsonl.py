"""A JSON value on each line."""

from collections.abc import Iterable
from typing import Any, TextIO

from ...rules.conditions import to_json


def write_rows(rows: Iterable[Any], file: TextIO) -> None:
    file.writelines(to_json(row) + "\n" for row in rows)
