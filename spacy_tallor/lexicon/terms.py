"""The noun phrases of a corpus and their parts, grouped by spelling."""

from collections import Counter
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ..text.spans import (
    covered,
    enumerate_spans,
    locate,
    members,
    number_distinct,
    pairs,
    singles,
    unpack,
    widths,
)
from ..text.words import Floats, Ints, Mask, Words

_MAX_WIDTH = 6
_NOUNS = ("noun", "propn", "")
_NOMINALS = (*_NOUNS, "adj", "num", "x", "intj")


class Terms:
    """A term is a way to spell a run of content words, and its mentions are those runs.

    Tags refine the runs but are not needed, so a language with no parser has terms too.

    spans (Ints): The sorted mentions of all the terms.
    ids (Ints): The term of each mention.
    counts (Ints): The number of mentions of each term.
    content (Mask): The nouns, names and adjectives.
    glue (Mask): The signs that join two content words, such as a hyphen.
    nominal (Mask): The words in noun phrases.
    """

    def __init__(self, words: Words) -> None:
        self.words = words
        self.content, self.glue = _content_words(words), _glue(words)
        self.spans = self._runs()
        self.ids = number_distinct(tuple(words.singular[a:b]) for a, b in pairs(self.spans))
        self.counts = np.bincount(self.ids)
        self.nominal = covered(self.spans, len(words))

    def __len__(self) -> int:
        return len(self.counts)

    def id_of(self, spans: Ints) -> Ints:
        """The term that each span is a mention of, or -1."""
        return np.append(self.ids, -1)[locate(self.spans, spans)]

    @cached_property
    def of_word(self) -> Ints:
        return self.id_of(singles(np.arange(len(self.words))))

    @cached_property
    def vocabulary(self) -> dict[int, str]:
        """The commonest spelling of each term that is one content word, commonest first."""
        rows = np.flatnonzero(self.content)
        forms = zip(self.of_word[rows].tolist(), (self.words.text[i] for i in rows), strict=True)
        spellings: dict[int, str] = {}
        for (term, text), _ in Counter(forms).most_common():
            spellings.setdefault(term, text)
        return spellings

    @cached_property
    def phrase_edges(self) -> tuple[Mask, Mask]:
        """Whether each mention opens its noun phrase, and whether it closes it."""
        starts, ends = unpack(self.spans)
        inside = np.append(self.content | self.glue, False)
        return ~inside[starts - 1], ~inside[ends]

    def total(self, values: Mask | Floats) -> np.ndarray:
        """Sum a value of each mention for each term."""
        return np.bincount(self.ids, values, len(self))

    @cached_property
    def noun_rate(self) -> np.ndarray:
        """The share of each term's mentions whose last word is a noun."""
        return self.total(np.isin(self.words.pos, _NOUNS)[unpack(self.spans)[1] - 1]) / self.counts

    def _runs(self) -> Ints:
        words = self.words
        # The "5" of "5-HT" may open a term.
        numeric = np.array([text[0].isdigit() for text in words.text])
        opens = self.content | numeric & np.append(self.glue[1:], False)
        inside = opens | self.glue
        runs = np.cumsum(~inside | ~np.roll(inside, 1) | words.opens_segment)
        spans = enumerate_spans(runs, _MAX_WIDTH)
        starts, ends = unpack(spans)
        return spans[opens[starts] & self.content[ends - 1]]


def averaging(spans: Ints, groups: Ints, n_words: int) -> csr_array:
    """Groups by words: multiplying by it averages word vectors over the spans of each group."""
    sizes, counts = widths(spans), np.bincount(groups)
    weights = np.repeat(1 / (sizes * counts[groups]), sizes).astype(np.float32)
    places = np.repeat(groups, sizes), members(spans)
    return csr_array((weights, places), shape=(len(counts), n_words))


def _content_words(words: Words) -> Mask:
    _, types = np.unique(words.column("LOWER"), return_inverse=True)
    # A tagger errs on technical words, so a word's other uses count as well as its own tag.
    usually_nominal = np.bincount(types, np.isin(words.pos, _NOMINALS)) >= np.bincount(types) / 2
    nominal = usually_nominal[types] | np.isin(words.pos, _NOUNS)
    lettered = {text: any(map(str.isalpha, text)) for text in set(words.text)}
    acronym = (words.column("IS_UPPER") == 1) & (words.column("LENGTH") > 1)
    titled = (words.column("IS_TITLE") == 1) & ~words.opens_sentence
    meaningful = (words.column("IS_STOP") == 0) | acronym | titled
    content = np.array([lettered[text] for text in words.text]) & meaningful & nominal
    # A corpus may be all numbers or codes.
    return content if content.any() else ~content


def _glue(words: Words) -> Mask:
    return np.array(
        [
            text == "&" or (text in ("-", "'s") and not spaced)
            for text, spaced in zip(words.lower, words.spaced, strict=True)
        ]
    )
