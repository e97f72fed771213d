"""Find the spans that have a form: a Shape, a Regex or a TokenPattern."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from spacy.matcher import Matcher
from spacy.vocab import Vocab

from ...text.spans import pack
from ...text.words import Ints, Words
from ..conditions import SHAPE, TOKEN_PATTERN, Predicate
from ..notation import plain

# The parts of a longer match are not searched, since `.*` has so many.
_MAX_WORDS_WITH_PARTS = 16


class _Text:
    """Words as UTF-8, with a blank for each gap and a line for each segment."""

    def __init__(self, words: Words, forms: Sequence[str]) -> None:
        kinds = np.where(words.opens_segment, 2, words.gap_before)
        parts = [
            (("", " ", "\n")[k] + f).encode() for k, f in zip(kinds.tolist(), forms, strict=True)
        ]
        lengths = np.fromiter(map(len, parts), np.int64, len(parts))
        ends = lengths.cumsum()
        self._content = b"".join(parts)
        self._starts: list[int] = (ends - lengths + (kinds > 0)).tolist()
        self._ends: list[int] = ends.tolist()

    def search(self, regex: Any) -> Iterator[tuple[int, int]]:
        """The engine skips to each place where a match starts, and only those are looked at."""
        starts, row = self._starts, 0
        while row < len(starts) and (found := regex.search(self._content, starts[row])):
            first, last = found.span()
            row = bisect_right(starts, first, row) - 1
            ends = self._match_ends(regex, row, last) if self._is_edge(first, starts[row]) else []
            yield from ((row, end) for end in ends)
            long = bisect_right(self._ends, last, row) - row > _MAX_WORDS_WITH_PARTS
            row = bisect_left(starts, last, row) if long else row + 1

    def _match_ends(self, regex: Any, row: int, last: int) -> list[int]:
        """The rows at which matches end, given the offset at which the longest does."""
        start, found = self._starts[row], []
        while (end := bisect_right(self._ends, last, row)) > row:
            if self._is_edge(last, self._ends[end - 1]):
                found.append(end)
                if end - row > _MAX_WORDS_WITH_PARTS:
                    break
            if (end := bisect_left(self._ends, last, row)) == row:
                break
            if not (shorter := regex.match(self._content, start, self._ends[end - 1])):
                break
            last = shorter.end()
        return found

    def _is_edge(self, offset: int, edge: int) -> bool:
        """A tokenizer that cuts at each character does not make two numbers of one."""
        around = self._content[offset - 1 : offset + 1]
        return offset == edge and not (len(around) == 2 and around.isdigit())


class FormIndex:
    """Some distinct predicates of `FORM_KINDS`."""

    def __init__(self, forms: Sequence[Predicate]) -> None:
        self._forms = forms
        self._matcher: Matcher | None = None

    def find(self, words: Words) -> tuple[Ints, Ints]:
        """The spans that have a form, in no order, and the number of each form."""
        hits = list(self._by_tokens(words))
        texts: dict[str, _Text] = {}
        for number, form in enumerate(self._forms):
            if form.kind != TOKEN_PATTERN and len(words):
                if form.kind not in texts:
                    spelled = list(map(plain, words.text)) if form.kind == SHAPE else words.text
                    texts[form.kind] = _Text(words, spelled)
                hits += ((*span, number) for span in texts[form.kind].search(form.regex))
        starts, ends, numbers = np.array(hits, dtype=np.int64).reshape(-1, 3).T
        return pack(starts, ends), numbers

    @cached_property
    def _token_patterns(self) -> dict[int, Any]:
        forms = enumerate(self._forms)
        return {i: json.loads(form.value) for i, form in forms if form.kind == TOKEN_PATTERN}

    def _by_tokens(self, words: Words) -> Iterator[tuple[int, int, int]]:
        for index, doc in enumerate(words.docs if self._token_patterns else ()):
            for key, first, last in self._matcher_for(doc.vocab)(doc, allow_missing=True):
                start, end = words.rows(index, doc[first:last])
                if start < end and words.segment[start] == words.segment[end - 1]:
                    yield start, end, int(doc.vocab.strings[key])

    def _matcher_for(self, vocab: Vocab) -> Matcher:
        if self._matcher is None or self._matcher.vocab is not vocab:  # type: ignore[attr-defined]
            matcher = Matcher(vocab)
            for number, pattern in self._token_patterns.items():
                matcher.add(str(number), [pattern])
            self._matcher = matcher
        return self._matcher


def fits(form: Predicate, text: str) -> bool:
    """Whether a whole text meets a Shape or a Regex."""
    return form.regex.fullmatch((plain(text) if form.kind == SHAPE else text).encode()) is not None
