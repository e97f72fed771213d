"""One iteration of the bootstrap: apply rules, select labels, train the tagger, learn rules."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from ..corpus.metrics import agreement
from ..lexicon.lexicon import Lexicon
from ..lexicon.phrases import Phrases
from ..lexicon.seed_mentions import SeedMentions
from ..pipeline.entity_tagger import EntityTagger
from ..progress import Reporter
from ..rules import Rule
from ..rules.scoring import most_confident
from ..runtime.encoding import CachedEncoder
from ..settings import Schedule, Settings
from ..text.spans import LabelledSpans, covered, members, widths
from ..text.vectors import EncodedWords, Table, blocks
from ..text.words import Floats, Ints
from ..training.fine_tuning import fine_tune
from ..training.labels import Labels
from ..training.routine import fit, fit_inputs, restart
from .gold_guide import GoldGuide
from .rule_learning import learn_rules
from .seeds.seeding import Seeding
from .selection import select
from .weak_labels import weak_chances, weak_labels

# A corpus has a label amply if it has this many times the gold's entities.
_AMPLE = 2


class Iteration(NamedTuple):
    """What an iteration did.

    labelled (int): How many spans the tagger was trained on as entities.
    entities (int): How many it then found in the corpus.
    agreement (float): The F1 of those against the previous iteration's.
    rules (int): How many rules there then were, with the seeds.
    """

    number: int
    labelled: int
    entities: int
    agreement: float
    rules: int

    def __str__(self) -> str:
        return (
            f"Iteration {self.number}: {self.labelled:,} weak labels, {self.entities:,} entities "
            f"({self.agreement:.0%} as before), {self.rules:,} rules"
        )


@dataclass(frozen=True)
class State:
    """All that one iteration hands to the next, apart from the tagger's weights.

    trusted (LabelledSpans): The paper's high-precision set.
    """

    rules: list[Rule]
    trusted: LabelledSpans
    predictions: LabelledSpans
    history: list[Iteration]


class Loop:
    """No label of the corpus is within its reach: it has only words, seeds and any guide."""

    def __init__(
        self,
        tagger: EntityTagger,
        words: EncodedWords,
        seeding: Seeding,
        lexicon: Lexicon,
        guide: GoldGuide | None,
        selection_vectors: Table,
        settings: Settings,
        reporter: Reporter,
    ) -> None:
        self._tagger, self._seeding, self._lexicon = tagger, seeding, lexicon
        self._guide, self._settings, self._reporter = guide, settings, reporter
        self._index, self.words = seeding.index, words
        self._gold = guide.gold if guide else None
        self._listed, self._selection_vectors = seeding.listed, selection_vectors
        parts = (selection_vectors[block] for block in blocks(len(selection_vectors)))
        total = sum(part.sum(axis=0, dtype=np.float32) for part in parts)
        self._selection_center = total / len(selection_vectors)
        fit_inputs(tagger, self.words)
        self._phrases = None
        # The scorer finds whole names itself.
        if settings.phrases.enabled and not settings.likeness.enabled:
            seeds = SeedMentions(words, seeding.mentions(), len(tagger.labels))
            terms, space = lexicon.profile.terms, lexicon.profile.space
            self._phrases = Phrases(terms, space, seeds, np.full(len(words), -1))

    def start(self) -> State:
        seeds = self._seeding.rules
        return State(seeds, self._apply(seeds), LabelledSpans.certain(), [])

    def resume(self, state: State) -> State:
        self._reporter.info(f"Resuming after iteration {len(state.history)}.")
        if self._settings.fine_tuning.when == "each":
            self._encode_again()
        return state

    def stop_reason(self, state: State) -> str:
        """Why no more iterations are to run, or nothing if one is."""
        enough = self._settings.loop.agreement
        most = (self._settings.labelled if self._guide else self._settings.loop).max_iterations
        if any(past.agreement >= enough for past in state.history):
            return f"The entities agreed with the previous iteration's by {enough:.0%} or more."
        if len(state.history) >= most:
            return f"It reached `max_iterations`, which is {most}."
        return ""

    def step(self, state: State) -> State:
        number, settings = len(state.history) + 1, self._settings.rules
        rng = self._seed(number)
        trusted = self._select(state, rng)
        labels = self._weak_labels(trusted)
        self._train(labels, rng, fresh=number == 1)
        predictions = self._tagger.find(self.words)
        # Listed names are all certain, and would leave no room for others among the surest.
        listed = predictions.among(self._listed.names)
        weighed = self._lexicon.weigh(predictions[~listed])
        confident = predictions[listed].union(most_confident(weighed, settings.confident_share))
        # A rejected rule counts as known, so that neither it nor its equal is learned again.
        known = state.rules + self._seeding.rejected
        rules = state.rules + learn_rules(self._index, known, confident, number, settings)
        agreed = agreement(state.predictions, predictions)
        summary = Iteration(number, len(labels.entities), len(predictions), agreed, len(rules))
        return State(rules, trusted, predictions, [*state.history, summary])

    def finish(self, state: State) -> State:
        if self._settings.fine_tuning.when != "end":
            return state
        self._fine_tune(self._weak_labels(state.trusted), self._seed(0))
        self._encode_again()
        return replace(state, predictions=self._tagger.find(self.words))

    def _seed(self, number: int) -> np.random.Generator:
        """Each iteration has its own randomness, so a resumed run ends like an unbroken one."""
        rng = np.random.default_rng([self._settings.loop.seed, number])
        torch.manual_seed(int(rng.integers(2**32)))
        return rng

    def _apply(self, rules: list[Rule]) -> LabelledSpans:
        matches = self._index.vote(rules)
        widened = self._listed.allow(self._phrases.widen(matches) if self._phrases else matches)
        return self._listed.hold(widened.union().longest_first())

    def _select(self, state: State, rng: np.random.Generator) -> LabelledSpans:
        offered = self._apply(state.rules)
        if self._settings.loop.self_training:
            confident = most_confident(state.predictions, self._settings.rules.confident_share)
            offered = offered.union(confident)
        offered = offered[state.trusted.labels_of(offered.spans) < 0]
        if self._settings.selection.enabled:
            offered = select(offered, state.trusted, self._embed, self._settings.selection, rng)
        return state.trusted.union(offered).longest_first()

    def _embed(self, spans: Ints) -> Floats:
        sizes = widths(spans)
        vectors = self._selection_vectors[members(spans)].astype(np.float32)
        means = np.add.reduceat(vectors, np.cumsum(sizes) - sizes) / sizes[:, None]
        return (means - self._selection_center).astype(np.float32)

    def _weak_labels(self, trusted: LabelledSpans) -> Labels:
        lexicon = self._lexicon
        entities = trusted.union(self._listed.allow(lexicon.names)).longest_first()
        doubtful, given = lexicon.doubtful, self._apply(self._seeding.given)
        if self._guide:
            entities, doubtful = self._guide.revise(self._spread(entities))
        chances = np.ones(len(entities), np.float32)
        if self._settings.likeness.enabled and not self._guide:
            chances = weak_chances(entities.spans, lexicon, self._settings.likeness.threshold)
        given = LabelledSpans.certain(given.spans, given.labels)
        entities = given.union(replace(entities, scores=chances)).longest_first()
        doubtful = doubtful & ~covered(self._listed.barred.spans, len(self.words))
        return weak_labels(self.words, self._listed.hold(self._spread(entities)), doubtful, lexicon)

    def _spread(self, entities: LabelledSpans) -> LabelledSpans:
        if not self._settings.tagger.abbreviations:
            return entities
        return self._lexicon.profile.abbreviations.spread(entities, len(self.words))

    def _train(self, labels: Labels, rng: np.random.Generator, *, fresh: bool) -> None:
        settings = self._settings
        tuning = settings.fine_tuning.when == "each"
        if settings.tagger.restart:
            restart(self._tagger)
        if fresh or settings.tagger.restart or not tuning:
            if self._guide:
                fit(self._tagger, labels, settings.labelled.on_corpus(), rng)
                gold = self._taught()
                fit(self._tagger, gold, self._last_schedule(labels, gold), rng)
            else:
                fit(self._tagger, labels, settings.tagger, rng)
        if tuning:
            self._fine_tune(labels, rng)
            self._encode_again()

    def _last_schedule(self, weak: Labels, gold: Labels) -> Schedule:
        """A corpus with little of some label has not passed on what the gold teaches."""
        size, schedule = len(self._tagger.labels), self._settings.labelled
        found, given = (np.bincount(x.entities.labels, minlength=size) for x in (weak, gold))
        return schedule if (found < _AMPLE * given).any() else schedule.after_corpus()

    def _taught(self) -> Labels:
        """The labelled sentences, which say nothing of a label that only seeds have."""
        gold = self._gold
        assert gold
        found = self._tagger.find(gold.words)
        untaught = found.spans[~np.isin(found.labels, gold.entities.labels)]
        return replace(gold, unknown=gold.unknown | covered(untaught, len(gold.words)))

    def _encode_again(self) -> None:
        encoder = CachedEncoder(self._tagger.model.get_ref("tok2vec"), self._reporter)
        self.words = encoder.encode_words(self.words, store=False)
        if gold := self._gold:
            self._gold = replace(gold, words=encoder.encode_words(gold.words, store=False))

    def _fine_tune(self, weak: Labels, rng: np.random.Generator) -> None:
        for labels in [weak, *([self._taught()] if self._guide else [])]:
            fine_tune(self._tagger, labels, self._settings, rng, self._reporter)
