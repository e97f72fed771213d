"""Arithmetic on tables of vectors, which may be too large to copy."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from .words import Floats, Ints, Words

_BLOCK_ROWS = 2048


class Table(Protocol):
    """Vectors that are read a few rows at a time: an array, or a file."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Ints | slice, /) -> Any: ...


class EncodedWords(Words):
    """Words with a vector for each, which a tagger then does not compute."""

    def __init__(self, words: Words, vectors: Table) -> None:
        vars(self).update(vars(words))
        self.vectors = vectors


def unit(vectors: np.ndarray) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def blocks(length: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK_ROWS) for start in range(0, length, _BLOCK_ROWS))


def project(vectors: Table, sample: np.ndarray, whitening: float, dimensions: int) -> Floats:
    """Keep a sample's main directions, and damp the strongest, which tell little of meaning."""
    center = sample.mean(axis=0, dtype=np.float32)
    variances, directions = np.linalg.eigh(np.cov(sample, rowvar=False, bias=True))
    scales = np.maximum(variances[-dimensions:], 1e-9) ** whitening
    basis = (directions[:, -dimensions:] / scales).astype(np.float32)
    projected = np.empty((len(vectors), basis.shape[1]), dtype=np.float32)
    for block in blocks(len(vectors)):
        projected[block] = (vectors[block].astype(np.float32) - center) @ basis
    return projected


def sample_rows(length: int, size: int = 10_000) -> Ints:
    """At most `size` rows, evenly spread."""
    return np.arange(0, length, length // size + 1)
