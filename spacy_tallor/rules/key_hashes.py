"""Hashes of keys, such that the hash of two joined keys follows from those of the two.

`hash(a + b) == hash(a) * factor(b) + hash(b)` in 64 bits, so phrases grow by array arithmetic and
no string is built. Like spaCy, the matcher takes equal hashes for equal strings.
"""

from collections.abc import Sequence
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from ..words import Ints, Words, word_key

Hashes = NDArray[np.uint64]

# The columns of `describe`. A spaced key has a gap before it, if it starts with a letter or digit.
ID, ENDS_IN_ALNUM, FACTOR, HASH, SPACED_FACTOR, SPACED_HASH = range(6)
N_COLUMNS = 6

_BASE = np.uint64(0x9E3779B97F4A7C15)
_INVERSE = np.uint64(pow(int(_BASE), -1, 2**64))
_SLOTS = 2**17

# The descriptions of recent strings, each in the slot that its id selects. Row 0 fits id 0, "".
known_keys: Hashes = np.zeros((_SLOTS, N_COLUMNS), dtype=np.uint64)
_lock = Lock()


class HashedKeys:
    """The hashes of some keys.

    hashes, factors (Hashes): Those of each key.
    """

    def __init__(self, keys: Sequence[str]) -> None:
        self._lengths = np.fromiter(map(len, keys), np.int64, len(keys))
        ends = self._lengths.cumsum()
        self._starts = ends - self._lengths
        # The leading character makes the sums start at 0, and "\0" must count for something.
        text = "".join(["\0", *keys]).encode("utf-32-le", "surrogatepass")
        codes = np.frombuffer(text, dtype="<u4") + 1
        self._powers = _powers(_BASE, len(codes) + 1)
        self._sums = (codes * _powers(_INVERSE, len(codes))).cumsum()
        self.hashes = self._between(self._starts, ends)
        self.factors = self._powers[self._lengths]

    def prefixes(self) -> Hashes:
        """The hash of every start of every key, the whole included."""
        return self._between(self._starts.repeat(self._lengths), np.arange(1, len(self._sums)))

    def _between(self, starts: Ints, ends: Ints) -> Hashes:
        return (self._sums[ends] - self._sums[starts]) * self._powers[1:][ends]


def _powers(base: np.uint64, count: int) -> Hashes:
    powers = np.empty(count, dtype=np.uint64)
    powers.fill(base)
    powers[0] = 1
    return powers.cumprod()


def describe(words: Words, ids: Ints) -> Hashes:
    """A row for the key of each string, given the ids of the same number of strings of each word."""
    flat = ids.ravel()
    slots = flat & (_SLOTS - 1)
    with _lock:
        rows = known_keys.take(slots, axis=0)
        missing = (rows[:, ID].view(np.int64) != flat).nonzero()[0]
        if len(missing):
            new_ids = flat[missing].view(np.uint64).tolist()
            places = dict(zip(new_ids, (missing // ids.shape[1]).tolist(), strict=True))
            new = _describe_anew(words, places)
            if len(places) < len(new_ids):
                numbers = dict(zip(places, range(len(places)), strict=True))
                new = new.take([numbers[i] for i in new_ids], axis=0)
            rows[missing] = known_keys[slots[missing]] = new
    return rows


def _describe_anew(words: Words, places: dict[int, int]) -> Hashes:
    keys = list(map(word_key, words.strings(places)))
    hashed = HashedKeys(keys)
    gap = np.array([key[:1].isalnum() for key in keys])
    spaced_factors = hashed.factors * np.where(gap, _BASE, 1)
    columns = [
        np.fromiter(places, np.uint64, len(keys)),
        np.array([key[-1:].isalnum() for key in keys]),
        hashed.factors,
        hashed.hashes,
        spaced_factors,
        hashed.hashes + spaced_factors * gap * (ord(" ") + 1),
    ]
    return np.array(columns, dtype=np.uint64).T
