"""What a corpus shows of its words before any seed is known."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np
from scipy.sparse import csr_array
from spacy.lang.lex_attrs import word_shape

from ..text.abbreviations import find_abbreviations
from ..text.spans import number_distinct, singles
from ..text.vectors import Table, project, unit
from ..text.words import Floats, Words
from .features.cues import find_cues
from .features.graph import link
from .term_space import TermSpace, find_nearest, smooth
from .terms import Terms, averaging

# Gives a vector for each of some words, out of context.
Probe = Callable[[list[str]], np.ndarray]

_DIMENSIONS = 160
_WHITENING = 0.1
_SAMPLE_WORDS = 12_000
_NEIGHBOURS = 20
_LINKS = 12


class Profile:
    """A type is a word's spelling, in lower case and in the singular.

    types (Ints): The type of each word, numbered from the commonest.
    sample (Ints): Some words, among which the common ones are thinned out.
    views (list[Floats]): For each of two encoders, each word's short vector, of length 1.
    means (list[Floats]): For each type, its mean in each view, and then the probe's answer.
    smoothed (list[Floats]): Those, averaged with the nearest types'.
    links (csr_array): Joins each type with its nearest.
    """

    def __init__(self, words: Words, tables: Sequence[Table], probe: Probe | None) -> None:
        """tables (Sequence[Table]): The words' vectors, from one encoder or two."""
        self.words, self.terms = words, Terms(words)
        spelled = list(self.terms.vocabulary.values())
        self.space = TermSpace(self.terms, tables[0], probe(spelled) if probe else None)
        self.abbreviations = find_abbreviations(words, across_docs=True)
        numbers = number_distinct(words.singular)
        self.types = types = np.argsort(-np.bincount(numbers), kind="stable").argsort()[numbers]
        odds, size = np.bincount(types)[types] ** -0.5, min(len(words), _SAMPLE_WORDS)
        drawn = np.random.default_rng(0).choice(len(words), size, False, odds / odds.sum())
        self.sample = np.sort(drawn)
        views = [unit(project(t, t[self.sample], _WHITENING, _DIMENSIONS)) for t in tables]
        self.views = [views[0], views[-1]]
        rows = np.arange(len(words))
        self.type_of_word = csr_array((np.ones(len(rows), np.float32), (rows, types)))
        by_type = averaging(singles(rows), types, len(words))
        self.means = [*(unit(by_type @ view) for view in self.views), self._probed(by_type)]
        nearest = find_nearest(unit(np.hstack(self.means)), _NEIGHBOURS)
        self.smoothed = [unit(smooth(means, nearest)) for means in self.means]
        self.links = link(nearest[:, :_LINKS])
        self.cues = find_cues(words, types, self.views, self.abbreviations.uses)
        self.cues["probe known"] = np.count_nonzero(self.means[2], axis=1)[types] > 0
        self.spellings = {
            "case shape": number_distinct(map(_shape, words.text)),
            "tag": number_distinct(words.pos),
            "word": types,
            "suffix": number_distinct(text[-3:] for text in words.lower),
        }

    def _probed(self, by_type: csr_array) -> Floats:
        if self.space.probed is None:
            return np.zeros((by_type.shape[0], 1), np.float32)
        return unit(by_type @ self.space.head_of_word @ self.space.probed)


@lru_cache(maxsize=2**16)
def _shape(text: str) -> str:
    """Such as "Xx-d" for "Nokia-3310"."""
    return "".join(sign for sign, _ in groupby(word_shape(text)))
