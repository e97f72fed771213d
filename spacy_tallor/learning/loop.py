"""One iteration of the bootstrap: apply rules, select labels, train the tagger, learn rules."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from ..abbreviations import find_abbreviations
from ..metrics import Counts
from ..models.headed import get_head
from ..models.targets import best_labels
from ..pipeline.span_tagger import SpanTagger
from ..progress import Reporter
from ..rules import Rule
from ..rules.scoring import most_confident
from ..spans import LabelledSpans, members, widths
from ..words import Floats, Ints
from .encoding import CachedEncoder
from .fine_tuning import fine_tune
from .head_training import HeadTrainer
from .lexicon import Lexicon
from .rule_learning import RuleIndex, learn_rules
from .selection import select
from .settings import Settings
from .weak_labels import weak_targets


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
    """No gold label is within its reach: it has only words, their vectors and the seeds."""

    def __init__(
        self,
        tagger: SpanTagger,
        index: RuleIndex,
        lexicon: Lexicon,
        vectors: np.ndarray,
        selection_vectors: np.ndarray,
        settings: Settings,
        reporter: Reporter,
    ) -> None:
        self._tagger, self._index, self._lexicon = tagger, index, lexicon
        self._settings, self._reporter = settings, reporter
        self._words, self._n_classes = index.words, len(index.labels) + 1
        self._abbreviations = find_abbreviations(self._words, across_docs=True)
        self._selection_vectors = selection_vectors
        self._selection_center = selection_vectors.mean(axis=0, dtype=np.float32)
        candidates = tagger.candidates(self._words)
        head = get_head(tagger.model)
        self._trainer = HeadTrainer(head, self._words, vectors, candidates, settings.tagger)
        self._trainer.fit_inputs()

    def start(self, seeds: list[Rule]) -> State:
        return State(seeds, self._apply(seeds), LabelledSpans.certain(), [])

    def resume(self, state: State) -> State:
        self._reporter.info(f"Resuming after iteration {len(state.history)}.")
        if self._settings.fine_tuning.when == "each":
            self._encode_again()
        return state

    def is_finished(self, state: State) -> bool:
        settings = self._settings.loop
        settled = any(past.agreement >= settings.agreement for past in state.history)
        return settled or len(state.history) >= settings.max_iterations

    def step(self, state: State) -> State:
        number = len(state.history) + 1
        rng = self._seed(number)
        trusted = self._select(state, rng)
        labelled = self._weak_labels(trusted)
        predictions = self._train(labelled, rng, fresh=number == 1)
        weighed = self._lexicon.weigh(predictions)
        learned = learn_rules(self._index, state.rules, weighed, number, self._settings.rules)
        rules = state.rules + learned
        agreement = _agreement(state.predictions, predictions)
        summary = Iteration(number, len(labelled), len(predictions), agreement, len(rules))
        return State(rules, trusted, predictions, [*state.history, summary])

    def finish(self, state: State) -> None:
        if self._settings.fine_tuning.when == "end":
            self._fine_tune(self._weak_labels(state.trusted), self._seed(0))

    def _seed(self, number: int) -> np.random.Generator:
        """Each iteration has its own randomness, so a resumed run ends like an unbroken one."""
        rng = np.random.default_rng([self._settings.loop.seed, number])
        torch.manual_seed(int(rng.integers(2**32)))
        return rng

    def _apply(self, rules: list[Rule]) -> LabelledSpans:
        return self._lexicon.widen(self._index.vote(rules)).union().longest_first()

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

    def _weak_labels(self, trusted: LabelledSpans) -> LabelledSpans:
        labelled = trusted.union(self._lexicon.names).longest_first()
        if not self._settings.tagger.abbreviations:
            return labelled
        return self._abbreviations.spread(labelled, len(self._words))

    def _train(
        self, labelled: LabelledSpans, rng: np.random.Generator, *, fresh: bool
    ) -> LabelledSpans:
        trainer = self._trainer
        tuning = self._settings.fine_tuning.when == "each"
        if self._settings.tagger.restart:
            new = self._tagger.model.attrs["make_head"](trainer.vectors.shape[1], self._n_classes)
            trainer.head.load_state_dict(dict(new.named_parameters()), strict=False)
        if fresh or self._settings.tagger.restart or not tuning:
            trainer.fit(*weak_targets(trainer.candidates, labelled, self._lexicon), rng)
        if tuning:
            self._fine_tune(labelled, rng)
            self._encode_again()
        return self._tagger.decode(self._words, best_labels(trainer.candidates, trainer.predict(), 0.5))

    def _encode_again(self) -> None:
        encoder = CachedEncoder(self._tagger.model.get_ref("tok2vec"), self._reporter)
        self._trainer.vectors = encoder.encode_words(self._words, store=False)

    def _fine_tune(self, labelled: LabelledSpans, rng: np.random.Generator) -> None:
        doubtful, settings = self._lexicon.doubtful, self._settings
        fine_tune(self._tagger, self._words, labelled, doubtful, settings, rng, self._reporter)


def _agreement(before: LabelledSpans, after: LabelledSpans) -> float:
    same = int(np.count_nonzero(before.labels_of(after.spans) == after.labels))
    return Counts(same, len(after), len(before)).f1
