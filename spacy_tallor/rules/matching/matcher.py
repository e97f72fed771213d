"""Find the spans that meet each of many conditions."""

import re
from array import array
from collections.abc import Sequence
from itertools import chain

import numpy as np

from ...text.spans import opens_run, pack, pairs, ranges, split_at, unpack
from ...text.words import Ints, Words, make_key
from ..conditions import (
    EXACT_STRING,
    FORM_KINDS,
    TERM_KINDS,
    TOKEN_PATTERN,
    TOKEN_STRING,
    And,
    Condition,
    Not,
    Predicate,
    predicates,
)
from .context_index import ContextIndex, Scene
from .cues import find_cues
from .form_index import FormIndex, fits
from .phrase_index import PhraseIndex

# The start, end and key of each place where a TokenString stands, or with a form as its key.
_Spelled = set[tuple[int, int, str | Predicate]]

_STOP_IN_WORD = re.compile(r"[.!?]\w")
_STOP_AND_GAP = re.compile(r"[.!?]\s|\A\w\.\w\.")


class Matcher:
    """Match conditions against every span of up to `max_width` words within a sentence.

    A condition is also tried on whatever its own terms and forms match, however long that is.
    The text leads to conditions through their cues, so one that it does not mention costs little.
    """

    def __init__(self, conditions: Sequence[Condition], max_width: int) -> None:
        term_users: dict[str, list[int]] = {}
        form_users: dict[Predicate, list[int]] = {}
        self._contexts = ContextIndex(max_width)
        self._only_terms = True
        # The keys of terms such as ".NET", whose stop is not one that ends a sentence.
        self._unbroken: set[str] = set()
        # The conditions that must still be tested on a span that meets their cue.
        self._unsettled: dict[int, Condition] = {}
        for position, condition in enumerate(conditions):
            self._add(position, condition, term_users, form_users)
        self._keys: list[str | Predicate] = [*term_users, *form_users]
        self._terms = PhraseIndex(list(term_users))
        self._forms = FormIndex(list(form_users)) if form_users else None
        self._first_form = len(term_users)
        # The conditions of all keys, one key after another.
        users = [*term_users.values(), *form_users.values()]
        self._users = np.fromiter(chain.from_iterable(users), np.int64)
        self._user_counts = np.fromiter(map(len, users), np.int64)
        self._first_users = self._user_counts.cumsum() - self._user_counts

    def __call__(self, words: Words) -> dict[int, Ints]:
        """Map the position of each condition that matches something to its sorted spans."""
        spans, positions = self.find(words)
        order = positions.argsort(kind="stable")
        spans, positions = spans[order], positions[order]
        firsts = opens_run(positions).nonzero()[0]
        return dict(zip(positions[firsts].tolist(), np.split(spans, firsts)[1:], strict=True))

    def find(self, words: Words, *, lemmas: bool = True) -> tuple[Ints, Ints]:
        """The span and the condition's position of each match, sorted in that order.

        lemmas (bool): Let terms and n-grams match by lemmas, if the words have any.
        """
        term_spans, terms = self._find_terms(words, words.singular_ids * lemmas)
        if self._forms:
            form_spans, forms = self._forms.find(words)
            term_spans = np.concatenate([term_spans, form_spans])
            terms = np.concatenate([terms, forms + self._first_form])
        counts = self._user_counts[terms]
        spans = term_spans.repeat(counts)
        positions = self._users[ranges(self._first_users[terms], counts)]
        if not self._only_terms:
            places = zip(pairs(term_spans), terms.tolist(), strict=True) if self._unsettled else ()
            spelled = {(start, end, self._keys[term]) for (start, end), term in places}
            spans, positions = self._with_contexts(words, spans, positions, spelled, lemmas)
        order = np.lexsort((positions, spans))
        spans, positions = spans[order], positions[order]
        distinct = opens_run(spans) | opens_run(positions)
        return spans[distinct], positions[distinct]

    def _find_terms(self, words: Words, singulars: Ints) -> tuple[Ints, Ints]:
        """The matches of terms that cross no break in the layout and no end of a sentence."""
        spans, terms = self._terms.find(words, singulars)
        starts, ends = unpack(spans)
        kept = words.flat_token[ends - 1] - words.flat_token[starts] == ends - 1 - starts
        for i in (~kept).nonzero()[0].tolist():
            kept[i] = words.may_join(starts[i], ends[i])
        for i in (ends - starts > 1).nonzero()[0] if self._unbroken else ():
            if self._keys[terms[i]] in self._unbroken:
                rows = range(starts[i] + 1, ends[i])
                spaced = words.spaced
                kept[i] &= not any(words.after_stop[r] and spaced[r] > spaced[r - 1] for r in rows)
        return spans[kept], terms[kept]

    def _add(
        self,
        position: int,
        condition: Condition,
        term_users: dict[str, list[int]],
        form_users: dict[Predicate, list[int]],
    ) -> None:
        cues, exact = find_cues(condition)
        if not exact:
            self._only_terms = False
            self._unsettled[position] = condition
            for predicate in predicates(condition):
                if predicate.kind in TERM_KINDS or predicate.kind in FORM_KINDS:
                    cues += find_cues(predicate)[0]
                else:
                    self._contexts.watch(predicate)
        for cue in cues:
            if cue and cue[0].kind == TOKEN_STRING:
                users = term_users.setdefault(cue[0].key, [])
                if _STOP_IN_WORD.search(cue[0].value) and not _STOP_AND_GAP.search(cue[0].value):
                    self._unbroken.add(cue[0].key)
            elif cue and cue[0].kind in FORM_KINDS:
                users = form_users.setdefault(cue[0], [])
            else:
                self._only_terms = False
                users = self._contexts.users(cue)
            users.append(position)

    def _with_contexts(
        self, words: Words, spans: Ints, positions: Ints, spelled: _Spelled, lemmas: bool
    ) -> tuple[Ints, Ints]:
        """Add the other matches to those of terms, and test the conditions that need it."""
        unsettled = self._unsettled
        found = array("q")
        order = spans.argsort()
        spans, positions = spans[order], positions[order]
        parts = split_at(spans, words.bounds)
        for scene, part in zip(self._contexts.scenes(words, lemmas), parts, strict=True):
            hits = self._contexts.find(scene)
            terms = zip(pairs(spans[part]), positions[part].tolist(), strict=True)
            hits += [(start, end, [position]) for (start, end), position in terms]
            for start, end, users in hits:
                for i in users:
                    if i not in unsettled or self._holds(unsettled[i], scene, spelled, start, end):
                        found.extend((start, end, i))
        starts, ends, positions = np.frombuffer(found, dtype=np.int64).reshape(-1, 3).T
        return pack(starts, ends), positions

    def _holds(
        self, condition: Condition, scene: Scene, spelled: _Spelled, start: int, end: int
    ) -> bool:
        if isinstance(condition, Predicate):
            if condition.kind == TOKEN_STRING:
                return (start, end, condition.key) in spelled
            if condition.kind == EXACT_STRING:
                written = scene.words.spell(scene.words.text, start, end)
                met = (start, end, make_key(condition.value)) in spelled
                return met and make_key(written, cased=True) == condition.key
            if condition.kind in FORM_KINDS:
                if (met := (start, end, condition) in spelled) or condition.kind == TOKEN_PATTERN:
                    return met
                return fits(condition, scene.words.spell(scene.words.text, start, end))
            return self._contexts.holds(condition, scene, start, end)
        results = (self._holds(o, scene, spelled, start, end) for o in condition.operands)
        if isinstance(condition, Not):
            return not next(results)
        return all(results) if isinstance(condition, And) else any(results)
