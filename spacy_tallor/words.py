"""A batch of Docs as flat columns, with one row for each token that is not blank."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

SENTENCE_ENDS = frozenset(".!?。")
# Curly quotes, and hyphens and dashes of any length, as a keyboard types them.
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2012\u2013\u2212", "''\"\"----")


def joint(left: str, right: str) -> str:
    """Spell a gap in a key. It counts only between two letters or digits."""
    return " " if left[-1:].isalnum() and right[:1].isalnum() else ""


def make_key(text: str) -> str:
    """Reduce text to the form that rules compare, in which "5 - ht" equals "5-HT"."""
    parts = unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY).split()
    lefts = ["", *parts]
    return "".join(joint(left, part) + part for left, part in zip(lefts, parts, strict=False))


class Words:
    """The words of several Docs. A span of words is a start row and an exclusive end row.

    doc (Ints): The position of each word's Doc in `docs`.
    token (Ints): The index of each word in its Doc.
    flat_token (Ints): The index of each word among the tokens of all the Docs.
    doc_starts (Ints): The first row of each Doc, and then the number of rows.
    vectors (ndarray | None): A vector for each word, which a tagger then does not compute.
    """

    def __init__(self, docs: Iterable[Doc]) -> None:
        self.docs = list(docs)
        self.vectors: Any = None
        self._doc_lengths = np.array([len(doc) for doc in self.docs], dtype=np.int64)
        self.flat_token = np.flatnonzero(self._token_column("IS_SPACE") == 0)
        first_tokens = np.concatenate([[0], np.cumsum(self._doc_lengths)])
        self.doc: Ints = np.searchsorted(first_tokens, self.flat_token, side="right") - 1
        self.token: Ints = self.flat_token - first_tokens[self.doc]
        self.doc_starts: Ints = np.searchsorted(self.flat_token, first_tokens)

    def __len__(self) -> int:
        return len(self.flat_token)

    def has(self, annotation: str) -> bool:
        """Whether every Doc with a word has an annotation such as "POS"."""
        return all(self.docs[i].has_annotation(annotation) for i in np.unique(self.doc))

    def column(self, attribute: str) -> Ints:
        """The values of a numeric token attribute such as "IS_STOP"."""
        return self._token_column(attribute)[self.flat_token]

    @cached_property
    def text(self) -> list[str]:
        return self._strings("ORTH", str)

    @cached_property
    def lower(self) -> list[str]:
        return self._strings("ORTH", make_key)

    @cached_property
    def lemma(self) -> list[str]:
        """The key of each word's lemma, or of its text where it has none."""
        lemmas = self._strings("LEMMA", make_key)
        return [lemma or lower for lemma, lower in zip(lemmas, self.lower, strict=True)]

    @cached_property
    def singular(self) -> list[str]:
        """Like `lemma` for nouns alone, so that "salt" finds "salts" but not "salted"."""
        return [
            lemma if pos in ("noun", "propn", "") else lower
            for lemma, lower, pos in zip(self.lemma, self.lower, self.pos, strict=True)
        ]

    @cached_property
    def pos(self) -> list[str]:
        return self._strings("POS", str.lower)

    @cached_property
    def dep(self) -> list[str]:
        return self._strings("DEP", str)

    @cached_property
    def head(self) -> Ints:
        """The row of each word's syntactic head, or -1 for a root."""
        offsets = self.column("HEAD")
        rows = np.full(self._doc_lengths.sum(), -1)
        rows[self.flat_token] = np.arange(len(self))
        return np.where(offsets == 0, -1, rows[self.flat_token + offsets])

    @cached_property
    def spaced(self) -> list[bool]:
        """Whether a gap comes before each word."""
        gaps = np.ones(len(self), dtype=bool)
        gaps[1:] = (self.column("SPACY")[:-1] == 1) | (np.diff(self.flat_token) > 1)
        return (gaps | (np.diff(self.doc, prepend=-1) > 0)).tolist()

    @cached_property
    def opens_line(self) -> Mask:
        """Whether each word is the first of its line or Doc."""
        opens = np.diff(self.doc, prepend=-1) > 0
        for row in np.flatnonzero(np.diff(self.flat_token) > 1) + 1:
            gap = self.docs[self.doc[row]][self.token[row - 1] + 1 : self.token[row]]
            opens[row] |= "\n" in gap.text
        return opens

    @cached_property
    def sentence(self) -> Ints:
        """A number that the words of one sentence share. An unsplit Doc is one sentence."""
        return np.cumsum(self._token_column("SENT_START") == 1)[self.flat_token] + self.doc

    @cached_property
    def after_stop(self) -> Mask:
        """Whether each word follows a sign that ends a sentence."""
        return np.array([False] + [text in SENTENCE_ENDS for text in self.text])[:-1]

    @cached_property
    def opens_sentence(self) -> Mask:
        """Whether each word may owe a capital to its place: first in a line or sentence."""
        return self.opens_line | self.after_stop | (np.diff(self.sentence, prepend=-1) > 0)

    def spell(self, forms: Sequence[str], start: int, end: int) -> str:
        """Join one of the string columns over a span, with gaps where the text has them."""
        rest = (" " * self.spaced[row] + forms[row] for row in range(start + 1, end))
        return forms[start] + "".join(rest)

    def span(self, start: int, end: int, label: str = "") -> Span:
        doc = self.docs[self.doc[start]]
        return Span(doc, self.token[start], self.token[end - 1] + 1, label=label)

    def rows(self, doc_index: int, span: Span) -> tuple[int, int]:
        """The start and end rows of a Span of the Doc at `doc_index`."""
        first, last = self.doc_starts[doc_index : doc_index + 2]
        start, end = first + np.searchsorted(self.token[first:last], [span.start, span.end])
        return int(start), int(end)

    def _token_column(self, attribute: str) -> Ints:
        columns = [doc.to_array([attribute]).ravel().view(np.int64) for doc in self.docs]
        return np.concatenate([np.empty(0, dtype=np.int64), *columns])

    def _strings(self, attribute: str, convert: Callable[[str], str]) -> list[str]:
        hashes = self.column(attribute).view(np.uint64)
        distinct, firsts, inverse = np.unique(hashes, return_index=True, return_inverse=True)
        strings = [
            convert(self.docs[doc].vocab.strings[value])
            for value, doc in zip(distinct.tolist(), self.doc[firsts].tolist(), strict=True)
        ]
        return [strings[i] for i in inverse.tolist()]
