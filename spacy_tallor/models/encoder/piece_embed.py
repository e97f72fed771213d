"""Word vectors without a transformer: a `PieceNetwork` as a Thinc layer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import spacy
import torch
from safetensors.torch import load
from spacy.tokens import Doc
from thinc.api import ArgsKwargs, Model, get_torch_default_device
from thinc.types import Floats2d

from ...text.words import Words
from ..headed import save_weights, to_array, to_tensor
from .piece_network import PieceNetwork
from .word_encoder import Encoder, PacedShim, build_word_encoder, hf_objects

ARCHITECTURE = "spacy_tallor.PieceEmbed.v1"


@spacy.registry.architectures(ARCHITECTURE)
def build_piece_embed(name: str, width: int = 128) -> Model[list[Doc], list[Floats2d]]:
    """Give each token a vector from its spelling and an encoder's static word-piece vectors.

    The vector knows nothing of the context, so pair it with the "convolution" head. A blank token
    gets zeros.

    name (str): A Hugging Face model or a local folder. It is read only by `initialize`.
    width (int): The size of a token's vector.
    """
    shim = PacedShim(None, serialize_model=save_weights, deserialize_model=_load)
    return Model(
        "piece_embed", _forward, init=partial(_init, name), shims=[shim], dims={"nO": width}
    )


def take_pieces(model: Model, encoder: Encoder) -> None:
    """Initialize the layer from an encoder that is at hand, and not from its `name`."""
    source = hf_objects(encoder)
    network = PieceNetwork.from_encoder(source.tokenizer, source.transformer, model.get_dim("nO"))
    model.shims[0]._model = network.to(get_torch_default_device())


def get_network(model: Model) -> PieceNetwork:
    return model.shims[0]._model


def _init(name: str, model: Model, X: Any = None, Y: Any = None) -> None:
    if get_network(model) is None:
        take_pieces(model, build_word_encoder(name, [1]).initialize())


def _load(_: Any, content: bytes, device: torch.device) -> PieceNetwork | None:
    if not content:
        return None
    state = load(content)
    network = PieceNetwork(state["table"], state["splitter"], len(state["output.bias"]))
    network.load_state_dict(state)
    return network.to(device)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    words, ends = Words(docs), np.cumsum([len(doc) for doc in docs]).tolist()
    spellings, types = get_network(model).spell(words)
    distinct, backprop = model.shims[0](ArgsKwargs((spellings,), {}), is_train)
    # A blank token gets the row of zeros at the end.
    of_token = np.full(sum(map(len, docs)), len(distinct))
    of_token[words.flat_token] = types
    padded = torch.nn.functional.pad(distinct, (0, 0, 0, 1))
    vectors = padded.index_select(0, torch.as_tensor(of_token, device=padded.device))

    def backprop_tokens(d_vectors: list[Floats2d]) -> list[Doc]:
        gradient = to_tensor(model, model.ops.xp.concatenate(d_vectors))
        backprop(ArgsKwargs((vectors,), {"grad_tensors": [gradient]}))
        return []

    return model.ops.xp.split(to_array(model, vectors), ends)[:-1], backprop_tokens
