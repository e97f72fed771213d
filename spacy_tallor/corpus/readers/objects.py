"""A corpus that is given as Python objects."""

import reprlib
from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from spacy.tokens import Doc

from ...errors import InputError, located
from ..notes import Notes
from ..python_values import DataFrame, column_rows, frame_rows, is_missing, plain
from ..record import Record, as_records
from .json.records import WORD_KEYS, to_record

_Row = dict[str, Any]

_ITEMS = 'strings, Docs, dicts such as {"text": ...}, or (text, annotations) pairs'


def read_objects(corpus: Any, notes: Notes) -> Iterator[Record]:
    for number, item in enumerate(_items(corpus), start=1):
        with located(place := f"Document {number}"):
            if number == 1 and isinstance(item, tuple) and len(item) == 2:
                _check_order(*item)
            record = _to_record(item, place, notes)
        yield record


def _items(corpus: Any) -> Iterable[Any]:
    match corpus:
        case Doc() | Record():
            return [corpus]
        case DataFrame():
            return _from_frame(corpus)
        case Mapping() | ItemsView():
            return _from_mapping(dict(corpus))
        case Iterable() if getattr(corpus, "ndim", 1):
            return corpus
    raise InputError(
        f"A corpus is a path, a DataFrame or an iterable of {_ITEMS}, not {type(corpus).__name__}."
    )


def _from_frame(frame: DataFrame) -> Iterator[_Row]:
    rows = _with_text(lambda: frame_rows(frame))
    if (name := frame.index.name) is None:
        return rows
    return ({str(name): key} | row for key, row in zip(frame.index, rows, strict=True))


def _from_mapping(mapping: dict[Any, Any]) -> Iterable[Any]:
    """One document, columns by name, or documents by id."""
    text = next((value for key, value in mapping.items() if _is_text_key(key)), None)
    if isinstance(text, str):
        return [mapping]
    if text is not None or (mapping and all(map(_is_column, mapping.values()))):
        if not all(isinstance(one, Mapping) or _is_column(one) for one in mapping.values()):
            raise InputError("Only some of the mapping's values are columns. Pass a list of texts.")
        rows = column_rows(mapping)
        return _with_text(lambda: iter(rows))
    if _are_words(mapping.values()) and not _are_words(mapping):
        raise InputError(
            "The mapping's keys look like texts, but its values are what is read. Pass a list of "
            "texts, or of (text, annotations) pairs."
        )
    return (_with_id(key, value) for key, value in mapping.items())


def _is_text_key(key: Any) -> bool:
    return str(key).strip().lower() == "text"


def _is_column(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | Mapping | Doc | tuple)


def _are_words(values: Iterable[Any]) -> bool:
    return all(" " not in value for value in values if isinstance(value, str))


def _with_id(key: Any, value: Any) -> Any:
    match value:
        case Mapping():
            return {"id": key, **value}
        case (text, extra):
            return text, {"id": key, **_as_fields(plain(extra))}
    return value, {"id": key}


def _with_text(rows: Callable[[], Iterator[_Row]]) -> Iterator[_Row]:
    """The rows of a table, with its column of texts named "text"."""
    first = next(rows(), {"text": ""})
    if any(map(_is_text_key, first)) or any(isinstance(first.get(k), list) for k in WORD_KEYS):
        return rows()
    strings = {name for row in rows() for name, cell in row.items() if isinstance(cell, str)}
    if len(strings) != 1:
        raise InputError(
            f'No column is named "text", and {len(strings)} of {list(first)[:20]} hold strings. '
            'Pass the column of texts alone, or rename it "text".'
        )
    [name] = strings
    return ({"text": row[name]} | {k: v for k, v in row.items() if k != name} for row in rows())


def _check_order(first: Any, second: Any) -> None:
    if isinstance(first, str) and _are_words([first]) and not _are_words([second]):
        raise InputError(
            f"{reprlib.repr((first, second))} looks like an id and then a text. Put the text "
            'first, or pass dicts such as {"text": ..., "id": ...}.'
        )


def _to_record(item: Any, place: str, notes: Notes) -> Record:
    match item:
        case str() | Doc() | Record():
            return next(as_records([str(item) if isinstance(item, str) else item]))
        case Mapping():
            return _from_row(plain(item), place, notes)
        case tuple() if any(map(_is_text_key, names := getattr(item, "_fields", ()))):
            return _from_row(plain(dict(zip(names, item, strict=True))), place, notes)
        case (Doc() | Record() as document, extra):
            [own] = as_records([document])
            given = _to_record((own.text, extra), place, notes)
            mentions = own.mentions if given.mentions is None else given.mentions
            return replace(own, mentions=mentions, fields={**own.fields, **given.fields})
        # A list of two strings may be the words of a sentence.
        case [str(), str()] if isinstance(item, list):
            pass
        case (text, extra) if isinstance(text, str) or is_missing(text):
            fields = _as_fields(plain(extra))
            row = {"other_text" if _is_text_key(k) else k: v for k, v in fields.items()}
            return _from_row({"text": plain(text), **row}, place, notes)
        case _ if is_missing(item):
            return _from_row({"text": None}, place, notes)
    raise InputError(f"A corpus holds {_ITEMS}, not {type(item).__name__}: {reprlib.repr(item)}.")


def _as_fields(extra: Any) -> _Row:
    """What the second of a pair says, as the keys of a JSON record."""
    match extra:
        case dict():
            return extra
        case None:
            return {}
        case [] | [list() | dict(), *_]:
            return {"spans": extra}
    return {"context": extra}


def _from_row(row: _Row, place: str, notes: Notes) -> Record:
    key = next(filter(_is_text_key, row), None)
    if key and row[key] is None:
        # Left out, it would put every later result beside the wrong row.
        notes.add(place, "The text is missing, and is read as an empty document.")
        row[key] = ""
    if not (isinstance(row[key], str) if key else row.keys() & {"data", *WORD_KEYS}):
        raise InputError(f'The document needs a string under "text", unlike {reprlib.repr(row)}.')
    return to_record(row, None, place, notes)
