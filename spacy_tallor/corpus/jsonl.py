"""JSONL with `text` and optional `spans`."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import InputError, located
from .lines import Line, parse_object
from .record import Mention, Record


def read_jsonl(lines: Iterable[Line]) -> Iterator[Record]:
    for line in lines:
        if line.text.strip():
            with located(line.place):
                record = _to_record(parse_object(line.text))
            yield record


def _to_record(row: dict[str, Any]) -> Record:
    text, spans = row.pop("text", None), row.pop("spans", None)
    if not isinstance(text, str):
        raise InputError('The record needs a string under "text".')
    if spans is None:
        return Record(text, fields=row)
    if not isinstance(spans, list):
        raise InputError('"spans" must be a list.')
    return Record(text, tuple(map(_to_mention, spans)), row)


def _to_mention(span: Any) -> Mention:
    match span:
        case {"start": start, "end": end, "label": str(label)} if label.strip():
            if _is_whole(start) and _is_whole(end):
                return Mention(int(start), int(end), label.strip())
    raise InputError(f'A span needs whole numbers "start" and "end" and a "label", unlike {span}.')


def _is_whole(value: Any) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())
