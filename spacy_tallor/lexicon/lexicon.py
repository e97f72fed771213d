"""What the corpus as a whole says about its terms, before any tagger is trained."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..runtime.encoding import Probe
from ..settings import Settings
from ..text.abbreviations import find_abbreviations
from ..text.spans import LabelledSpans, count_in, covered, unpack, widths
from ..text.vectors import Table
from ..text.words import Mask, Words
from .capitals import Capitals
from .corrections import Answer, correct
from .likeness import Likeness, SeedTerms, judge_heads
from .name_graph import judge_names
from .name_habits import generality, read_initials
from .phrases import Phrases
from .term_space import TermSpace
from .terms import Terms

# How far below the threshold a word may be and still be looked at again in the graph of names.
_REACH = 0.4
_TYPICAL_SHARE = 0.3


class Lexicon:
    """The corpus's terms, and which of them are like the seeds.

    terms (Terms): The noun phrases and their parts.
    judged (LabelledSpans): The phrases that were judged, with their margins as scores.
    names (LabelledSpans): Those that are like the seeds.
    doubtful (Mask): The words that may be in a name, and so must not be taught as negatives.
    """

    def __init__(
        self,
        words: Words,
        vectors: Table,
        matches: LabelledSpans,
        n_labels: int,
        probe: Probe | None,
        settings: Settings,
        answers: Sequence[Answer] = (),
    ) -> None:
        """
        matches (LabelledSpans): What the seeds match.
        answers (Sequence[Answer]): Further terms that the user has accepted or rejected.
        """
        self._settings, self._n_labels = settings, n_labels
        self.abbreviations = find_abbreviations(words, across_docs=True)
        accepted = [answer for answer in answers if answer.accepted and len(answer.spans)]
        seeded = np.concatenate([matches.spans, *(answer.spans for answer in accepted)])
        self.terms = terms = Terms(words, seeded)
        self._capitals = Capitals(terms)
        extra = [t for t in np.unique(terms.id_of(seeded)) if t not in terms.vocabulary]
        heads = np.array([*terms.vocabulary, *extra], dtype=np.int64)
        if not len(heads):
            raise InputError("The unlabelled text has no noun or name to learn from. Give more.")
        spellings = list(terms.vocabulary.values()), [terms.spell(term) for term in extra]
        self.space = TermSpace(terms, vectors, heads, probe(*spellings) if probe else None)
        self.judged, self._phrases = self._grow(matches)
        # A term that the seeds did not find is an exception, and would drag their centre away.
        typical = [
            LabelledSpans.certain(spans, np.full(len(spans), label))
            for spans, label, _ in accepted
            if np.mean(self.names.labels_of(spans) == label) > _TYPICAL_SHARE
        ]
        if typical:
            # A new seed is so like the seeds that no phrase would grow from it any more.
            inside = count_in(self.names.spans, covered(seeded, len(words)))
            longer = self.names[(inside > 0) & (inside < widths(self.names.spans))]
            judged, self._phrases = self._grow(matches.union(*typical))
            self.judged = longer.union(judged).longest_first()
        if answers and len(self.judged):
            _, names = np.unique(terms.id_of(self.judged.spans), return_inverse=True)
            described = self.space.describe(self.judged.spans, names)
            self.judged = correct(self.judged, names, described, answers, n_labels)

    @property
    def names(self) -> LabelledSpans:
        return self.judged[self.judged.scores > 0]

    @cached_property
    def doubtful(self) -> Mask:
        """Near misses, and short forms that are never defined, whose spelling tells nothing."""
        words, doubt = self.terms.words, self._settings.likeness.doubt
        if not self._settings.likeness.enabled:
            return self.terms.nominal
        near = covered(self.judged.spans[self.judged.scores > -doubt], len(words))
        if not doubt:
            return near
        acronym = np.array([sum(map(str.isupper, text)) > 1 for text in words.text])
        symbol = self._capitals.marked & (words.column("LENGTH") <= 3)
        defined = covered(self.abbreviations.uses, len(words))
        return near | (acronym | symbol) & self.terms.content & ~defined

    def widen(self, matches: LabelledSpans) -> LabelledSpans:
        """Move each match to the phrase that it is part of. The result is in the same order."""
        return self._widen(matches, self._phrases)

    def weigh(self, predictions: LabelledSpans) -> LabelledSpans:
        """Add each name's margin to its score. A tagger is sure of any frequent weak label."""
        margins = self.names.scores_of(predictions.spans)
        return replace(predictions, scores=predictions.scores + margins)

    def _widen(self, matches: LabelledSpans, phrases: Phrases) -> LabelledSpans:
        return phrases.widen(matches) if self._settings.phrases.enabled else matches

    def _grow(self, matches: LabelledSpans) -> tuple[LabelledSpans, Phrases]:
        """Judge the corpus's phrases by some seeds' matches."""
        terms, space, capitals, settings = self.terms, self.space, self._capitals, self._settings
        seeds = SeedTerms(terms, matches, self._n_labels)
        proper = capitals.expected(seeds.weights) & settings.likeness.capitals
        allowed = ~proper | (capitals.rate[:, None] > 0.5)
        likeness = Likeness.unknown(terms)
        if settings.likeness.enabled:
            likeness = judge_heads(terms, space, seeds, allowed, proper, settings)
        phrases = Phrases(terms, space, seeds, likeness, capitals, proper)
        if not settings.likeness.enabled:
            return LabelledSpans.certain(), phrases
        candidates = self._candidates(likeness, phrases, proper)
        return self._judge(candidates, seeds, allowed, proper), phrases

    def _candidates(self, likeness: Likeness, phrases: Phrases, proper: Mask) -> LabelledSpans:
        """The phrases around likely words, and then those around the others that are in reach."""
        terms = self.terms
        found = LabelledSpans(terms.spans, likeness.labels[terms.ids], likeness.margins[terms.ids])
        marked = self._capitals.marked[unpack(found.spans)[0]] & np.isfinite(found.scores)
        found = found[np.where(proper[found.labels], marked, found.scores > -_REACH)]
        candidates = LabelledSpans.certain()
        for part in (found[found.scores > 0], found[found.scores <= 0]):
            widened = self._widen(part, phrases).pooled(len(proper))
            free = count_in(widened.spans, covered(candidates.spans, len(terms.words))) == 0
            candidates = candidates.union(widened[free].longest_first())
        return candidates

    def _judge(
        self, names: LabelledSpans, seeds: SeedTerms, allowed: Mask, proper: Mask
    ) -> LabelledSpans:
        terms, space, settings = self.terms, self.space, self._settings.likeness
        if settings.graph:
            names = judge_names(names, allowed, terms, space, seeds)
        if settings.habits:
            penalties = generality(terms, seeds) * ~proper
            scores = names.scores - penalties[terms.id_of(names.spans), names.labels]
            names = read_initials(replace(names, scores=scores), proper, terms)
        return names
