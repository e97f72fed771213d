"""Torch modules that score spans from word vectors. Class 0 is the paper's NEG."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from ...text.words import Ints
from .batches import N_SHAPES, SpanBatch

_DROPOUT_MASKS = 16
# How far to each side the layers of a `ConvolutionHead` look.
_DILATIONS = (1, 2, 4, 1)


def gelu(values: Tensor) -> Tensor:
    """Padded to one of a few sizes. Torch keeps a kernel for each, and many fragment the heap."""
    count = values.numel()
    step = 1 << max(count.bit_length() - 3, 0)
    padded = functional.pad(values.flatten(), (0, -count % step))
    return functional.gelu(padded)[:count].view_as(values)


def quick_dropout(vectors: Tensor, rate: float) -> Tensor:
    """Rows share a few masks. Drawing one for each would take longer than the rest of a step."""
    if not rate:
        return vectors
    masks = functional.dropout(vectors.new_ones(_DROPOUT_MASKS, vectors.shape[1]), rate)
    return vectors * masks[torch.randint(_DROPOUT_MASKS, (len(vectors),))]


class Head(nn.Module):
    """What a tagger trains on top of word vectors, which it first centres and scales."""

    center: Tensor
    scale: Tensor

    def __init__(self, n_inputs: int) -> None:
        super().__init__()
        self.register_buffer("center", torch.zeros(n_inputs))
        self.register_buffer("scale", torch.ones(()))
        self.dropout = nn.Dropout(0.0)

    @staticmethod
    def count_classes(state: dict[str, Tensor]) -> int:
        """The number of labels, plus one, of a saved head."""
        return len(state["output.bias"])

    def fit_inputs(self, sample: Tensor) -> None:
        self.center = sample.mean(0)
        self.scale = (sample - self.center).square().mean().sqrt().clamp(min=1e-3)

    def standardize(self, vectors: Tensor) -> Tensor:
        return (vectors - self.center) / self.scale


class SpanHead(Head):
    def forward(self, vectors: Tensor, batch: SpanBatch) -> Tensor:
        """The logits of a batch's spans, given a vector for each of its rows."""
        return self.score_states(self.read(vectors, batch), batch)

    def read(self, vectors: Tensor, batch: SpanBatch) -> Tensor:
        """Each row's state, from which spans are scored."""
        return self.standardize(vectors)

    def score_states(self, states: Tensor, batch: SpanBatch) -> Tensor:
        indices = (batch.shapes, batch.lengths, batch.starts, batch.ends)
        return self.score(states, *(torch.as_tensor(a, device=states.device) for a in indices))

    def score(
        self, vectors: Tensor, shapes: Tensor, lengths: Tensor, starts: Tensor, ends: Tensor
    ) -> Tensor:
        raise NotImplementedError


class ProjectionHead(SpanHead):
    """Project each word once for each role that it can play, and add those up for each span.

    The roles are first word, last word, any word, the word before and the word after.
    """

    def __init__(self, n_inputs: int, n_classes: int, width: int, max_width: int) -> None:
        super().__init__(n_inputs)
        self.word = nn.Linear(n_inputs, 3 * width)
        self.shape = nn.Embedding(N_SHAPES, 3 * width)
        self.roles = nn.Linear(3 * width, 5 * width)
        self.size = nn.Embedding(max_width, width)
        self.output = nn.Linear(width, n_classes)
        nn.init.normal_(self.shape.weight, std=0.3)
        nn.init.normal_(self.size.weight, std=0.1)

    def score(
        self, vectors: Tensor, shapes: Tensor, lengths: Tensor, starts: Tensor, ends: Tensor
    ) -> Tensor:
        hidden = self.dropout(gelu(self.word(vectors) + self.shape(shapes)))
        first, last, inside, before, after = self.roles(hidden).chunk(5, dim=1)
        # A stretch ends only where its Doc or item does, or beyond the reach of its spans.
        continues = torch.ones_like(shapes, dtype=vectors.dtype)[:, None]
        continues[lengths.cumsum(0) - 1] = 0
        left = first + (before * continues).roll(1, 0)
        right = last + after.roll(-1, 0) * continues
        sizes = ends - starts
        offsets = sizes.cumsum(0) - sizes
        members = torch.repeat_interleave(starts - offsets, sizes)
        members += torch.arange(len(members), device=members.device)
        spans = functional.embedding_bag(members, inside.contiguous(), offsets, mode="mean")
        spans = spans + left.index_select(0, starts) + right.index_select(0, ends - 1)
        return self.output(gelu(spans + self.size.weight.index_select(0, sizes - 1)))


class ConvolutionHead(ProjectionHead):
    """A `ProjectionHead` that first mixes in each word's neighbours, for vectors that lack them."""

    def __init__(self, n_inputs: int, n_classes: int, width: int, max_width: int) -> None:
        super().__init__(n_inputs, n_classes, width, max_width)
        self.place = nn.Embedding(N_SHAPES, n_inputs)
        self.norms = nn.ModuleList(nn.LayerNorm(n_inputs) for _ in _DILATIONS)
        self.mixers = nn.ModuleList(nn.Linear(3 * n_inputs, n_inputs) for _ in _DILATIONS)
        self.last_norm = nn.LayerNorm(n_inputs)
        nn.init.normal_(self.place.weight, std=0.2)

    def read(self, vectors: Tensor, batch: SpanBatch) -> Tensor:
        shapes, neighbours = (
            torch.as_tensor(array, device=vectors.device)
            for array in (batch.shapes, _neighbours(batch.lengths))
        )
        # One more row stands for every neighbour that lies outside a word's stretch.
        states = functional.pad(self.standardize(vectors) + self.place(shapes), (0, 0, 0, 1))
        rate = self.dropout.p * self.training
        for around, norm, mixer in zip(neighbours, self.norms, self.mixers, strict=True):
            windows = quick_dropout(norm(states), rate).index_select(0, around)
            states = states + gelu(mixer(windows.view(len(states), -1)))
        return self.last_norm(states[:-1])


def _neighbours(lengths: Ints) -> Ints:
    """For each dilation: each row's left neighbour, itself and its right neighbour, in a line."""
    sizes = np.append(lengths, 1)
    stops = np.repeat(sizes.cumsum(), sizes)[:, None]
    around = np.arange(len(stops))[:, None] + np.multiply.outer(_DILATIONS, [[-1, 0, 1]])
    around[(around < stops - np.repeat(sizes, sizes)[:, None]) | (around >= stops)] = len(stops) - 1
    return around.reshape(len(_DILATIONS), -1)


class RecurrentHead(SpanHead):
    """TaLLoR's appendix A.2: self-attention over a span's words, and BiLSTM states at its ends."""

    def __init__(self, n_inputs: int, n_classes: int, width: int, max_width: int) -> None:
        super().__init__(n_inputs)
        self.max_width = max_width
        self.lstm = nn.LSTM(n_inputs, width, bidirectional=True)
        self.attention = nn.Linear(n_inputs, 1)
        # One layer over the joined parts, applied to each part before spans multiply the work.
        self.content = nn.Linear(n_inputs, width)
        self.boundaries = nn.Linear(2 * width, 2 * width, bias=False)
        self.output = nn.Linear(width, n_classes)

    def score(
        self, vectors: Tensor, shapes: Tensor, lengths: Tensor, starts: Tensor, ends: Tensor
    ) -> Tensor:
        vectors = self.dropout(vectors)
        stretches = pack_sequence(list(vectors.split(lengths.tolist())), enforce_sorted=False)
        states = torch.cat(unpack_sequence(self.lstm(stretches)[0]))
        first, last = self.boundaries(self.dropout(states)).chunk(2, dim=1)
        rows = starts[:, None] + torch.arange(self.max_width, device=starts.device)
        outside = rows >= ends[:, None]
        rows = rows.masked_fill(outside, 0)
        energies = functional.embedding(rows, self.attention(vectors)).squeeze(2)
        weights = energies.masked_fill(outside, -torch.inf).softmax(1)
        content = functional.embedding_bag(
            rows, self.content(vectors), mode="sum", per_sample_weights=weights
        )
        spans = content + first.index_select(0, starts) + last.index_select(0, ends - 1)
        return self.output(functional.relu(spans))


HEADS = {"projection": ProjectionHead, "convolution": ConvolutionHead, "recurrent": RecurrentHead}
