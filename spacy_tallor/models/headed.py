"""A Thinc model that is a torch head on top of any layer that gives tokens vectors."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from safetensors.torch import load, save
from spacy.tokens import Doc
from spacy_transformers.layers import TransformerListener
from thinc.api import ArgsKwargs, Model, get_torch_default_device, torch2xp, xp2torch
from thinc.types import Floats2d

from ..errors import InputError
from ..text.vectors import EncodedWords
from ..text.words import Ints, Words
from .encoder.word_encoder import PacedShim
from .span.heads import Head

_MIN_SAMPLE_WORDS = 100


def build_headed(
    name: str,
    forward: Callable,
    tok2vec: Model[list[Doc], list[Floats2d]],
    make_head: partial,
    learn_rate_factor: float,
    **attrs: Any,
) -> Model:
    """make_head (partial): A `Head` class that still needs its numbers of inputs and classes."""
    # Closures would not pickle for spawned workers.
    load_head = partial(_load_head, make_head)
    shim = PacedShim(None, serialize_model=save_weights, deserialize_model=load_head)
    shim.learn_rate_factor = float(learn_rate_factor)
    return Model(
        name,
        forward,
        init=_init,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[shim],
        dims={"nO": None},
        attrs={"make_head": make_head, "dropout_rate": 0.0, **attrs},
    )


def get_head(model: Model) -> Any:
    """The model's `Head`, or None before it is initialized."""
    return model.shims[0]._model


def apply_head(
    model: Model, words: Words, batches: Iterable[Any], is_train: bool, *arguments: Any
) -> tuple[list[Any], Callable[[Sequence[torch.Tensor], Sequence[torch.Tensor]], None]]:
    """Run the head on batches that name their `rows`.

    RETURNS: Each batch's output, and a callback that takes a tensor of each and its gradient.
    """
    if isinstance(words, EncodedWords) and not is_train:
        stored = (
            ArgsKwargs((vectors_of(model, words, b.rows), b, *arguments), {}) for b in batches
        )
        return list(map(model.shims[0].predict, stored)), lambda *_: None
    if not is_train:
        _require_upstream(model, words.docs)
    by_doc, backprop_tokens = model.get_ref("tok2vec")(words.docs, is_train)
    vectors = _join(model, by_doc)
    get_head(model).dropout.p = model.attrs["dropout_rate"]
    outputs, steps = [], []
    for batch in batches:
        tokens = torch.as_tensor(words.flat_token[batch.rows], device=vectors.device)
        inputs = vectors.index_select(0, tokens).requires_grad_(is_train)
        output, backprop = model.shims[0](ArgsKwargs((inputs, batch, *arguments), {}), is_train)
        outputs.append(output)
        steps.append((tokens, backprop))

    def backprop_head(tensors: Sequence[torch.Tensor], gradients: Sequence[torch.Tensor]) -> None:
        d_vectors = torch.zeros_like(vectors)
        for (tokens, backprop), tensor, gradient in zip(steps, tensors, gradients, strict=True):
            d_inputs = backprop(ArgsKwargs((tensor,), {"grad_tensors": [gradient]})).args[0]
            d_vectors.index_add_(0, tokens, d_inputs)
        ends = np.cumsum([len(doc) for doc in words.docs])
        backprop_tokens(model.ops.xp.split(to_array(model, d_vectors), ends[:-1].tolist()))

    return outputs, backprop_head


def device_of(model: Model) -> torch.device:
    return model.shims[0].device  # type: ignore[attr-defined]


def to_tensor(model: Model, array: Any) -> torch.Tensor:
    """An array of NumPy or CuPy, on the device of the model's torch module."""
    return xp2torch(array, device=device_of(model))


def to_array(model: Model, tensor: torch.Tensor) -> Any:
    """A tensor, as the kind of array that the model's Thinc layers use."""
    return torch2xp(tensor.detach(), ops=model.ops)


def vectors_of(model: Model, words: EncodedWords, rows: Ints) -> torch.Tensor:
    """The vectors that `words` holds for some rows, ready for the model's head."""
    return torch.tensor(words.vectors[rows], device=device_of(model)).float()


def save_weights(module: torch.nn.Module | None) -> bytes:
    # Copies, because safetensors refuses the one shared buffer that an LSTM keeps on a GPU.
    return save({k: v.cpu().clone() for k, v in module.state_dict().items()}) if module else b""


def _load_head(make_head: Any, _: Any, content: bytes, device: torch.device) -> Head | None:
    if not content:
        return None
    state = load(content)
    head = make_head(len(state["center"]), make_head.func.count_classes(state))
    # A buffer's size may depend on the training data.
    for name, _ in head.named_buffers():
        setattr(head, name, state[name])
    head.load_state_dict(state)
    return head.to(device)


def _require_upstream(model: Model, docs: list[Doc]) -> None:
    """A listener whose `transformer` did not run would predict from zeros."""
    listens = any(isinstance(node, TransformerListener) for node in model.walk())
    if listens and any(getattr(doc._, "trf_data", None) is None for doc in docs if len(doc)):
        raise InputError(
            f"{model.name} listens to a `transformer` that has not run. Enable that component, or "
            f"add it before {model.name} from the same source."
        )


def _init(model: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=X)
    head = model.attrs["make_head"](tok2vec.get_dim("nO"), model.get_dim("nO"))
    model.shims[0]._model = head.to(get_torch_default_device())
    words = Words(X or [])
    if len(words) >= _MIN_SAMPLE_WORDS:
        # A head learns much sooner from standardized vectors. A listener has only zeros as yet.
        sample = _join(model, tok2vec.predict(words.docs))[words.flat_token]
        if sample.any():
            head.fit_inputs(sample)


def _join(model: Model, by_doc: list[Floats2d]) -> torch.Tensor:
    # A listener gives an empty Doc no width.
    return to_tensor(model, model.ops.xp.concatenate([array for array in by_doc if len(array)]))
