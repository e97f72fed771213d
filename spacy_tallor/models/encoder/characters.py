"""The character BiLSTM of DepTriggerNER's word embedding."""

from collections.abc import Callable
from typing import Any

import numpy as np
import spacy
import torch
from safetensors.torch import load
from spacy.tokens import Doc
from thinc.api import ArgsKwargs, Model, concatenate
from thinc.types import Floats2d
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

from ..headed import save_weights, to_array, to_tensor
from .word_encoder import PacedShim

_MAX_BYTES = 40


class _Speller(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(256, width)
        self.lstm = nn.LSTM(width, width, bidirectional=True)

    def forward(self, texts: list[str]) -> Tensor:
        distinct, positions = np.unique(np.array(texts, dtype=object), return_inverse=True)
        spelled = [torch.tensor(list(text.encode()[:_MAX_BYTES])) for text in distinct]
        device: Any = self.letters.weight.device  # Torch's type for `to` allows only a dtype.
        packed = pack_sequence(spelled, enforce_sorted=False).to(device)
        _, (finals, _) = self.lstm(packed._replace(data=self.letters(packed.data)))
        return torch.cat(list(finals), dim=1)[positions]


@spacy.registry.architectures("spacy_tallor.WordCharEmbed.v1")
def build_word_char_embed(
    words: Model[list[Doc], list[Floats2d]], width: int = 25
) -> Model[list[Doc], list[Floats2d]]:
    """Join each token's word embedding with the last states of a BiLSTM over its UTF-8 bytes.

    words (Model): The word embedding, such as `spacy.MultiHashEmbed.v2` with static vectors.
    width (int): The size of a character's vector, and of the state in each direction.
    """
    shim = PacedShim(_Speller(width), serialize_model=save_weights, deserialize_model=_load)
    characters: Model = Model("characters", _forward, shims=[shim], dims={"nO": 2 * width})
    return concatenate(words, characters)


def _load(speller: nn.Module, content: bytes, device: torch.device) -> nn.Module:
    speller.load_state_dict(load(content))
    return speller.to(device)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    xp: Any = model.ops.xp
    # One spare word keeps the batch from being empty.
    texts = [*(token.text for doc in docs for token in doc), "."]
    vectors, backprop = model.shims[0](ArgsKwargs((texts,), {}), is_train)

    def backprop_tokens(d_vectors: list[Floats2d]) -> list[Doc]:
        gradient = to_tensor(model, xp.concatenate(d_vectors))
        backprop(ArgsKwargs((vectors[:-1],), {"grad_tensors": [gradient]}))
        return []

    ends = np.cumsum([len(doc) for doc in docs]).tolist()
    return xp.split(to_array(model, vectors), ends)[:-1], backprop_tokens
