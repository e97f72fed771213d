"""Find abbreviations that a document defines, as in "acute renal failure (ARF)"."""

from typing import NamedTuple

import numpy as np

from .spans import LabelledSpans, covered, pack, unpack, widths
from .words import Ints, Words

_MAX_CHARACTERS = 10


class Abbreviations(NamedTuple):
    """For each use of a defined short form, its row and the span of its long form."""

    uses: Ints
    long_forms: Ints

    def spread(self, entities: LabelledSpans, n_words: int) -> LabelledSpans:
        """Make each short form an entity just if one ends its long form, with that label."""
        _, ends = unpack(entities.spans)
        ending_at = np.full(n_words + 1, -1)
        ending_at[ends] = np.arange(len(ends))
        sources = ending_at[unpack(self.long_forms)[1]]
        in_longer_name = covered(entities.spans[widths(entities.spans) > 1], n_words)
        adopted = (sources >= 0) & ~in_longer_name[self.uses]
        uses = pack(self.uses, self.uses + 1)
        others = entities[~np.isin(entities.spans, uses)]
        return others.union(entities[sources[adopted]].moved_to(uses[adopted]))


def find_abbreviations(words: Words) -> Abbreviations:
    text = words.text
    definitions: dict[tuple[int, str], tuple[int, int]] = {}
    for row in (i for i in range(2, len(text) - 1) if text[i - 1] == "(" and text[i + 1] in "),;"):
        if _is_short_form(text[row]) and (start := _long_form_start(words, row)) is not None:
            definitions.setdefault((words.doc[row], text[row]), (start, row - 1))
    short_forms = {short for _, short in definitions}
    found = {}
    for row in (i for i, word in enumerate(text) if word in short_forms):
        if long_form := definitions.get((words.doc[row], text[row])):
            found[row] = long_form
    starts, ends = np.array(list(found.values()), dtype=np.int64).reshape(-1, 2).T
    return Abbreviations(np.array(list(found), dtype=np.int64), pack(starts, ends))


def _is_short_form(text: str) -> bool:
    capitals = sum(map(str.isupper, text))
    return 2 <= len(text) <= _MAX_CHARACTERS and capitals >= (1 if len(text) <= 3 else 2)


def _long_form_start(words: Words, row: int) -> int | None:
    """The shortest run before the bracket that starts like the short form and holds its letters."""
    letters = [character for character in words.lower[row] if character.isalnum()]
    reach = min(len(letters) + 5, 2 * len(letters)) + 2
    for start in range(row - 2, max(row - 2 - reach, words.doc_starts[words.doc[row]] - 1), -1):
        long_form = "".join(words.lower[start : row - 1])
        remaining = iter(long_form)
        if long_form[:1] == "".join(letters[:1]) and all(c in remaining for c in letters):
            return start
    return None
