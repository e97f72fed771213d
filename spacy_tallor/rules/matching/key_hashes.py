"""Hashes of keys, such that the hash of two joined keys follows from those of the two.

`hash(a + b) == hash(a) * factor(b) + hash(b)` in 64 bits, so phrases grow by array arithmetic and
no string is built. Like spaCy, the matcher takes equal hashes for equal strings.

No library does this job. spaCy's PhraseMatcher needs a term cut as the text is, and reads one
attribute. An automaton over characters reads one spelling of the text, while here each word may
match by its text or by its lemma, in any mix.
"""

import os
from collections.abc import Sequence
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from ...text.spans import ranges
from ...text.words import Ints, Words, make_key

Hashes = NDArray[np.uint64]

# The columns of `describe`. A spaced key has a gap before it, if it starts with a letter or digit.
ID, ENDS_IN_ALNUM, FACTOR, HASH, SPACED_FACTOR, SPACED_HASH = range(6)
N_COLUMNS = 6

_BASE = 0x9E3779B97F4A7C15
_BASES = np.array([[_BASE], [pow(_BASE, -1, 2**64)]], dtype=np.uint64)
_SLOTS = 2**17
# So few new strings cost less to describe twice than to sort.
_FEW = 64

# The descriptions of recent strings, each in the slot that its id selects. Zeros describe "".
known_keys: Hashes = np.zeros((_SLOTS, N_COLUMNS), dtype=np.uint64)
_lock = Lock()
if hasattr(os, "register_at_fork"):
    # A child that was forked while another thread held it would wait for ever.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def _powers(count: int) -> Hashes:
    """The powers of the base from the 0th on, and those of its inverse."""
    powers = _BASES.repeat(count, axis=1)
    powers[:, 0] = 1
    return powers.cumprod(axis=1, out=powers)


_FEW_POWERS = _powers(2**15)


class HashedKeys:
    """Some keys, laid end to end with a gap before each.

    characters (ndarray): That text.
    starts, ends (Ints): Where each key lies in it.
    powers (Hashes): The factor of a key of each length.
    """

    def __init__(self, keys: Sequence[str]) -> None:
        text = " ".join(["", *keys, ""]).encode("utf-32-le", "surrogatepass")
        self.characters = np.frombuffer(text, dtype="<U1")
        self.lengths = np.fromiter(map(len, keys), np.int64, len(keys))
        self.ends = (self.lengths + 1).cumsum()
        self.starts = self.ends - self.lengths
        count = len(self.characters)
        self.powers, inverses = _FEW_POWERS if count <= _FEW_POWERS.shape[1] else _powers(count)
        self._sums = np.zeros(count + 1, dtype=np.uint64)
        # The 1 makes "\0" count for something.
        ((self.characters.view("<u4") + 1) * inverses[:count]).cumsum(out=self._sums[1:])

    def between(self, starts: Ints, ends: Ints) -> Hashes:
        return (self._sums[ends] - self._sums[starts]) * self.powers[ends]

    def prefixes(self) -> Hashes:
        """The hash of every start of every key, the whole included."""
        ends = ranges(self.starts + 1, self.lengths)
        return self.between(self.starts.repeat(self.lengths), ends)


def describe(words: Words, ids: Ints) -> Hashes:
    """A row for the key of each string, given the ids of two strings for each word."""
    slots = ids & (_SLOTS - 1)
    with _lock:
        rows = known_keys.take(slots, axis=0)
        missing = (rows[:, ID].view(np.int64) != ids).nonzero()[0]
        if len(missing):
            rows[missing] = known_keys[slots[missing]] = _describe_anew(
                words, ids[missing], missing >> 1
            )
    return rows


def _describe_anew(words: Words, ids: Ints, places: Ints) -> Hashes:
    if len(ids) <= _FEW:
        return _describe_each(words, ids, places)
    ids, numbers = np.unique(ids, return_inverse=True)
    # Any place of a string will do, and asking for the first would need a slower sort.
    some_places = np.empty_like(ids)
    some_places[numbers] = places
    return _describe_each(words, ids, some_places).take(numbers, axis=0)


def _describe_each(words: Words, ids: Ints, places: Ints) -> Hashes:
    texts = words.strings(ids, places)
    keys = HashedKeys(list(map(make_key, texts)))
    starts, ends = keys.starts, keys.ends
    spaced_starts = starts - np.strings.isalnum(keys.characters[starts])
    rows = np.empty((N_COLUMNS, len(ids)), dtype=np.uint64)
    rows[ID] = ids
    rows[ENDS_IN_ALNUM] = np.strings.isalnum(keys.characters[ends - 1])
    both = np.array([starts, spaced_starts])
    rows[FACTOR::2] = keys.powers[ends - both]
    rows[HASH::2] = keys.between(both, ends)
    return rows.T.copy()
