"""Spans in JSON, as each tool spells them."""

import reprlib
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from typing import Any

from ....errors import InputError
from ...record import Mention, check_quote

SPAN_KEYS = ("spans", "label", "labels", "entities")


def pop_mentions(row: dict[str, Any], text: str) -> tuple[Mention, ...] | None:
    """Take the spans out of a record, or return None if it is unlabelled."""
    if (spans := row.pop("spans", None)) is not None:
        if not isinstance(spans, list):
            raise InputError('"spans" must be a list.')
        return to_mentions(spans, text)
    # The other keys may hold a document's class instead, which is just a field.
    lists = [key for key in SPAN_KEYS if isinstance(row.get(key), list)]
    filled = [key for key in lists if any(map(_parts, row[key]))]
    keys = filled or ([] if any(row[key] for key in lists) else lists)
    return to_mentions(row.pop(keys[0]), text) if keys else None


def to_mentions(spans: list[Any], text: str) -> tuple[Mention, ...]:
    """Read each span but those that an annotator rejected in Prodigy."""
    from_utf16 = cache(lambda: _utf16_reader(text))
    mentions = []
    for span in spans:
        start, end, labels = _parts(span) or ("", "", [])
        if not (_is_whole(start) and _is_whole(end) and labels and all(map(_is_label, labels))):
            raise InputError(
                'A span needs whole numbers "start" and "end" and a "label", unlike '
                f"{reprlib.repr(span)}."
            )
        start, end = int(start), int(end)
        match span:
            case {"answer": "reject" | "ignore"}:
                continue
            case {"labels": list(), "text": str(quoted)}:
                # Label Studio escapes line ends, and has at times counted an emoji as two.
                found, quoted = text[start:end], quoted.replace("\\n", "\n")
                if found != quoted:
                    shifted = from_utf16()(start), from_utf16()(end)
                    if text[slice(*shifted)] == quoted:
                        start, end = shifted
                    else:
                        check_quote(found.replace("\\n", "\n"), quoted)
        mentions += [Mention(start, end, label.strip()) for label in labels]
    return tuple(mentions)


def _parts(span: Any) -> tuple[Any, Any, list[Any]] | None:
    match span:
        case {"start": start, "end": end, "label": label} | {
            "start_offset": start,
            "end_offset": end,
            "label": label,
        }:
            return start, end, [label]
        case [start, end, label] if _is_whole(start):
            return start, end, [label]
        case {"start": start, "end": end, "labels": list(labels)}:
            return start, end, labels
    return None


def _is_whole(value: Any) -> bool:
    if isinstance(value, str):
        return value.isdecimal() and len(value) < 10
    return type(value) is int or (type(value) is float and value.is_integer())


def _is_label(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _utf16_reader(text: str) -> Callable[[int], int]:
    """A function from an offset in UTF-16 units to one in characters."""
    wide = (position for position, character in enumerate(text) if character > "\uffff")
    units = [position + count for count, position in enumerate(wide)]
    return lambda offset: offset - bisect_left(units, offset)
