"""A small network that gives a word a vector from its spelling alone."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from ...errors import InputError
from ...text.spans import ranges
from ...text.vectors import project, sample_rows, unit
from ...text.words import Ints, Words
from ..span.heads import gelu, quick_dropout
from .windows import split_with

# They have vectors of their own. One for the whole word would only learn the corpus by heart.
_ATTRIBUTES = ("SUFFIX", "SHAPE", "PREFIX")
_ATTRIBUTE_ROWS = 20_011
_ATTRIBUTE_WIDTH = 32
_DROPOUT = 0.1
_MAX_PIECE_WIDTH = 256
# A larger vocabulary gets narrower vectors, so that they take 26 MB at most.
_MAX_TABLE_VALUES = 13_000_000
_WHITENING = 0.25


@dataclass(frozen=True)
class Spellings:
    """Distinct words, as the network reads them.

    pieces (Ints): The piece ids of one word after another.
    sizes (Ints): The number of each word's pieces.
    attributes (Ints): Words by attributes: the row of each value.
    """

    pieces: Ints
    sizes: Ints
    attributes: Ints

    @cached_property
    def starts(self) -> Ints:
        return self.sizes.cumsum() - self.sizes

    def __getitem__(self, chosen: Ints) -> "Spellings":
        sizes = self.sizes[chosen]
        pieces = self.pieces[ranges(self.starts[chosen], sizes)]
        return Spellings(pieces, sizes, self.attributes[chosen])


class PieceNetwork(nn.Module):
    """Reads a word's first piece, its last, their mean, and some lexical attributes.

    table (Tensor): A fixed vector for each piece.
    splitter (Tensor): The tokenizer that makes the pieces, as compressed JSON.
    """

    table: Tensor
    splitter: Tensor

    def __init__(self, table: Tensor, splitter: Tensor, width: int) -> None:
        super().__init__()
        self.register_buffer("table", table)
        self.register_buffer("splitter", splitter)
        self.attributes = nn.Embedding(_ATTRIBUTE_ROWS, _ATTRIBUTE_WIDTH)
        self.hidden = nn.Linear(3 * table.shape[1] + len(_ATTRIBUTES) * _ATTRIBUTE_WIDTH, 3 * width)
        self.output = nn.Linear(3 * width, width)
        nn.init.normal_(self.attributes.weight, std=0.1)

    @classmethod
    def from_encoder(cls, tokenizer: Any, transformer: Any, width: int) -> Self:
        """Take the pieces of a Hugging Face model, and the main directions of their vectors."""
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise InputError(
                f"A {type(tokenizer).__name__} cannot be saved without its encoder. Use an encoder "
                "that has a tokenizer.json."
            )
        vectors = transformer.get_input_embeddings().weight.numpy(force=True)
        vectors = unit(vectors - vectors.mean(axis=0))
        columns = min(_MAX_PIECE_WIDTH, _MAX_TABLE_VALUES // len(vectors))
        table = project(vectors, vectors[sample_rows(len(vectors), 20_000)], _WHITENING, columns)
        packed = bytearray(zlib.compress(tokenizer.backend_tokenizer.to_str().encode()))
        splitter = torch.frombuffer(packed, dtype=torch.uint8)
        return cls(torch.from_numpy(table / table.std()).half(), splitter, width)

    def spell(self, words: Words) -> tuple[Spellings, Ints]:
        """The distinct words, and which of them each word is."""
        _, firsts, types = np.unique(words.column("ORTH"), return_index=True, return_inverse=True)
        pieces = split_with(self._split, [words.text[row] for row in firsts.tolist()], unknown=0)
        sizes = np.fromiter(map(len, pieces), np.int64)
        hashes = words.columns(_ATTRIBUTES)[firsts]
        flat = np.fromiter(chain.from_iterable(pieces), np.int64)
        return Spellings(flat, sizes, hashes % _ATTRIBUTE_ROWS), types

    def forward(self, spellings: Spellings) -> Tensor:
        device = self.table.device
        arrays = spellings.pieces, spellings.starts, spellings.sizes, spellings.attributes
        pieces, starts, sizes, rows = (torch.as_tensor(array, device=device) for array in arrays)
        vectors = self.table.index_select(0, pieces).float()
        every = torch.arange(len(vectors), device=device)
        means = functional.embedding_bag(every, vectors, starts, mode="mean")
        edges = (vectors.index_select(0, positions) for positions in (starts, starts + sizes - 1))
        inputs = torch.cat([means, *edges, self.attributes(rows).flatten(1)], dim=1)
        inputs = quick_dropout(inputs, _DROPOUT * self.training)
        return self.output(gelu(self.hidden(inputs)))

    def _split(self, texts: list[str]) -> list[list[int]]:
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        content = zlib.decompress(self.splitter.numpy(force=True).tobytes())
        tokenizer = Tokenizer.from_str(content.decode())
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer
