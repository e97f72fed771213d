"""DepTriggerNER's two networks as one torch module. Equations are numbered as in the paper."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...text.spans import members, pack
from ..span.batches import N_SHAPES
from ..span.heads import Head, gelu, quick_dropout
from .crf import count_tags, crf_loss
from .sentences import Instances, SentenceBatch, Task

_ATTENTION_WIDTH = 32


class Output(NamedTuple):
    """What a task gives.

    values (Tensor): The loss of a training task, or the emissions of each row.
    extra (Tensor): The pattern of each instance that has triggers, or for each sentence the
        prototypes that it retrieved.
    shares (Tensor | None): In prediction, each row's share of the likeness of its sentence to
        each of those prototypes.
    """

    values: Tensor
    extra: Tensor
    shares: Tensor | None = None


class SentenceEncoder(nn.Module):
    """A projection of each word, beside the states of a BiLSTM over those projections."""

    def __init__(self, n_inputs: int, width: int) -> None:
        super().__init__()
        self.word = nn.Linear(n_inputs, width)
        self.shape = nn.Embedding(N_SHAPES, width)
        # Two LSTMs on padded input are several times faster than one on packed input.
        self.ahead, self.behind = (nn.LSTM(width, width // 2, batch_first=True) for _ in range(2))
        nn.init.normal_(self.shape.weight, std=0.3)

    def forward(self, vectors: Tensor, shapes: Tensor, present: Tensor, drop: float) -> Tensor:
        """present (Tensor): Sentences by positions: where the rows go. Padding comes last."""
        vectors = quick_dropout(vectors, drop / 2)
        words = functional.dropout(gelu(self.word(vectors) + self.shape(shapes)), drop)
        padded = words.new_zeros(*present.shape, words.shape[1]).index_put((present,), words)
        positions = torch.arange(present.shape[1], device=present.device)
        mirror = (present.sum(1, keepdim=True) - 1 - positions) % present.shape[1]
        mirror = mirror[:, :, None].expand_as(padded)
        behind = self.behind(padded.gather(1, mirror))[0]
        behind = behind.gather(1, mirror[:, :, : behind.shape[2]])
        return padded + torch.cat([self.ahead(padded)[0], behind], dim=2)


class TriggerNetworks(Head):
    """The Trigger Match Network with its prototypes, and the Entity Recognition Network."""

    prototypes: Tensor

    def __init__(
        self, n_inputs: int, n_classes: int, width: int, merged: bool, margin: float, retrieved: int
    ) -> None:
        super().__init__(n_inputs)
        self.margin, self.retrieved = margin, retrieved
        self.encoder = SentenceEncoder(n_inputs, width)
        self.match_encoder = None if merged else SentenceEncoder(n_inputs, width)
        self.self_attention = nn.Sequential(
            nn.Linear(width, _ATTENTION_WIDTH), nn.Tanh(), nn.Linear(_ATTENTION_WIDTH, 1)
        )
        self.register_buffer("prototypes", torch.zeros(0, width))
        self.keys = nn.Linear(width, _ATTENTION_WIDTH)
        self.query = nn.Linear(width, _ATTENTION_WIDTH, bias=False)
        self.energy = nn.Linear(_ATTENTION_WIDTH, 1, bias=False)
        n_tags = count_tags(n_classes - 1)
        self.output = nn.Linear(width, n_tags)
        self.attended_output = nn.Linear(width, n_tags, bias=False)
        self.transitions = nn.Parameter(torch.zeros(n_tags, n_tags))

    @staticmethod
    def count_classes(state: dict[str, Tensor]) -> int:
        return len(state["transitions"]) // 4 + 1

    def forward(self, vectors: Tensor, batch: SentenceBatch, task: Task) -> Output:
        vectors, shapes = self.standardize(vectors), self._tensor(batch.shapes)
        present = self._tensor(np.arange(batch.lengths.max()) < batch.lengths[:, None])
        drop = self.dropout.p * self.training
        if task == "match":
            assert batch.instances
            states = (self.match_encoder or self.encoder)(vectors, shapes, present, drop)
            return self._match(states, present, batch.instances)
        states = self.encoder(vectors, shapes, present, drop)
        emissions = self.output(states)
        lesson = batch.instances if task == "recognize" else None
        owners = lesson.sentences if lesson else np.arange(len(states))
        chosen = self._tensor(owners)
        emissions = emissions.index_select(0, chosen)
        extra = states.new_zeros(0 if lesson else len(states), 0)
        likeness = states.new_zeros(len(batch.rows), 0)
        if len(self.prototypes) or (lesson and lesson.triggers.any()):
            with torch.no_grad():
                matched = states
                if self.match_encoder or drop:
                    matched = (self.match_encoder or self.encoder)(vectors, shapes, present, 0)
                queries, extra = self._ask(matched, present, lesson)
                if not lesson:
                    weighted = _softmax(self.self_attention(matched), present) * matched
                    likeness = (weighted @ self.prototypes[extra].mT)[present]
            # Equations 6 and 7. The output layer is applied to each half of [H; H'] apart.
            keys = self.keys(states).index_select(0, chosen) + self.query(queries)[:, None]
            weights = _softmax(self.energy(keys.tanh()), present[chosen])
            emissions = emissions + weights * self.attended_output(states).index_select(0, chosen)
        emissions = emissions[present[chosen]]
        if not lesson:
            return Output(emissions, extra, likeness)
        ends = np.cumsum(batch.lengths)
        tags = lesson.tags[members(pack(ends - batch.lengths, ends)[owners])]
        # However many instances a sentence has, it counts once.
        shares = 1 / np.bincount(owners)[owners]
        loss = crf_loss(emissions, self.transitions, batch.lengths[owners], tags, shares)
        return Output(loss, extra)

    def _pool(self, states: Tensor, present: Tensor, lesson: Instances | None) -> list[Tensor]:
        """Equations 1 to 4: a vector for each sentence, and a pattern for each set of triggers."""
        energies = self.self_attention(states)
        pooled = [(_softmax(energies, present) * states).sum(1)]
        if lesson:
            real = lesson.entities >= 0
            owners, triggers = map(self._tensor, (lesson.sentences[real], lesson.triggers[real]))
            weights = _softmax(energies.index_select(0, owners), triggers)
            pooled.append((weights * states.index_select(0, owners)).sum(1))
        return [functional.normalize(vectors) for vectors in pooled]

    def _match(self, states: Tensor, present: Tensor, lesson: Instances) -> Output:
        """Equation 5. Each pattern's negatives are all the other sentences of the batch."""
        sentences, patterns = self._pool(states, present, lesson)
        distances = 2 - 2 * patterns @ sentences.T
        own = self._tensor(lesson.sentences[lesson.entities >= 0, None] == np.arange(len(states)))
        apart = functional.relu(self.margin - distances[~own]).sum() / max(len(states) - 1, 1)
        return Output(distances[own].sum() + apart, patterns.detach())

    def _ask(
        self, states: Tensor, present: Tensor, lesson: Instances | None
    ) -> tuple[Tensor, Tensor]:
        """An instance's query is its own pattern, or else the mean of the nearest prototypes."""
        sentences, *patterns = self._pool(states, present, lesson)
        count = min(self.retrieved, len(self.prototypes))
        nearest = (sentences @ self.prototypes.T).topk(count).indices
        queries = self.prototypes[nearest].sum(1) / max(count, 1)
        if not lesson:
            return queries, nearest
        queries = queries[self._tensor(lesson.sentences)]
        queries[self._tensor(lesson.entities >= 0)] = patterns[0]
        return queries, patterns[0]

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.center.device)


def _softmax(energies: Tensor, present: Tensor) -> Tensor:
    return energies.masked_fill(~present[:, :, None], -torch.inf).softmax(1)
