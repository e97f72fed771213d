"""Train a small `span_tagger` to give each span the probability that a teacher gives it."""

from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from ..models.headed import device_of, get_head
from ..models.piece_embed import get_network
from ..models.span_batches import SpanBatch, SpanBatcher
from ..pipeline.entity_tagger import EntityTagger
from ..pipeline.span_tagger import SpanTagger
from ..progress import Reporter
from ..spans import LabelledSpans, count_in, covered, unpack, widths
from ..vectors import project, sample_rows
from ..words import Mask, Words
from .descent import descend, plan
from .settings import Schedule

_LEAST_PROBABILITY = 0.02
# Most spans are plainly no entity, so few of those are needed in an epoch.
_NEAR_RATE = 0.3
_PLAIN_RATE = 0.15
# The student also learns to predict the teacher's vectors, which tell of every word, name or not.
_VECTOR_WEIGHT = 3
_VECTOR_WIDTH = 128
_WHITENING = 0.15


def soft_labels(teacher: EntityTagger, words: Words) -> tuple[LabelledSpans, LabelledSpans]:
    """The teacher's entities, and its guesses with their scores moved half way to those.

    The entities add what the teacher's model does not know, such as abbreviations and listed names.
    """
    guesses = teacher.guess(words, min(_LEAST_PROBABILITY, teacher.threshold))
    entities = teacher.decode(words, guesses)
    votes = [guesses, LabelledSpans.certain(entities.spans, entities.labels)]
    pooled = LabelledSpans.joined(votes).pooled(len(teacher.labels))
    return entities, replace(pooled, scores=pooled.scores / np.float32(len(votes)))


def teach(
    student: SpanTagger,
    words: Words,
    labels: LabelledSpans,
    taught: Mask,
    schedule: Schedule,
    rng: np.random.Generator,
    reporter: Reporter,
) -> None:
    """
    words (Words): With the teacher's vectors.
    taught (Mask): The words to learn from.
    """
    head, network = get_head(student.model), get_network(student.model.get_ref("tok2vec"))
    spellings, types = network.spell(words)
    candidates = student.candidates(words)
    candidates = candidates[taught[unpack(candidates)[0]]]
    near = (count_in(candidates, covered(labels.spans, len(words))) > 0) | (widths(candidates) == 1)
    rates = np.select([labels.labels_of(candidates) >= 0, near], [1, _NEAR_RATE], _PLAIN_RATE)
    batcher = SpanBatcher(words, student.model.attrs["max_width"])
    size, epochs = plan(len(words), schedule)
    device, sampled = device_of(student.model), sample_rows(len(words))
    wanted = project(words.vectors, words.vectors[sampled], _WHITENING, _VECTOR_WIDTH)
    wanted /= wanted[sampled].std() or 1
    predictor = torch.nn.Linear(len(head.center), wanted.shape[1], device=device)

    def draw_batches() -> list[tuple[SpanBatch, np.ndarray]]:
        chosen = candidates[rng.random(len(rates), dtype=np.float32) < rates]
        return [(batch, chosen[batch.members]) for batch in batcher(chosen, size, rng)]

    def loss(pair: tuple[SpanBatch, np.ndarray]) -> torch.Tensor:
        batch, spans = pair
        distinct, positions = np.unique(types[batch.rows], return_inverse=True)
        vectors = functional.embedding(
            torch.as_tensor(positions, device=device), network(spellings[distinct])
        )
        targets = np.zeros((len(spans), len(student.labels) + 1), dtype=np.float32)
        targets[np.arange(len(spans)), labels.labels_of(spans) + 1] = labels.scores_of(spans)
        targets[:, 0] = 1 - targets.sum(axis=1)
        soft, theirs = (torch.tensor(a, device=device) for a in (targets, wanted[batch.rows]))
        states = head.read(vectors, batch)
        on_spans = functional.cross_entropy(head.score_states(states, batch), soft, reduction="sum")
        on_vectors = functional.mse_loss(predictor(states), theirs)
        return on_spans / len(states) + _VECTOR_WEIGHT * on_vectors

    descend(head, draw_batches, loss, epochs, schedule, network, predictor, reporter=reporter)
