"""Vectors that stay on the disk, so that a large corpus fits in a laptop's memory."""

import weakref
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..text.words import Ints


class VectorFile:
    """The rows at the start of a file, in half precision. It may be deleted while they are in use.

    Rows are read and not mapped, since each mapped page would count as the process's own.
    """

    def __init__(self, path: Path, length: int, width: int) -> None:
        self._file, self._length, self._width = path.open("rb"), length, width
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, rows: Ints | slice) -> np.ndarray:
        rows = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        vectors = np.empty((len(rows), self._width), dtype=np.float16)
        runs = np.flatnonzero(np.diff(rows, prepend=-2) != 1).tolist()
        for start, end in pairwise([*runs, len(rows)]):
            self._file.seek(rows[start] * vectors[start].nbytes)
            if self._file.readinto(vectors[start:end].data) < vectors[start:end].nbytes:
                raise OSError(f"{self._file.name} was cut short while it was in use. Run again.")
        return vectors
