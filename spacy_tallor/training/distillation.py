"""What a small `span_tagger` learns from a teacher: its probabilities, and its vectors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from ..models.encoder.piece_embed import get_network
from ..models.headed import device_of, get_head
from ..models.span.batches import SpanBatch
from ..pipeline.entity_tagger import EntityTagger
from ..pipeline.span_tagger import SpanTagger
from ..text.spans import LabelledSpans, count_in, covered, unpack, widths
from ..text.vectors import EncodedWords, project, sample_rows
from ..text.words import Ints, Mask, Words
from .labels import Labels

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


def imitation_labels(words: EncodedWords, soft: LabelledSpans, held: Mask) -> Labels:
    """held (Mask): The words that are kept from the student."""

    def sampler(spans: Ints) -> np.ndarray:
        near = (count_in(spans, covered(soft.spans, len(words))) > 0) | (widths(spans) == 1)
        cases = [held[unpack(spans)[0]], soft.labels_of(spans) >= 0, near]
        return np.select(cases, [0, 1, _NEAR_RATE], _PLAIN_RATE)

    return Labels(words, soft, held, sampler)


class Imitator:
    """Reads words with the student's own small network, and predicts the teacher's vectors."""

    def __init__(self, student: SpanTagger, words: EncodedWords) -> None:
        self._head, self._device = get_head(student.model), device_of(student.model)
        self._network = get_network(student.model.get_ref("tok2vec"))
        self._spellings, self._types = self._network.spell(words)
        sampled = sample_rows(len(words))
        self._wanted = project(words.vectors, words.vectors[sampled], _WHITENING, _VECTOR_WIDTH)
        self._wanted /= self._wanted[sampled].std() or 1
        sizes = len(self._head.center), self._wanted.shape[1]
        self._predictor = torch.nn.Linear(*sizes, device=self._device)
        self.modules: Sequence[torch.nn.Module] = self._network, self._predictor

    def __call__(self, batch: SpanBatch) -> tuple[torch.Tensor, torch.Tensor]:
        distinct, positions = np.unique(self._types[batch.rows], return_inverse=True)
        table = self._network(self._spellings[distinct])
        vectors = functional.embedding(torch.as_tensor(positions, device=self._device), table)
        states = self._head.read(vectors, batch)
        theirs = torch.tensor(self._wanted[batch.rows], device=self._device)
        return states, _VECTOR_WEIGHT * functional.mse_loss(self._predictor(states), theirs)
