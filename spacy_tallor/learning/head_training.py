"""Train a tagger's head alone, on word vectors that were computed once."""

from dataclasses import dataclass

import numpy as np
import torch

from ..models.headed import get_head, vectors_of
from ..models.sentences import Lessons, SentenceBatch
from ..models.span_batches import SpanBatch, SpanBatcher
from ..models.targets import UNKNOWN, span_targets
from ..models.trigger_networks import Task
from ..pipeline.dep_trigger_ner import MAX_PROTOTYPES, DepTriggerNER
from ..pipeline.entity_tagger import EntityTagger
from ..pipeline.span_tagger import SpanTagger
from ..spans import LabelledSpans
from ..vectors import sample_rows
from ..words import Mask, Words
from .descent import descend, plan
from .settings import Schedule
from .terms import Terms
from .weak_labels import weak_targets

# With every negative, a span head on few labels is seldom sure of a name.
_NEGATIVE_RATE = 0.15
_TABLE_BATCH_WORDS = 2048


@dataclass(frozen=True)
class Labels:
    """What a tagger is to learn.

    words (Words): With their vectors, and with a parse if triggers are wanted.
    unknown (Mask): The words outside entities that may yet be in one.
    terms (Terms | None): For weak labels, the corpus's noun phrases.
    """

    words: Words
    entities: LabelledSpans
    unknown: Mask
    terms: Terms | None = None


def fit_inputs(tagger: EntityTagger, words: Words) -> None:
    get_head(tagger.model).fit_inputs(vectors_of(tagger.model, words, sample_rows(len(words))))


def restart(tagger: EntityTagger) -> None:
    head = get_head(tagger.model)
    new = tagger.model.attrs["make_head"](len(head.center), len(tagger.labels) + 1)
    head.load_state_dict(dict(new.named_parameters()), strict=False)
    if isinstance(tagger, DepTriggerNER):
        tagger.cfg["updates"] = 0


def fit(tagger: EntityTagger, labels: Labels, schedule: Schedule, rng: np.random.Generator) -> None:
    if isinstance(tagger, SpanTagger):
        _fit_spans(tagger, labels, schedule, rng)
    elif isinstance(tagger, DepTriggerNER):
        _fit_triggers(tagger, labels, schedule, rng)


def _fit_spans(
    tagger: SpanTagger, labels: Labels, schedule: Schedule, rng: np.random.Generator
) -> None:
    """Train on each candidate's class, sampled at its rate in each epoch."""
    words, head = labels.words, get_head(tagger.model)
    candidates = tagger.candidates(words)
    if labels.terms is None:
        targets = span_targets(candidates, labels.entities, labels.unknown)
        rates = np.select([targets == UNKNOWN, targets > 0], [0, 1], _NEGATIVE_RATE)
    else:
        targets, rates = weak_targets(candidates, labels.entities, labels.unknown, labels.terms)
    batcher = SpanBatcher(words, tagger.model.attrs["max_width"])
    size, epochs = plan(len(words), schedule)

    def draw_batches() -> list[tuple[SpanBatch, np.ndarray]]:
        chosen = np.flatnonzero(rng.random(len(rates), dtype=np.float32) < rates)
        return [(b, targets[chosen[b.members]]) for b in batcher(candidates[chosen], size, rng)]

    def loss(pair: tuple[SpanBatch, np.ndarray]) -> torch.Tensor:
        batch, classes = pair
        logits = head(vectors_of(tagger.model, words, batch.rows), batch)
        return torch.nn.functional.cross_entropy(logits, torch.tensor(classes).to(logits.device))

    descend(head, draw_batches, loss, epochs, schedule)


def _fit_triggers(
    tagger: DepTriggerNER, labels: Labels, schedule: Schedule, rng: np.random.Generator
) -> None:
    """Train the match network unless it is trained, and then the recognition network."""
    words, head = labels.words, get_head(tagger.model)
    lessons = Lessons(words, labels.entities, labels.unknown, tagger.triggers)
    size, epochs = plan(len(words), schedule)

    def loss(task: Task, batch: SentenceBatch) -> torch.Tensor:
        return head(vectors_of(tagger.model, words, batch.rows), batch, task).values / size

    def fill_table() -> None:
        chosen = rng.permutation(lessons.triggered)[:MAX_PROTOTYPES]
        batches = list(lessons.batches(_TABLE_BATCH_WORDS, chosen, rng))
        outputs = tagger.model.predict((words, batches, "match"))
        tagger.forget()
        tagger.remember(lessons, batches, [output.extra for output in outputs])

    if len(lessons.triggered) and tagger.cfg["updates"] < tagger.match_steps:
        steps: list[SentenceBatch] = []
        while len(steps) < tagger.match_steps:
            steps += lessons.batches(size, lessons.triggered, rng)
        descend(head, lambda: steps[: tagger.match_steps], lambda b: loss("match", b), 1, schedule)
        fill_table()
    tagger.cfg["updates"] = tagger.match_steps

    def draw_batches() -> list[SentenceBatch]:
        return list(lessons.batches(size, shuffler=rng))

    descend(head, draw_batches, lambda batch: loss("recognize", batch), epochs, schedule)
    # Merged networks have moved the patterns, and gold that follows weak labels has better ones.
    if len(lessons.triggered):
        fill_table()
