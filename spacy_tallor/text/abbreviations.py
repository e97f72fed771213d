"""Find abbreviations that a document defines, as in "acute renal failure (ARF)"."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, count, islice
from typing import NamedTuple

import numpy as np

from .spans import LabelledSpans, count_in, covered, pack, unpack, widths
from .words import Ints, Words

_MAX_CHARACTERS = 10
_MAX_WORDS = 5
_MAX_DEFINITIONS = 5


class Abbreviations(NamedTuple):
    """The uses of short forms, each paired with every definition that bears on it.

    uses (Ints): The span of the short form.
    ends (Ints): The row at which the long form ends.
    """

    uses: Ints
    ends: Ints

    def spread(self, entities: LabelledSpans, n_words: int) -> LabelledSpans:
        """Make a short form an entity just if entities end most of its long forms."""
        if not len(self.uses):
            return entities.union().longest_first()
        ending_at = np.full(n_words + 1, -1)
        ending_at[unpack(entities.spans)[1]] = np.arange(len(entities))
        sources = ending_at[self.ends]
        uses, groups, counts = np.unique(self.uses, return_inverse=True, return_counts=True)
        adopted = (sources >= 0) & (2 * np.bincount(groups, sources >= 0) >= counts)[groups]
        others = entities[count_in(entities.spans, covered(uses, n_words)) < widths(entities.spans)]
        adopted &= count_in(self.uses, covered(others.spans, n_words)) == 0
        return others.union(entities[sources[adopted]].moved_to(self.uses[adopted])).longest_first()


def find_abbreviations(words: Words, *, across_docs: bool = False) -> Abbreviations:
    """across_docs (bool): Read a short form that its Doc does not define as other Docs do."""
    definitions: dict[tuple[str, ...], dict[int, int]] = defaultdict(dict)
    for start, end in _bracketed(words):
        if _has_long_form(words, start, end):
            definitions[tuple(words.text[start:end])].setdefault(words.doc.item(start), start - 1)
    if not definitions:
        return Abbreviations(words.flat_token[:0], words.flat_token[:0])
    openers = {short[0] for short in definitions}
    found = []
    for start in compress(count(), map(openers.__contains__, words.text)):
        doc = words.doc.item(start)
        for end in range(min(start + _MAX_WORDS, words.bounds[doc + 1]), start, -1):
            if known := definitions.get(tuple(words.text[start:end])):
                elsewhere = islice(known.values(), _MAX_DEFINITIONS * across_docs)
                found += [
                    (start, end, row) for row in ([known[doc]] if doc in known else elsewhere)
                ]
    starts, ends, long_ends = np.array(found, dtype=np.int64).reshape(-1, 3).T
    return Abbreviations(pack(starts, ends), long_ends)


def _bracketed(words: Words) -> Iterator[tuple[int, int]]:
    """The short strings with capitals, and no gap, that open a bracket: "(ARF)", "(5-HT; "."""
    text = words.text
    for start in [row + 1 for row, word in enumerate(text) if word == "(" and row]:
        for end in range(start + 1, min(start + _MAX_WORDS + 1, len(text))):
            if text[end] in (")", ",", ";"):
                short = "".join(text[start:end])
                capitals = sum(map(str.isupper, short))
                if 2 <= len(short) <= _MAX_CHARACTERS and capitals >= 1 + (len(short) > 3):
                    yield start, end
                break
            if words.spaced[end]:
                break


def _has_long_form(words: Words, start: int, end: int) -> bool:
    """Whether a run before the bracket starts like the short form and holds its letters."""
    letters = [character for character in "".join(words.lower[start:end]) if character.isalnum()]
    reach = min(len(letters) + 5, 2 * len(letters)) + 2
    lowest = max(start - 1 - reach, words.bounds[words.doc[start]])
    for first in range(lowest, start - 1):
        long_form = "".join(words.lower[first : start - 1])
        if long_form[:1] != "".join(letters[:1]):
            continue
        # In "Ivanov (Ukraine) beat Stark (U.S.)", a run from the first bracket defines nothing.
        if long_form.count(")") > long_form.count("("):
            continue
        remaining = iter(long_form)
        if all(c in remaining for c in letters):
            return True
    return False
