"""Seeds that are given as Python objects."""

import reprlib
from collections.abc import ItemsView, Iterable, Iterator, Mapping, Sequence
from typing import Any

from spacy.glossary import GLOSSARY

from ...errors import InputError, located
from ...progress import Reporter
from ...rules import Rule
from ..python_values import DataFrame, Series, column_rows, frame_rows, is_missing, plain
from ..term_files import LABEL_HEADERS, TERM_HEADERS, Row, column_names
from .json import is_mapping, row_rules
from .table import has_label_over_each_column, header_columns, repeating_column

_Pair = Sequence[Any]

_REMEDY = 'Pass a dict of labels to lists of terms, such as {"LOC": ["Rome"]}.'


def read_objects(seeds: Any) -> Iterator[Rule]:
    match seeds:
        case DataFrame():
            return _from_frame(seeds)
        case Series() if any(isinstance(key, str) for key in seeds.index):
            pairs = [pair for pair in seeds.items() if not is_missing(pair[1])]
            return _from_entries(pairs, [seeds.index.name, seeds.name])
        case Mapping() | ItemsView():
            return _from_mapping(dict(seeds))
        case Iterable():
            return _from_items(seeds)
    raise InputError(f"Cannot read seeds from {type(seeds).__name__}. {_REMEDY}")


def _from_items(items: Iterable[Any]) -> Iterator[Rule]:
    pairs = []
    for number, item in enumerate(map(plain, items), start=1):
        with located(f"Seed {number}"):
            match item:
                case Rule():
                    yield item
                case str():
                    yield _parse(item)
                case dict():
                    yield from _labelled(item.items()) if is_mapping(item) else row_rules(item)
                case [str(), str()]:
                    pairs.append(item)
                case [str(), terms] if _is_many(terms):
                    yield from _labelled([item])
                case _:
                    raise InputError(
                        "Expected a pair of a label and a term, a dict of them or a Rule, but "
                        f"found {reprlib.repr(item)}."
                    )
    names = pairs.pop(0) if pairs and header_columns(pairs[0]) else ()
    if pairs:
        yield from _from_pairs(pairs, names)


def _parse(line: str) -> Rule:
    try:
        return Rule.parse(line)
    except InputError as error:
        raise (error if "->" in line else InputError(f"{line!r} has no label. {_REMEDY}")) from None


def _from_mapping(mapping: dict[Any, Any]) -> Iterator[Rule]:
    """One seed, the columns of a table of them, or labels and terms."""
    if "label" in mapping and ("condition" in mapping or header_columns([*map(str, mapping)])):
        are_columns = all(map(_is_many, mapping.values()))
        return _from_items(column_rows(mapping) if are_columns else [mapping])
    return _from_entries(list(mapping.items()))


def _from_frame(frame: DataFrame) -> Iterator[Rule]:
    rows = [row for row in frame_rows(frame) if any(cell is not None for cell in row.values())]
    names = list(map(str, frame.columns))
    if not rows or header_columns(names) or {"label", "condition"} <= {*names}:
        return _from_items(rows)
    if len(names) == 1 and frame.index.name is not None:
        return read_objects(frame[frame.columns[0]])  # type: ignore[index]
    table = [Row("", [str(cell or "") for cell in row.values()]) for row in rows]
    if has_label_over_each_column(Row("", names), table):
        return _labelled((name.removesuffix(":"), [row[name] for row in rows]) for name in names)
    if len(names) == 2 and all(len(row.filled) == 2 for row in table):
        pairs = [[*row.values()] for row in rows]
        if (column := _label_column(pairs, names)) is not None:
            return _labelled((pair[column], pair[1 - column]) for pair in pairs)
    raise InputError(
        f"Cannot tell which of the columns {names[:20]} holds the labels. Name two of them 'label' "
        "and 'term'. If each column is named for its label, pass frame.to_dict('list')."
    )


def _from_pairs(pairs: Sequence[_Pair], names: Sequence[Any]) -> Iterator[Rule]:
    if (column := _label_column(pairs, names)) is None:
        raise InputError(
            f"Cannot tell which of {tuple(pairs[0])} is the label, as no label is repeated. "
            f"{_REMEDY}"
        )
    return _labelled((pair[column], pair[1 - column]) for pair in pairs)


def _from_entries(entries: Sequence[_Pair], names: Sequence[Any] = ()) -> Iterator[Rule]:
    """The keys are the labels, unless each has one string and these show otherwise."""
    if not entries or not all(isinstance(part, str) for entry in entries for part in entry):
        return _labelled(entries)
    if _label_column(entries, names) is not None:
        return _from_pairs(entries, names)
    keys, values = (min(map(_capitals, column)) for column in zip(*entries, strict=True))
    key, value = entries[0]
    if values and not keys:
        raise InputError(f"Cannot tell whether {key!r} or {value!r} is the label. {_REMEDY}")
    if values >= keys:
        Reporter().warn(f"The seeds are read with {key!r} as a label, not {value!r}. {_REMEDY}")
    return _labelled(entries)


def _label_column(pairs: Sequence[_Pair], names: Sequence[Any]) -> int | None:
    """The side that is named as the labels, or that repeats, or that has spaCy's own labels."""
    for column, name in enumerate(column_names([*map(str, names)])):
        if name in LABEL_HEADERS | TERM_HEADERS:
            return column if name in LABEL_HEADERS else 1 - column
    if (repeating := repeating_column([[*map(str, pair)] for pair in pairs])) is not None:
        return repeating
    known = [all(_is_usual_label(str(pair[side])) for pair in pairs) for side in (0, 1)]
    return known.index(True) if sum(known) == 1 else None


def _is_usual_label(text: str) -> bool:
    # The glossary's shorter keys are tags of words, which many acronyms share.
    return len(text) > 2 and text.upper() in GLOSSARY and text in (text.upper(), text.lower())


def _capitals(text: str) -> int:
    """How much like a label a string is written: as LABEL, as Label, or as neither."""
    return text[:1].isupper() + text.isupper()


def _is_many(terms: Any) -> bool:
    return isinstance(terms, Iterable) and not isinstance(terms, str | bytes)


def _labelled(entries: Iterable[_Pair]) -> Iterator[Rule]:
    for label, terms in entries:
        # The shorter columns of a table are filled up with missing values.
        for term in (t for t in terms if not is_missing(t)) if _is_many(terms) else [terms]:
            if not isinstance(term, str) or not isinstance(label, str):
                raise InputError(f"A label and a term are strings, unlike {label!r}: {term!r}.")
            yield Rule.for_term(plain(term), plain(label))
