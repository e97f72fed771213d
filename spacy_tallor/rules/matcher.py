"""Find the spans that meet each of many conditions."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ..spans import pack
from ..words import Ints, Words
from .conditions import TOKEN_STRING, And, Condition, Not, Predicate, predicates
from .context_index import ContextIndex, Hit, Scene
from .cues import find_cues
from .phrase_index import PhraseIndex


class Matcher:
    """Match conditions against every span of up to `max_width` words within a sentence.

    A condition is also tried on whatever its own TokenStrings match, however long that is. The
    text leads to conditions through their cues, so one that it does not mention costs nothing.
    """

    def __init__(self, conditions: Sequence[Condition], max_width: int) -> None:
        self._term_users: dict[str, list[int]] = {}
        self._contexts = ContextIndex(max_width)
        self._only_terms = True
        # The conditions that must still be tested on a span that meets their cue.
        self._unsettled: dict[int, Condition] = {}
        for position, condition in enumerate(conditions):
            self._add(position, condition)
        self._terms = PhraseIndex(self._term_users)

    def __call__(self, words: Words) -> dict[int, Ints]:
        """Map the position of each condition that matches something to its sorted spans."""
        found: dict[int, array[int]] = defaultdict(lambda: array("q"))
        for hits in self.by_doc(words):
            spans = pack([hit[0] for hit in hits], [hit[1] for hit in hits])
            for span, (_, _, positions) in zip(spans.tolist(), hits, strict=True):
                for position in positions:
                    found[position].append(span)
        return {position: np.array(found[position], dtype=np.int64) for position in sorted(found)}

    def by_doc(self, words: Words) -> Iterator[list[Hit]]:
        """For each Doc, its matched spans in reading order, each once with all its conditions."""
        terms = self._terms.find(words, words.singular_ids)
        return map(_merged, terms) if self._only_terms else self._with_contexts(words, terms)

    def _with_contexts(self, words: Words, by_doc: Iterator[list[Hit]]) -> Iterator[list[Hit]]:
        for scene, terms in zip(self._contexts.scenes(words), by_doc, strict=True):
            hits = _merged(sorted(terms + self._contexts.find(scene)))
            yield self._settled(hits, terms, scene) if self._unsettled else hits

    def _add(self, position: int, condition: Condition) -> None:
        cues, exact = find_cues(condition)
        if not exact:
            self._only_terms = False
            self._unsettled[position] = condition
            for predicate in predicates(condition):
                if predicate.kind == TOKEN_STRING:
                    cues.append((predicate,))
                else:
                    self._contexts.watch(predicate)
        for cue in cues:
            if cue and cue[0].kind == TOKEN_STRING:
                users = self._term_users.setdefault(cue[0].key, [])
            else:
                self._only_terms = False
                users = self._contexts.users(cue)
            if not users or users[-1] != position:
                users.append(position)

    def _settled(self, hits: list[Hit], terms: list[Hit], scene: Scene) -> list[Hit]:
        """Drop the conditions that a cue led to but that do not hold."""
        # Each term has a list of its own, which therefore stands for it.
        term_places = {(start, end, id(users)) for start, end, users in terms}

        def holds(condition: Condition, start: int, end: int) -> bool:
            if isinstance(condition, Predicate):
                if condition.kind == TOKEN_STRING:
                    return (start, end, id(self._term_users[condition.key])) in term_places
                return self._contexts.holds(condition, scene, start, end)
            if isinstance(condition, Not):
                return not holds(condition.operand, start, end)
            combine = all if isinstance(condition, And) else any
            return combine(holds(operand, start, end) for operand in condition.operands)

        unsettled = self._unsettled
        return [
            (start, end, kept)
            for start, end, users in hits
            if (kept := [i for i in users if i not in unsettled or holds(unsettled[i], start, end)])
        ]


def _merged(hits: list[Hit]) -> list[Hit]:
    """Join sorted hits on the same span."""
    merged: list[Hit] = []
    last_start = last_end = -1
    for hit in hits:
        start, end, users = hit
        if end == last_end and start == last_start:
            merged[-1] = start, end, list({*merged[-1][2], *users})
        else:
            merged.append(hit)
            last_start, last_end = start, end
    return merged
