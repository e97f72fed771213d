"""A batch of Docs as flat columns, with a row for each token that is neither blank nor a mark."""

import struct
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import accumulate, compress, groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDS
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import StringStore
from spacy.tokens import Doc, Span

from . import layout

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

# Curly quotes, and hyphens and dashes of any length, as a keyboard types them.
_TYPOGRAPHY = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2012\u2013\u2212", "''\"\"----", layout.INVISIBLE
)
# One `to_array` reads these from each Doc. The first three make a `WordType`.
_COLUMNS = ("ORTH", "LEMMA", "POS", "IS_SPACE", "SPACY", "SENT_START", "HEAD", "PREFIX")
_COLUMN_IDS = [IDS[name] for name in _COLUMNS]
_TYPE_CODE = struct.Struct("3Q")
_TYPE_DTYPE = np.dtype((np.void, _TYPE_CODE.size))
# By the id of a tag. A word with no tag may be a noun too.
_IS_NOUN = np.isin(np.arange(max(POS_IDS.values()) + 1), [0, POS_IDS["NOUN"], POS_IDS["PROPN"]])
# By the low bits of its first character's hash, whether a token is worth testing for a mark.
_LOW_BITS = 2**16 - 1
_MAY_BE_MARK = np.zeros(_LOW_BITS + 1, dtype=bool)
_MAY_BE_MARK[[StringStore().add(character) & _LOW_BITS for character in layout.MARK_OPENERS]] = True
_WORDS_OF_PROSE = 7
_MAX_KNOWN_TYPES = 2**16
_MAX_KNOWN_CHARACTERS = 64


def joint(left: str, right: str) -> str:
    """Spell a gap in a key. It counts only between two letters or digits."""
    return " " if left[-1:].isalnum() and right[:1].isalnum() else ""


def make_key(text: str, *, cased: bool = False) -> str:
    """Reduce text to the form that rules compare, in which "5 - ht" equals "5-HT"."""
    # Short cuts for most words, and for most terms.
    if text.isascii() and not cased:
        if text.isprintable() and " " not in text:
            return text.lower()
        if text.replace(" ", "").isalnum():
            return " ".join(text.lower().split())
    text = unicodedata.normalize("NFKC", text)
    parts = (text if cased else text.casefold()).translate(_TYPOGRAPHY).split()
    lefts = ["", *parts]
    return "".join(joint(left, part) + part for left, part in zip(lefts, parts, strict=False))


class WordType:
    """What all words with one text, lemma and tag share. `Words` describes the columns.

    shape (int): The sum of 1 for a first capital, 2 for all capitals and 4 for a digit.
    """

    __slots__ = ("lemma", "lower", "pos", "shape", "singular", "text")

    def __init__(self, code: bytes, strings: StringStore) -> None:
        orth, lemma, pos = _TYPE_CODE.unpack(code)
        text: str = strings[orth]
        self.text = text
        has_digit = not text.isalpha() and any(map(str.isdigit, text))
        self.shape = text[0].isupper() + 2 * text.isupper() + 4 * has_digit
        self.pos: str = strings[pos].lower()
        self.lower = make_key(text)
        self.lemma = (lemma not in (0, orth) and make_key(strings[lemma])) or self.lower
        self.singular = self.lemma if _IS_NOUN[pos] else self.lower


# A string has the same hash in every Vocab, so all pipelines can share this.
known_types: dict[bytes, WordType] = {}


class Words:
    """The words of several Docs. A span of words is a start row and an exclusive end row.

    flat_token (Ints): The index of each word among the tokens of all the Docs.
    bounds (list[int]): The first row of each Doc, and then the number of rows.
    stores (list[StringStore]): The strings of each Vocab that a Doc has.
    """

    def __init__(self, docs: Iterable[Doc]) -> None:
        self.docs = list(docs)
        self.stores = list({id(doc.vocab): doc.vocab.strings for doc in self.docs}.values())
        self._first_tokens = self.bounds = [0, *accumulate(map(len, self.docs))]
        self._tokens = self._read(_COLUMN_IDS)
        self._marks = self._find_marks()
        is_word = np.logical_not(self._token_column("IS_SPACE"))
        if self._marks:
            is_word[self._marks] = False
        self.flat_token: Ints = is_word.nonzero()[0]
        self._has_blanks = len(self.flat_token) < len(self._tokens)
        if self._has_blanks:
            self.bounds = self.flat_token.searchsorted(self._first_tokens).tolist()

    def __len__(self) -> int:
        return len(self.flat_token)

    def has(self, annotation: str) -> bool:
        """Whether every Doc with a word has an annotation such as "POS"."""
        extents = zip(self.docs, pairwise(self.bounds), strict=True)
        return all(doc.has_annotation(annotation) for doc, (first, last) in extents if first < last)

    def column(self, attribute: str) -> Ints:
        """The values of a numeric token attribute such as "IS_STOP"."""
        return self._token_column(attribute)[self.flat_token]

    def columns(self, attributes: Sequence[str]) -> Ints:
        """A row for each word with several attributes, for which each Doc is read only once."""
        return self._read(list(attributes)).reshape(-1, len(attributes))[self.flat_token]

    @cached_property
    def doc_starts(self) -> Ints:
        """`bounds` as an array."""
        return np.array(self.bounds, dtype=np.int64)

    @cached_property
    def doc(self) -> Ints:
        """The position of each word's Doc in `docs`."""
        return np.arange(len(self.docs)).repeat(self.doc_starts[1:] - self.doc_starts[:-1])

    @cached_property
    def token(self) -> Ints:
        """The index of each word in its Doc."""
        if len(self.docs) == 1:
            return self.flat_token
        return self.flat_token - np.array(self._first_tokens)[self.doc]

    @cached_property
    def types(self) -> list[WordType]:
        codes = self._tokens[:, :3].view(_TYPE_DTYPE).ravel().take(self.flat_token).tolist()
        known = known_types.get
        return [known(code) or self._new_type(code, row) for row, code in enumerate(codes)]

    @cached_property
    def text(self) -> list[str]:
        return [word.text for word in self.types]

    @cached_property
    def lower(self) -> list[str]:
        return [word.lower for word in self.types]

    @cached_property
    def lemma(self) -> list[str]:
        """The key of each word's lemma, or of its text where it has none."""
        return [word.lemma for word in self.types]

    @cached_property
    def singular(self) -> list[str]:
        """Like `lemma` for nouns alone, so that "salt" finds "salts" but not "salted"."""
        return [word.singular for word in self.types]

    @property
    def singular_ids(self) -> Ints:
        """The id of each lemma that `singular` uses, and 0 for the other words."""
        return self.column("LEMMA") * _IS_NOUN[self.column("POS")]

    @cached_property
    def pos(self) -> list[str]:
        return [word.pos for word in self.types]

    @cached_property
    def dep(self) -> list[str]:
        ids, firsts, numbers = np.unique(self.column("DEP"), return_index=True, return_inverse=True)
        names = self.strings(ids, firsts)
        return [names[number] for number in numbers.tolist()]

    @cached_property
    def head(self) -> Ints:
        """The row of each word's syntactic head, or -1 for a root."""
        offsets = self.column("HEAD")
        rows = np.full(len(self._tokens), -1)
        rows[self.flat_token] = np.arange(len(self))
        return np.where(offsets == 0, -1, rows[self.flat_token + offsets])

    @property
    def gap_after(self) -> Mask:
        """Whether a gap, or the end of its Doc, comes after each word."""
        gaps = self.column("SPACY").astype(bool)
        if len(gaps):
            rows = self._after_blanks
            if self._marks:
                rows = [row for row, between in self._between.items() if layout.is_gap(between)]
            gaps[[row - 1 for row in (*self.bounds, *rows)]] = True
        return gaps

    @property
    def gap_before(self) -> Mask:
        """Whether a gap, or the start of its Doc, comes before each word."""
        gaps = self.gap_after
        return np.concatenate([gaps[-1:], gaps[:-1]])

    @cached_property
    def spaced(self) -> list[bool]:
        """`gap_before` as a list."""
        return self.gap_before.tolist()

    @cached_property
    def opens_segment(self) -> Mask:
        """Whether each word opens a Doc, a paragraph, a cell or a line that is not wrapped prose.

        No name runs from one segment into the next.
        """
        opens = np.zeros(len(self) + 1, dtype=bool)
        opens[self.bounds] = True
        lines = {row for row, between in self._between.items() if layout.ends_line(between)}
        breaks = {row for row, between in self._between.items() if layout.is_break(between)}
        opens[list(breaks)] = True
        cells = breaks.difference(lines, self.bounds)
        if unsure := sorted(row for row in lines if not opens[row]):
            blocks, function_words = opens.nonzero()[0].tolist(), self.column("IS_STOP")
            opens[unsure] = True
            for number, rows in groupby(unsure, partial(bisect_right, blocks)):
                edges = [blocks[number - 1], *rows, blocks[number]]
                if cells.isdisjoint(edges):
                    block = [self._line(*edge, function_words) for edge in pairwise(edges)]
                    opens[list(compress(edges, layout.find_wraps(block)))] = False
        return opens[:-1]

    @cached_property
    def after_bare_break(self) -> Mask:
        """Whether nothing but the layout parts each word from the one before it in its Doc."""
        bare = np.zeros(len(self), dtype=bool)
        for row in self._after_blanks:
            if self.opens_segment[row] and self.doc[row] == self.doc[row - 1]:
                bare[row] = self.text[row - 1] not in layout.PAUSES
        return bare

    @cached_property
    def segment(self) -> Ints:
        """A number that the words of one segment share."""
        return self.opens_segment.cumsum() if self._has_blanks else self.doc

    @cached_property
    def segment_starts(self) -> Ints:
        """The first row of each segment, and then the number of rows."""
        return np.append(self.opens_segment.nonzero()[0], len(self))

    @cached_property
    def sentence(self) -> Ints:
        """A number that the words of one sentence share. An unsplit segment is one sentence."""
        return (self._token_column("SENT_START") == 1).cumsum()[self.flat_token] + self.segment

    @cached_property
    def after_stop(self) -> Mask:
        """Whether each word follows a sign that ends a sentence."""
        return np.array([False, *map(layout.SENTENCE_ENDS.__contains__, self.text)])[:-1]

    @cached_property
    def opens_sentence(self) -> Mask:
        """Whether each word may owe a capital to its place: first in a segment or sentence."""
        opens = self.opens_segment | self.after_stop
        opens[1:] |= self.sentence[1:] > self.sentence[:-1]
        return opens

    def may_join(self, start: int, end: int) -> bool:
        """Whether a known term may span these words, though a line that looks unwrapped ends there.

        The term is evidence too, so it is enough that a sentence has opened, as with "She" or "In".
        """
        for row in (row for row in range(start + 1, end) if self.opens_segment[row]):
            first = max(row - _WORDS_OF_PROSE, self.bounds[self.doc[row]])
            for before in reversed(range(first, row)):
                parted = layout.is_break(self._between.get(before + 1, ""))
                if parted or self.text[before] in layout.PAUSES:
                    return False
                if self.text[before].istitle() and self.span(before, before + 1)[0].is_stop:
                    break
            else:
                return False
        return True

    def strings(self, ids: Ints, rows: Ints) -> list[str]:
        """The strings with some ids, given for each the row of a word whose Vocab has it."""
        values = ids.view(np.uint64).tolist()
        if len(self.stores) == 1:
            return list(map(self.stores[0].__getitem__, values))
        places = zip(values, rows.tolist(), strict=True)
        return [self._store(row)[value] if value else "" for value, row in places]

    def spell(self, forms: Sequence[str], start: int, end: int) -> str:
        """Join one of the string columns over a span, with gaps where the text has them."""
        rest = [" " * self.spaced[row] + forms[row] for row in range(start + 1, end)]
        return forms[start] + "".join(rest)

    def span(self, start: int, end: int, label: str = "") -> Span:
        doc = self.docs[self.doc[start]]
        return Span(doc, self.token[start], self.token[end - 1] + 1, label=label)

    def rows(self, doc_index: int, span: Span) -> tuple[int, int]:
        """The start and end rows of a Span of the Doc at `doc_index`."""
        first, last = self.bounds[doc_index : doc_index + 2]
        start, end = first + np.searchsorted(self.token[first:last], [span.start, span.end])
        return int(start), int(end)

    @cached_property
    def _after_blanks(self) -> list[int]:
        if not self._has_blanks:
            return []
        return ((self.flat_token[1:] - self.flat_token[:-1] > 1).nonzero()[0] + 1).tolist()

    @cached_property
    def _between(self) -> dict[int, str]:
        """The text that lies before each word which follows a blank token or a mark."""
        orths = self._token_column("ORTH").view(np.uint64)
        spaces, between = self._token_column("SPACY"), {}
        for row in self._after_blanks:
            before, token = self.flat_token[row - 1 : row + 1].tolist()
            parts = [" " * spaces[before]]
            for i in range(before + 1, token):
                parts += self._store_of_token(i)[orths.item(i)], " " * spaces[i]
            between[row] = "".join(parts)
        return between

    def _line(self, start: int, end: int, function_words: Ints) -> layout.Line:
        wordy = end - start >= _WORDS_OF_PROSE or (
            end - start > 2 and function_words[start:end].any()
        )
        text = self.spell(self.text, start, end)
        return layout.Line(self._between.get(start, ""), text, self.text[start:end], bool(wordy))

    def _find_marks(self) -> list[int]:
        tokens = _MAY_BE_MARK[self._token_column("PREFIX") & _LOW_BITS].nonzero()[0].tolist()
        orths = self._token_column("ORTH").view(np.uint64)
        return [i for i in tokens if layout.MARK.fullmatch(self._store_of_token(i)[orths.item(i)])]

    def _store_of_token(self, token: int) -> StringStore:
        return self.docs[bisect_right(self._first_tokens, token) - 1].vocab.strings

    def _read(self, attributes: list[Any]) -> Ints:
        """A row for each token, blank or not."""
        tables = [doc.to_array(attributes) for doc in self.docs]
        if not tables:
            return np.empty((0, len(attributes)), dtype=np.int64)
        return (tables[0] if len(tables) == 1 else np.concatenate(tables)).view(np.int64)

    def _token_column(self, attribute: str) -> Ints:
        if attribute in _COLUMNS:
            return self._tokens[:, _COLUMNS.index(attribute)]
        return self._read([attribute]).ravel()

    def _store(self, row: int) -> StringStore:
        return self._store_of_token(self.flat_token.item(row))

    def _new_type(self, code: bytes, row: int) -> WordType:
        word = WordType(code, self._store(row))
        if len(known_types) >= _MAX_KNOWN_TYPES:
            known_types.clear()
        if len(word.text) <= _MAX_KNOWN_CHARACTERS:
            known_types[code] = word
        return word
