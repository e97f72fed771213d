"""Plain values for what NumPy and pandas hold, without importing pandas."""

from collections.abc import Iterator, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from math import isnan
from typing import Any, Protocol, runtime_checkable
from uuid import UUID

import numpy as np

from ..errors import InputError


@runtime_checkable
class DataFrame(Protocol):
    """What is used of a pandas DataFrame."""

    columns: Any
    index: Any

    def itertuples(self, index: bool, name: None) -> Any: ...


@runtime_checkable
class Series(Protocol):
    """What is used of a pandas Series."""

    name: Any
    index: Any

    def items(self) -> Any: ...


def is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def plain(value: Any) -> Any:
    """A copy in the types of JSON, with None for a missing value. Other objects stay."""
    if is_missing(value):
        return None
    match value:
        case np.datetime64() | np.timedelta64():
            return None if np.isnat(value) else str(value)
        case np.generic():
            return value.item()
        case np.ndarray():
            return plain(value.tolist())
        case Mapping():
            return {str(key): plain(item) for key, item in value.items()}
        case list() | tuple() | set() | frozenset():
            return list(map(plain, value))
        case date() | time():
            return value.isoformat()
        case timedelta() | Decimal() | UUID():
            return str(value)
    return value


def frame_rows(frame: DataFrame) -> Iterator[dict[str, Any]]:
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise InputError("Two columns of the DataFrame have the same name. Rename one.")
    for cells in frame.itertuples(index=False, name=None):
        yield dict(zip(names, map(plain, cells), strict=True))


def column_rows(table: Mapping[Any, Any]) -> list[dict[str, Any]]:
    """The rows of columns by name, as `DataFrame.to_dict` gives them."""
    columns = [[*c.values()] if isinstance(c, Mapping) else [*c] for c in table.values()]
    if len(set(map(len, columns))) > 1:
        raise InputError(f"The columns {list(table)[:20]} differ in length. Pass a list of rows.")
    return [plain(dict(zip(table, row, strict=True))) for row in zip(*columns, strict=True)]
