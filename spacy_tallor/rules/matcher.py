"""Find the spans that meet each of many conditions."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from ..spans import LabelledSpans, enumerate_spans, locate, pack, unpack, widths, within_groups
from ..words import Ints, Mask, Words, joint
from .conditions import (
    DEPENDENCY_REL,
    GOVERNOR_SEPARATOR,
    POS_TAG,
    POST_NGRAM,
    PRE_NGRAM,
    TOKEN_STRING,
    And,
    Condition,
    Not,
    Or,
    Predicate,
    predicates,
)

_Texts = tuple[str, ...]

_NOTHING = np.empty(0, dtype=np.int64)
# An empty tag would be the start of every key.
_NO_TAG = "?"


@dataclass(frozen=True)
class Matches:
    """The relation between conditions and spans.

    spans (Ints): The sorted codes of the spans that some condition matches.
    fired (csr_array): Conditions by spans, with a 1 for each match.
    """

    spans: Ints
    fired: csr_array

    @classmethod
    def from_rows(cls, rows: Sequence[Ints]) -> "Matches":
        """Gather the sorted spans that each condition matches."""
        spans, columns = np.unique(np.concatenate([_NOTHING, *rows]), return_inverse=True)
        offsets = np.cumsum([0, *map(len, rows)])
        ones = np.ones(len(columns), dtype=np.int32)
        return cls(spans, csr_array((ones, columns, offsets), shape=(len(rows), len(spans))))

    def vote(self, rule_labels: Ints, n_labels: int) -> LabelledSpans:
        """Give each span the label with most rules, the first on a tie, and their share."""
        votes = self.fired.T @ np.eye(n_labels, dtype=np.float32)[rule_labels]
        shares = (votes.max(axis=1) / votes.sum(axis=1)).astype(np.float32)
        return LabelledSpans(self.spans, votes.argmax(axis=1), shares)


class _Keys(dict[str, int]):
    """The position of each key among some predicates, which are sorted by key."""

    def __init__(self, group: Sequence[Predicate]) -> None:
        super().__init__((predicate.key, i) for i, predicate in enumerate(group))
        self._sorted = list(self)

    def has_prefix(self, text: str) -> bool:
        position = bisect_left(self._sorted, text)
        return position < len(self) and self._sorted[position].startswith(text)


class Matcher:
    """Match conditions against every span of up to `max_width` words within a sentence.

    A condition is also tried on whatever its own TokenStrings match, however long that is.
    """

    def __init__(self, conditions: Sequence[Condition], max_width: int) -> None:
        self._conditions = conditions
        self._max_width = max_width
        self._users: dict[Predicate, list[int]] = defaultdict(list)
        for position, condition in enumerate(conditions):
            for predicate in predicates(condition):
                self._users[predicate].append(position)
        self._unanchored = {i for i, c in enumerate(conditions) if _holds_without_hits(c)}
        self._by_kind: dict[str, list[Predicate]] = defaultdict(list)
        for predicate in sorted(self._users, key=lambda predicate: predicate.key):
            self._by_kind[predicate.kind].append(predicate)
        self._keys = {kind: _Keys(group) for kind, group in self._by_kind.items()}

    def __call__(self, words: Words) -> dict[int, Ints]:
        """Map the position of each condition that matches something to its sorted spans."""
        hits = self._find_predicates(words)
        evaluation = _Evaluation(words, hits, self._max_width)
        possible = self._unanchored.union(*(self._users[predicate] for predicate in hits))
        found = {i: evaluation.matches(self._conditions[i]) for i in sorted(possible)}
        return {position: spans for position, spans in found.items() if len(spans)}

    def _find_predicates(self, words: Words) -> dict[Predicate, Ints]:
        """Where each predicate holds, as the sorted values that `_anchors` takes from spans."""
        hits = {}
        for kind, keys in self._keys.items():
            places = defaultdict(set)
            for position, start, end in _occurrences(kind, keys, words):
                places[position].add((start, end))
            for position, found in places.items():
                starts, ends = np.array(list(found)).T
                anchors = {PRE_NGRAM: ends, POST_NGRAM: starts, DEPENDENCY_REL: ends}
                values = anchors[kind] if kind in anchors else pack(starts, ends)
                hits[self._by_kind[kind][position]] = np.unique(values)
        return hits


def _anchors(kind: str, spans: Ints) -> Ints:
    """The part of each span that a kind of predicate depends on: its start, its end or both."""
    if kind in (TOKEN_STRING, POS_TAG):
        return spans
    starts, ends = unpack(spans)
    return starts if kind == PRE_NGRAM else ends


class _Evaluation:
    def __init__(self, words: Words, hits: dict[Predicate, Ints], max_width: int) -> None:
        self._words = words
        self._hits = hits
        self._max_width = max_width
        self._met: dict[Predicate, Ints] = {}

    def matches(self, condition: Condition) -> Ints:
        if isinstance(condition, Predicate):
            return self._candidates(condition)
        spans = self._candidates(condition)
        for predicate in predicates(condition):
            if predicate.kind == TOKEN_STRING:
                spans = np.union1d(spans, self._candidates(predicate))
        return spans[self._holds(condition, spans)]

    def _holds(self, condition: Condition, spans: Ints) -> Mask:
        if isinstance(condition, Predicate):
            hits = self._hits.get(condition, _NOTHING)
            return locate(hits, _anchors(condition.kind, spans)) >= 0
        if isinstance(condition, Not):
            return ~self._holds(condition.operand, spans)
        combine = np.logical_and if isinstance(condition, And) else np.logical_or
        return combine.reduce([self._holds(operand, spans) for operand in condition.operands])

    def _candidates(self, condition: Condition) -> Ints:
        """Sorted spans, as few as is cheap, among which are all those that meet the condition."""
        if isinstance(condition, Predicate):
            if condition not in self._met:
                self._met[condition] = self._spans_meeting(condition)
            return self._met[condition]
        if isinstance(condition, Or):
            return np.unique(np.concatenate([self._candidates(o) for o in condition.operands]))
        if isinstance(condition, And):
            positive = [operand for operand in condition.operands if not isinstance(operand, Not)]
            if positive:
                return min(map(self._candidates, positive), key=len)
        return enumerate_spans(self._words.sentence, self._max_width)

    def _spans_meeting(self, predicate: Predicate) -> Ints:
        hits = self._hits.get(predicate, _NOTHING)
        if predicate.kind == TOKEN_STRING or not len(hits):
            return hits
        if predicate.kind == POS_TAG:
            starts, ends = unpack(hits[widths(hits) <= self._max_width])
        else:
            anchors = np.repeat(hits, self._max_width)
            sizes = np.tile(np.arange(self._max_width) + 1, len(hits))
            starts = anchors if predicate.kind == PRE_NGRAM else anchors - sizes
            ends = starts + sizes
        return np.sort(within_groups(self._words.sentence, starts, ends))


def _holds_without_hits(condition: Condition) -> bool:
    if isinstance(condition, Predicate):
        return False
    if isinstance(condition, Not):
        return not _holds_without_hits(condition.operand)
    combine = all if isinstance(condition, And) else any
    return combine(map(_holds_without_hits, condition.operands))


def _occurrences(kind: str, keys: _Keys, words: Words) -> Iterator[tuple[int, int, int]]:
    """Yield the position of a key with the start and end of a place where it stands."""
    if kind == POS_TAG:
        tags = [tag or _NO_TAG for tag in words.pos]
        yield from _scan(keys, tags, tags, [True] * len(words), words)
    elif kind == DEPENDENCY_REL:
        for forms in [words.lemma] if words.lemma == words.lower else [words.lemma, words.lower]:
            yield from _scan_governors(keys, forms, words)
    else:
        lemmas = words.singular if kind == TOKEN_STRING else words.lemma
        for position, start, end in _scan(keys, words.lower, lemmas, words.spaced, words):
            neighbour = {PRE_NGRAM: end, POST_NGRAM: start - 1}.get(kind, start)
            if 0 <= neighbour < len(words) and words.doc[neighbour] == words.doc[start]:
                yield position, start, end


def _scan(
    keys: _Keys, forms: list[str], others: list[str], spaced: list[bool], words: Words
) -> Iterator[tuple[int, int, int]]:
    """Grow a string from each word while some key starts with it, wherever tokens are cut.

    Each word may take either of its two forms, so that "arms dealer" finds "arms dealers".
    """

    @cache
    def advance(texts: _Texts, form: str, other: str, gap: bool) -> tuple[_Texts, list[int]]:
        grown = {text + joint(text, f) * gap + f for text in texts for f in (form, other)}
        alive = tuple(text for text in grown if keys.has_prefix(text))
        return alive, [keys[text] for text in alive if text in keys]

    doc_ends = words.doc_starts[words.doc + 1].tolist()
    for start, doc_end in enumerate(doc_ends):
        texts: _Texts = ("",)
        row = start
        while texts and row < doc_end:
            texts, complete = advance(texts, forms[row], others[row], spaced[row])
            row += 1
            for position in complete:
                yield position, start, row


def _scan_governors(keys: _Keys, forms: list[str], words: Words) -> Iterator[tuple[int, int, int]]:
    for row in range(len(words)):
        for chain in governor_chains(words, forms, row):
            if chain in keys:
                yield keys[chain], row, row + 1


def governor_chains(words: Words, forms: list[str], row: int) -> Iterator[str]:
    """The DependencyRel values of a word: its governor, and then the one above with it."""
    if (governor := words.head[row]) >= 0:
        yield forms[governor]
        if (above := words.head[governor]) >= 0:
            yield forms[above] + GOVERNOR_SEPARATOR + forms[governor]
