"""JSON: an object on each line, or a list of them."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ....errors import InputError, located
from ...lines import Line, parse_object
from ...notes import Notes
from ...record import Record
from .records import to_record

_BETWEEN_VALUES = re.compile(r"[\s,]*")


def read_jsonl(lines: Iterable[Line], text_key: str | None, notes: Notes) -> Iterator[Record]:
    for line in lines:
        if line.text.strip():
            with located(place := line.place):
                record = to_record(parse_object(line.text), text_key, place, notes)
            yield record


def read_json(lines: Iterable[Line], text_key: str | None, notes: Notes) -> Iterator[Record]:
    for number, (line, value) in enumerate(_values(list(lines)), start=1):
        place = f"{line.place}, record {number}"
        with located(place):
            record = to_record(_as_object(value, text_key or "text"), text_key, place, notes)
        yield record


def _as_object(value: Any, text_key: str) -> dict[str, Any]:
    match value:
        case dict():
            return value
        case str():
            return {text_key: value}
        case [str(text), dict(annotations)]:
            return {**annotations, text_key: text}
    raise InputError("Expected a JSON object or a string.")


def _values(lines: list[Line]) -> Iterator[tuple[Line, Any]]:
    """Yield the items of the outer lists, and any values outside one, with their first lines."""
    text = "\n".join(line.text for line in lines)
    decoder = json.JSONDecoder()
    end, counted, row, in_list = 0, 0, 0, False
    while (start := _BETWEEN_VALUES.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        row, counted = row + text.count("\n", counted, start), start
        if text[start] == ("]" if in_list else "["):
            end, in_list = start + 1, not in_list
            continue
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            line = lines[getattr(error, "lineno", row + 1) - 1]
            reason = getattr(error, "msg", error)
            raise InputError(f"{line.place}: This is not JSON ({reason}).") from None
        yield lines[row], value
    if in_list:
        raise InputError(f"{lines[-1].place}: The list has no closing ], so the file is cut short.")
