"""The Thinc model of `span_tagger`: token vectors from any layer, then a head."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np
import spacy
import torch
from safetensors.torch import load, save
from spacy.tokens import Doc
from spacy_transformers.layers import TransformerListener
from thinc.api import ArgsKwargs, Model, get_torch_default_device, torch2xp, xp2torch
from thinc.types import Floats2d

from ..errors import InputError
from ..words import Ints, Words
from .encoder import PacedShim
from .heads import HEADS, SpanHead
from .span_batches import SpanBatch, SpanBatcher

SpanModel = Model[tuple[Words, Ints], Floats2d]

_BATCH_WORDS = 2048
_MIN_SAMPLE_WORDS = 100


@spacy.registry.architectures("spacy_tallor.SpanTagger.v1")
def build_span_model(
    tok2vec: Model[list[Doc], list[Floats2d]],
    head: Literal["projection", "recurrent"] = "projection",
    width: int = 64,
    max_width: int = 8,
    learn_rate_factor: float = 1.0,
) -> Model:
    """Map words and sorted spans to logits, with one column for no entity and then the labels.

    tok2vec (Model): Gives each token a vector: a `WordEncoder`, a listener or any other.
    head (str): "projection", or the paper's slower "recurrent".
    width (int): The size of a span's hidden layer.
    max_width (int): The most words in a span.
    learn_rate_factor (float): The head's learning rate, as a multiple of the optimizer's.
    """
    # Closures would not pickle for spawned workers.
    make_head = partial(HEADS[head], width=width, max_width=max_width)
    load_head = partial(_load_head, make_head)
    shim = PacedShim(None, serialize_model=_save_head, deserialize_model=load_head)
    shim.learn_rate_factor = float(learn_rate_factor)
    return Model(
        "span_tagger",
        _forward,
        init=_init,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[shim],
        dims={"nO": None},
        attrs={"make_head": make_head, "max_width": max_width, "dropout_rate": 0.0},
    )


def get_head(model: SpanModel) -> SpanHead:
    return model.shims[0]._model


def _save_head(head: SpanHead | None) -> bytes:
    # Copies, because safetensors refuses the one shared buffer that an LSTM keeps on a GPU.
    return save({k: v.clone() for k, v in head.state_dict().items()}) if head else b""


def _load_head(
    make_head: Callable[[int, int], SpanHead], _: Any, content: bytes, device: torch.device
) -> SpanHead | None:
    if not content:
        return None
    state = load(content)
    head = make_head(len(state["center"]), len(state["output.bias"]))
    head.load_state_dict(state)
    return head.to(device)


def _require_upstream(model: SpanModel, docs: list[Doc]) -> None:
    """A listener whose `transformer` did not run would predict from zeros."""
    listens = any(isinstance(node, TransformerListener) for node in model.walk())
    if listens and any(getattr(doc._, "trf_data", None) is None for doc in docs if len(doc)):
        raise InputError(
            "span_tagger listens to a `transformer` that has not run. Enable that component, or "
            "add it before span_tagger from the same source."
        )


def _init(model: SpanModel, X: list[Doc] | None = None, Y: Any = None) -> None:
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=X)
    head = model.attrs["make_head"](tok2vec.get_dim("nO"), model.get_dim("nO"))
    model.shims[0]._model = head.to(get_torch_default_device())
    words = Words(X or [])
    if len(words) >= _MIN_SAMPLE_WORDS:
        # A head learns much sooner from standardized vectors. A listener has only zeros as yet.
        sample = _join(model, tok2vec.predict(words.docs))[words.flat_token]
        if sample.any():
            head.fit_inputs(xp2torch(sample))


def _join(model: SpanModel, by_doc: list[Floats2d]) -> Any:
    # A listener gives an empty Doc no width.
    return model.ops.xp.concatenate([array for array in by_doc if len(array)])


def _forward(
    model: SpanModel, words_and_spans: tuple[Words, Ints], is_train: bool
) -> tuple[Floats2d, Callable]:
    words, spans = words_and_spans
    ops: Any = model.ops  # Thinc's array types refuse NumPy's as indices.
    shim = model.shims[0]
    if not is_train:
        _require_upstream(model, words.docs)
    by_doc, backprop_tokens = model.get_ref("tok2vec")(words.docs, is_train)
    vectors = _join(model, by_doc)
    get_head(model).dropout.p = model.attrs["dropout_rate"]
    logits = ops.alloc2f(len(spans), model.get_dim("nO"))
    steps: list[tuple[SpanBatch, torch.Tensor, Callable]] = []
    for batch in SpanBatcher(words, model.attrs["max_width"])(spans, _BATCH_WORDS):
        inputs = xp2torch(vectors[words.flat_token[batch.rows]], requires_grad=is_train)
        scores, backprop = shim(ArgsKwargs((inputs, batch), {}), is_train)
        logits[batch.members] = torch2xp(scores)
        if is_train:
            steps.append((batch, scores, backprop))

    def backprop_spans(d_logits: Any) -> None:
        d_vectors = ops.alloc2f(*vectors.shape)
        for batch, scores, backprop in steps:
            gradient = xp2torch(d_logits[batch.members])
            d_inputs = backprop(ArgsKwargs((scores,), {"grad_tensors": [gradient]})).args[0]
            tokens = ops.asarray1i(words.flat_token[batch.rows])
            ops.scatter_add(d_vectors, tokens, torch2xp(d_inputs))
        ends = np.cumsum([len(doc) for doc in words.docs])
        backprop_tokens(ops.xp.split(d_vectors, ends[:-1].tolist()))

    return logits, backprop_spans
