"""Find where the keys of many phrases stand in a text."""

from collections.abc import Sequence

import numpy as np

from ...text.spans import pack
from ...text.words import Ints, Words
from .key_hashes import ENDS_IN_ALNUM, FACTOR, HASH, N_COLUMNS, HashedKeys, Hashes, describe

_STARTS_KEY, _IS_KEY = 1, 2
# Beyond this width, readings of the same words that spell the same are merged before they multiply.
_FREE_WIDTH = 8
# The places of a word's two forms in the steps of `_read`.
_FORMS = np.array([1, 1 + N_COLUMNS // 2])


class PhraseIndex:
    """Some distinct `make_key` strings, which match wherever tokens are cut.

    Phrases grow from all words at once, a word at a time, while a sieve says that some key may
    start so. The sieve holds the top bits of the hash of every start of a key.
    """

    def __init__(self, keys: Sequence[str]) -> None:
        hashed = HashedKeys(keys)
        hashes = hashed.between(hashed.starts, hashed.ends)
        self._numbers = hashes.argsort()
        self._hashes = hashes[self._numbers]
        prefixes = hashed.prefixes()
        bits = max((4 * len(prefixes)).bit_length(), 16)
        self._shift = np.array(64 - bits, dtype=np.uint64)
        self._sieve = np.zeros(2**bits, dtype=np.uint8)
        self._sieve[prefixes >> self._shift] = _STARTS_KEY
        self._sieve[self._hashes >> self._shift] = _IS_KEY
        # Factors and hashes that lead from any phrase to a hole in the sieve.
        hole = int(self._sieve.argmin()) << (64 - bits)
        self._dead_end = np.array([0, hole, 0, hole], dtype=np.uint64)

    def find(self, words: Words, others: Ints) -> tuple[Ints, Ints]:
        """The spans that spell a key, in no order and perhaps twice, and the number of each key.

        others (Ints): The id of a second string by which each word may match, or 0, so that "arms
            dealer" finds "arms dealers".
        """
        if not len(self._hashes) or not len(words):
            return others[:0], others[:0]
        starts, ends, hashes = self._grow(words, others)
        # Sorted hashes are found faster.
        order = hashes.argsort()
        hashes = hashes[order]
        positions = self._hashes[:-1].searchsorted(hashes)
        real = self._hashes[positions] == hashes
        return pack(starts, ends)[order[real]], self._numbers[positions[real]]

    def _grow(self, words: Words, others: Ints) -> tuple[Ints, Ints, Hashes]:
        """The starts, ends and hashes of the phrases that may be keys."""
        forms, successors = self._read(words, others)
        steps = forms.reshape(-1, 2)
        # Form 2n is the text of word n, and form 2n + 1 its other string.
        hashes = forms[: len(successors), HASH]
        lasts = self._sift(hashes).nonzero()[0]
        starts, hashes = lasts >> 1, hashes[lasts]
        grown = [(starts, lasts, hashes)]
        while True:
            following = successors[lasts]
            step = steps.take(following[:, None] + _FORMS, axis=0)
            hashes = (hashes[:, None] * step[..., 0] + step[..., 1]).ravel()
            alive = self._sift(hashes).nonzero()[0]
            if not len(alive):
                break
            if len(grown) > _FREE_WIDTH:
                readings = hashes[alive] + starts[alive >> 1].view(np.uint64)
                alive = alive[np.unique(readings, return_index=True)[1]]
            parents = alive >> 1
            starts, hashes = starts[parents], hashes[alive]
            lasts = following[parents] // (N_COLUMNS // 2) + (alive & 1)
            grown.append((starts, lasts, hashes))
        starts, lasts, hashes = map(np.concatenate, zip(*grown, strict=True))
        whole = (self._sift(hashes) == _IS_KEY).nonzero()[0]
        return starts[whole], (lasts[whole] >> 1) + 1, hashes[whole]

    def _sift(self, hashes: Hashes) -> np.ndarray:
        return self._sieve.take((hashes >> self._shift).view(np.int64))

    def _read(self, words: Words, others: Ints) -> tuple[Hashes, Ints]:
        """The `describe` rows of each word's two forms, and the step that follows each form.

        A step is a pair of a factor and a hash among those rows. A last word with two dead ends
        follows the end of each Doc.
        """
        count = len(words)
        ids = np.zeros((count + 1, 2), dtype=np.int64)
        ids[:-1, 0], ids[:-1, 1] = words.column("ORTH"), others
        forms = describe(words, ids.ravel())
        hashes = forms[:, HASH]
        dead = hashes == 0
        dead[1::2] |= hashes[1::2] == hashes[::2]
        forms[dead.nonzero()[0], FACTOR:] = self._dead_end
        nexts = np.arange(N_COLUMNS, (count + 1) * N_COLUMNS, N_COLUMNS)
        nexts[[row - 1 for row in words.bounds]] = count * N_COLUMNS
        # Where a gap counts, the next step is the spaced one, which lies just after the plain one.
        gaps = forms[:-2, ENDS_IN_ALNUM].view(np.int64) & words.gap_after.repeat(2)
        return forms, nexts.repeat(2) + gaps
