"""Fit a tagger to labels, on word vectors that were computed once."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch

from ..models.headed import get_head, vectors_of
from ..models.span.batches import SpanBatch, SpanBatcher
from ..models.span.targets import span_loss, span_targets
from ..models.trigger.sentences import Lessons, SentenceBatch
from ..pipeline.dep_trigger_ner import MAX_PROTOTYPES, DepTriggerNER
from ..pipeline.entity_tagger import EntityTagger
from ..pipeline.span_tagger import SpanTagger
from ..progress import Reporter
from ..settings import Schedule
from ..text.vectors import EncodedWords, sample_rows
from .descent import descend, plan
from .labels import Labels

_TABLE_BATCH_WORDS = 2048


class Reader(Protocol):
    """Gives a span head its states, in place of the stored vectors, and learns with it."""

    modules: Sequence[torch.nn.Module]

    def __call__(self, batch: SpanBatch) -> tuple[torch.Tensor, torch.Tensor]:
        """The state of each row, and a loss of the reader's own."""


def fit_inputs(tagger: EntityTagger, words: EncodedWords) -> None:
    get_head(tagger.model).fit_inputs(vectors_of(tagger.model, words, sample_rows(len(words))))


def restart(tagger: EntityTagger) -> None:
    head = get_head(tagger.model)
    new = tagger.model.attrs["make_head"](len(head.center), len(tagger.labels) + 1)
    head.load_state_dict(dict(new.named_parameters()), strict=False)
    if isinstance(tagger, DepTriggerNER):
        tagger.cfg["updates"] = 0


def fit(
    tagger: EntityTagger,
    labels: Labels,
    schedule: Schedule,
    rng: np.random.Generator,
    reader: Reader | None = None,
    reporter: Reporter | None = None,
) -> None:
    if isinstance(tagger, SpanTagger):
        _fit_spans(tagger, labels, schedule, rng, reader, reporter)
    elif isinstance(tagger, DepTriggerNER):
        _fit_triggers(tagger, labels, schedule, rng)


def _fit_spans(
    tagger: SpanTagger,
    labels: Labels,
    schedule: Schedule,
    rng: np.random.Generator,
    reader: Reader | None,
    reporter: Reporter | None,
) -> None:
    words, head = labels.words, get_head(tagger.model)
    candidates = tagger.candidates(words)
    rates = labels.rates(candidates)
    batcher = SpanBatcher(words, tagger.model.attrs["max_width"])
    size, epochs = plan(len(words), schedule)

    def draw_batches() -> list[tuple[SpanBatch, np.ndarray]]:
        chosen = candidates[rng.random(len(rates), dtype=np.float32) < rates]
        return [(batch, chosen[batch.members]) for batch in batcher(chosen, size, rng)]

    def read_stored(batch: SpanBatch) -> tuple[torch.Tensor, float]:
        return head.read(vectors_of(tagger.model, words, batch.rows), batch), 0

    def loss(pair: tuple[SpanBatch, np.ndarray]) -> torch.Tensor:
        batch, spans = pair
        states, own_loss = (reader or read_stored)(batch)
        targets = span_targets(spans, labels.entities, len(tagger.labels))
        return span_loss(head.score_states(states, batch), targets, len(states)) + own_loss

    others = reader.modules if reader else ()
    descend(head, draw_batches, loss, epochs, schedule, *others, reporter=reporter)


def _fit_triggers(
    tagger: DepTriggerNER, labels: Labels, schedule: Schedule, rng: np.random.Generator
) -> None:
    words, head = labels.words, get_head(tagger.model)
    lessons = Lessons(words, labels.entities, labels.unknown, tagger.triggers)
    size, epochs = plan(len(words), schedule)

    def loss(batch: SentenceBatch) -> torch.Tensor:
        vectors = vectors_of(tagger.model, words, batch.rows)
        return head(vectors, batch, tagger.begin_step()).values / size

    def fill_table() -> None:
        batches = list(lessons.batches("match", _TABLE_BATCH_WORDS, rng, MAX_PROTOTYPES))
        outputs = tagger.model.predict((words, batches, "match"))
        tagger.forget()
        tagger.remember(lessons, batches, [output.extra for output in outputs])

    if not len(lessons.triggered):
        tagger.cfg["updates"] += tagger.steps_to_match
    if count := tagger.steps_to_match:
        steps: list[SentenceBatch] = []
        while len(steps) < count:
            steps += lessons.batches("match", size, rng)
        descend(head, lambda: steps[:count], loss, 1, schedule)
        fill_table()
    descend(head, lambda: list(lessons.batches("recognize", size, rng)), loss, epochs, schedule)
    # Merged networks have moved the patterns, and gold that follows weak labels has better ones.
    if len(lessons.triggered):
        fill_table()
