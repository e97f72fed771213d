"""Find the spans that meet cues of tags and context: every predicate but terms and forms."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from ...text.spans import pairs, split_at
from ...text.words import Ints, Words
from ..conditions import (
    DEPENDENCY_REL,
    GOVERNOR_SEPARATOR,
    POS_TAG,
    POST_NGRAM,
    PRE_NGRAM,
    Predicate,
)
from .cues import Cue
from .phrase_index import PhraseIndex


@dataclass(eq=False, slots=True)
class _Context:
    """A predicate that fixes one end of a span, with the conditions whose cue starts with it.

    alone (list): Those whose cue has nothing more.
    with_tags, with_end (dict): The others, by the span's tags or by a context of its end.
    widths (list): The widths that their spans can have, from the least.
    """

    alone: list[int] = field(default_factory=list)
    with_tags: dict[tuple[str, ...], list[int]] = field(default_factory=dict)
    with_end: dict["_Context", list[int]] = field(default_factory=dict)
    widths: Sequence[int] = ()


@dataclass(slots=True)
class Scene:
    """One Doc, with the contexts that hold of the spans that start, and that end, at each row."""

    words: Words
    rows: range
    tags: tuple[str, ...]
    sentence: list[int]
    starts: dict[int, list[_Context]]
    ends: dict[int, list[_Context]]


class ContextIndex:
    """The conditions that each cue leads to. Add all cues before the first search."""

    def __init__(self, max_width: int) -> None:
        self._all_widths = range(1, max_width + 1)
        self._anywhere = _Context()
        self._contexts: dict[str, dict[str, _Context]] = {
            kind: defaultdict(_Context) for kind in (PRE_NGRAM, POST_NGRAM, DEPENDENCY_REL)
        }

    def users(self, cue: Cue) -> list[int]:
        """The list of the conditions with a cue, for the caller to add to."""
        context = self.watch(cue[0]) if cue else self._anywhere
        if cue and cue[-1].kind == POS_TAG:
            tags = tuple(cue[-1].key.split())
            if len(tags) in self._all_widths and len(tags) not in context.widths:
                context.widths = sorted([*context.widths, len(tags)])
            return context.with_tags.setdefault(tags, [])
        context.widths = self._all_widths
        if len(cue) == 2:
            return context.with_end.setdefault(self.watch(cue[1]), [])
        return context.alone

    def watch(self, predicate: Predicate) -> _Context:
        """Look for a predicate in each Doc, so that `holds` can test it."""
        if predicate.kind == POS_TAG:
            return self._anywhere
        return self._contexts[predicate.kind][predicate.key]

    def scenes(self, words: Words, lemmas: bool) -> Iterator[Scene]:
        index, contexts = self._ngrams
        spans, keys = index.find(words, words.column("LEMMA") * lemmas)
        order = spans.argsort()
        spans, keys = spans[order], keys[order]
        tags, sentence = tuple(words.pos), words.sentence.tolist()
        governed = self._contexts[DEPENDENCY_REL]
        heads = words.head.tolist() if governed else []
        for (first, last), part in zip(
            pairwise(words.bounds), split_at(spans, words.bounds), strict=True
        ):
            scene = Scene(words, range(first, last), tags, sentence, {}, {})
            for (start, end), key in zip(pairs(spans[part]), keys[part].tolist(), strict=True):
                before, after = contexts[key]
                if before and end < last:
                    scene.starts.setdefault(end, []).append(before)
                if after and start > first:
                    scene.ends.setdefault(start, []).append(after)
            if governed:
                self._add_governors(scene, words, heads)
            yield scene

    def find(self, scene: Scene) -> list[tuple[int, int, list[int]]]:
        """The start, end and `users` of each cue that holds of a span in one sentence."""
        tags, sentence, ends = scene.tags, scene.sentence, scene.ends
        first, last = scene.rows.start, scene.rows.stop
        hits = []
        places = [(row, 1, context) for row, some in scene.starts.items() for context in some]
        places += [(row, -1, context) for row, some in ends.items() for context in some]
        if self._anywhere.widths:
            places += [(row, 1, self._anywhere) for row in scene.rows]
        for row, direction, context in places:
            with_tags, with_end = context.with_tags, context.with_end
            for width in context.widths:
                start = row if direction > 0 else row - width
                end = start + width
                if start < first or end > last or sentence[start] != sentence[end - 1]:
                    break
                if context.alone:
                    hits.append((start, end, context.alone))
                if with_tags and (users := with_tags.get(tags[start:end])):
                    hits.append((start, end, users))
                if with_end and end in ends:
                    for other in ends[end]:
                        if other in with_end:
                            hits.append((start, end, with_end[other]))
        return hits

    def holds(self, predicate: Predicate, scene: Scene, start: int, end: int) -> bool:
        if predicate.kind == POS_TAG:
            return scene.tags[start:end] == tuple(predicate.key.split())
        met = scene.starts.get(start) if predicate.kind == PRE_NGRAM else scene.ends.get(end)
        return met is not None and self._contexts[predicate.kind][predicate.key] in met

    @cached_property
    def _ngrams(self) -> tuple[PhraseIndex, list[tuple[_Context | None, _Context | None]]]:
        befores, afters = self._contexts[PRE_NGRAM], self._contexts[POST_NGRAM]
        keys = list(befores | afters)
        return PhraseIndex(keys), [(befores.get(key), afters.get(key)) for key in keys]

    def _add_governors(self, scene: Scene, words: Words, heads: list[int]) -> None:
        contexts, lemma, lower = self._contexts[DEPENDENCY_REL], words.lemma, words.lower
        by_governor: dict[int, list[_Context]] = {-1: []}
        for row in scene.rows:
            if (met := by_governor.get(heads[row])) is None:
                chains = {*governor_chains(heads, lemma, row), *governor_chains(heads, lower, row)}
                met = by_governor[heads[row]] = [contexts[c] for c in chains if c in contexts]
            if met:
                scene.ends.setdefault(row + 1, []).extend(met)


def governor_chains(heads: Ints | list[int], forms: list[str], row: int) -> tuple[str, ...]:
    """The DependencyRel values of a word: its governor, and then the one above with it."""
    if (governor := heads[row]) < 0:
        return ()
    if (above := heads[governor]) < 0:
        return (forms[governor],)
    return forms[governor], forms[above] + GOVERNOR_SEPARATOR + forms[governor]
