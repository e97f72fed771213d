"""Cut words into windows of word pieces, and batch the windows by length."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np

from ...text.words import Ints, Words

# The start of a word says enough about it, and one huge token must not fill a window.
MAX_WORD_PIECES = 12
_MAX_WORD_CHARACTERS = 100
_BATCH_PIECES = 2048

Pieces = Sequence[int]


@dataclass(frozen=True)
class PieceBatch:
    """Padded windows.

    ids (Ints): Windows by positions, with the tokenizer's own marks at both ends.
    mask (Ints): 1 for a piece or a mark, 0 for padding.
    owners (Ints): For each position, the index in `rows` of its word, or -1.
    rows (Ints): The words that the batch holds.
    """

    ids: Ints
    mask: Ints
    owners: Ints
    rows: Ints


def split_pieces(tokenizer: Any, texts: Sequence[str]) -> list[Pieces]:
    """The piece ids of each text, by a Hugging Face tokenizer."""

    def encode(spaced: list[str]) -> list[list[int]]:
        return tokenizer(spaced, add_special_tokens=False, split_special_tokens=True)["input_ids"]

    return split_with(encode, texts, tokenizer.unk_token_id or 0)


def split_with(
    encode: Callable[[list[str]], list[list[int]]], texts: Sequence[str], unknown: int
) -> list[Pieces]:
    """The piece ids of each text, of which there is at least one."""
    distinct = list(dict.fromkeys(texts))
    if not distinct:
        return []
    # The space tells byte-level tokenizers that a word starts here.
    encoded = encode([" " + text[:_MAX_WORD_CHARACTERS] for text in distinct])
    kept = (ids[:MAX_WORD_PIECES] or [unknown] for ids in encoded)
    pieces = dict(zip(distinct, kept, strict=True))
    return [pieces[text] for text in texts]


def cut_windows(words: Words, pieces: Sequence[Pieces], size: int) -> Iterator[range]:
    """Cover each Doc once with windows of up to `size` pieces, cut after a sentence if possible."""
    totals = np.cumsum([0, *map(len, pieces)])
    good_cuts = np.flatnonzero(np.append(words.after_stop | words.opens_segment, True))
    for start, doc_end in pairwise(words.doc_starts.tolist()):
        while start < doc_end:
            limit = int(totals.searchsorted(totals[start] + size, side="right")) - 1
            end = min(max(limit, start + 1), doc_end)
            cut = int(good_cuts[good_cuts.searchsorted(end, side="right") - 1])
            end = cut if cut > start else end
            yield range(start, end)
            start = end


def batch_windows(
    tokenizer: Any, pieces: Sequence[Pieces], windows: Sequence[range], pauses: Collection[int] = ()
) -> Iterator[PieceBatch]:
    """Group windows of like length, so that little is padding.

    pauses (Collection[int]): The words whose last piece only parts them from the next word.
    """
    totals = np.cumsum([0, *map(len, pieces)])
    sizes = [int(totals[window.stop] - totals[window.start]) for window in windows]
    order = sorted(range(len(windows)), key=sizes.__getitem__, reverse=True)
    before, after = _marks(tokenizer)
    position = 0
    while position < len(order):
        length = sizes[order[position]] + len(before) + len(after)
        group = [windows[i] for i in order[position : position + max(_BATCH_PIECES // length, 1)]]
        position += len(group)
        ids = np.full((len(group), length), tokenizer.pad_token_id or 0)
        mask, owners = np.zeros_like(ids), np.full_like(ids, -1)
        n_words = 0
        for i, window in enumerate(group):
            content = pieces[window.start : window.stop]
            sequence = [*before, *chain.from_iterable(content), *after]
            ids[i, : len(sequence)] = sequence
            mask[i, : len(sequence)] = 1
            owner = np.repeat(np.arange(len(window)) + n_words, list(map(len, content)))
            for row in filter(pauses.__contains__, window if pauses else ()):
                owner[totals[row + 1] - totals[window.start] - 1] = -1
            owners[i, len(before) : len(before) + len(owner)] = owner
            n_words += len(window)
        yield PieceBatch(ids, mask, owners, np.fromiter(chain.from_iterable(group), np.int64))


def _marks(tokenizer: Any) -> tuple[list[int], list[int]]:
    """The ids that the tokenizer puts before and after a text."""
    marked = tokenizer("a")["input_ids"]
    bare = tokenizer("a", add_special_tokens=False)["input_ids"]
    start = marked.index(bare[0])
    return marked[:start], marked[start + len(bare) :]
