"""Word vectors from a Hugging Face encoder, which spacy-transformers loads, trains and saves."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple, Self

import numpy as np
import spacy
import torch
from huggingface_hub.utils import enable_progress_bars
from spacy.tokens import Doc
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_shim import HFShim
from spacy_transformers.layers.hf_wrapper import HFWrapper
from spacy_transformers.layers.transformer_model import huggingface_from_pretrained
from thinc.api import ArgsKwargs, Model, Optimizer, PyTorchShim, torch2xp, xp2torch
from thinc.types import Floats2d
from torch.overrides import TorchFunctionMode
from transformers import AutoConfig
from transformers.utils import logging as hf_logging

from ...errors import InputError
from ...storage.privacy import hide_source
from ...text.words import Words
from .int8 import runs_in_int8, sum_layers
from .precision import describe_arithmetic, run_encoder
from .windows import PieceBatch, batch_windows, cut_windows, split_pieces

Encoder = Model[list[Doc], list[Floats2d]]


class _Settings(NamedTuple):
    name: str
    window: int
    grad_factor: float
    int8: bool
    half: bool


class PacedShim(PyTorchShim):
    """Learns at a multiple of the optimizer's rate. Adam would undo a scale on the gradient."""

    learn_rate_factor = 1.0

    @torch.no_grad()
    def predict(self, inputs: ArgsKwargs) -> Any:
        # Thinc's own switches the mode twice, which is a tenth of the time for a short text.
        module = self._model.eval() if self._model.training else self._model
        return module(*inputs.args, **inputs.kwargs)

    def finish_update(self, optimizer: Optimizer) -> None:
        # The optimizer's own `lr_scale` has no effect with RAdam.
        rate = optimizer.learn_rate
        optimizer.learn_rate = rate * self.learn_rate_factor
        try:
            super().finish_update(optimizer)
        finally:
            optimizer.learn_rate = rate
        # Thinc gives each weight a storage of its own, and cuDNN wants an LSTM's in one.
        for module in self._model.modules():
            if isinstance(module, torch.nn.LSTM):
                module.flatten_parameters()


class _NoRandomWeights(TorchFunctionMode):
    """Drawing them takes longer than reading those that replace them. It holds for one thread."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__name__", None) in ("kaiming_uniform_", "normal_", "uniform_"):
            return args[0] if args else kwargs["tensor"]
        return func(*args, **kwargs or {})


class _EncoderShim(PacedShim, HFShim):
    def __call__(self, inputs: ArgsKwargs, is_train: bool) -> tuple[Any, Callable]:
        # Thinc's own call knows only float16, and turns off any autocast around it.
        output = run_encoder(self._model, inputs.kwargs, learning=is_train)
        return output, lambda grads: torch.autograd.backward(*grads.args, **grads.kwargs)

    def to_bytes(self) -> bytes:
        if self._model is not None:
            hide_source(self._model)
        return super().to_bytes()

    def from_bytes(self, bytes_data: bytes) -> Self:
        with _NoRandomWeights():
            return super().from_bytes(bytes_data)

    def __getstate__(self) -> tuple[dict[str, Any], bytes]:
        """For spawned workers. The hooks that collect hidden states would not pickle."""
        return {**vars(self), "_model": None, "_hfmodel": None}, self.to_bytes()

    def __setstate__(self, state: tuple[dict[str, Any], bytes]) -> None:
        vars(self).update(state[0])
        self.from_bytes(state[1])


@spacy.registry.architectures("spacy_tallor.WordEncoder.v1")
def build_word_encoder(
    name: str,
    layers: Sequence[int],
    window: int = 126,
    grad_factor: float = 0.0,
    learn_rate_factor: float = 0.03,
    int8: bool = False,
    half: bool = False,
) -> Model[list[Doc], list[Floats2d]]:
    """Give each token the mean of its word pieces over some layers of an encoder.

    It covers Docs of any length, encodes no word twice, and drops the layers that it does not
    use. A blank token gets zeros.

    name (str): A Hugging Face model or a local folder. It is read only by `initialize`.
    layers (Sequence[int]): The layers to average, from 1. Any past the top means the top.
    window (int): The most word pieces that the encoder sees at once.
    grad_factor (float): Scales the encoder's gradient. 0 freezes it, and 1 fine-tunes it.
    learn_rate_factor (float): The encoder's learning rate, as a multiple of the optimizer's.
    int8 (bool): On a CPU, run a BERT, RoBERTa or MPNet with 8-bit weights whenever it is not
        learning. That is twice as fast, and moves the vectors a little.
    half (bool): Round the vectors to half precision, in which `bootstrap` and `train` hold them.
    """
    if not layers or min(layers) < 0 or max(layers) < 1:
        raise InputError("The encoder's `layers` must list at least one layer, counted from 1.")
    unloaded = HFObjects(None, None, None)
    wrapper = HFWrapper(unloaded, convert_inputs=_to_torch, convert_outputs=_pool_words)
    wrapper.shims[0] = shim = _EncoderShim(unloaded)
    shim.learn_rate_factor = float(learn_rate_factor)
    wrapper.attrs["layers"] = list(layers)
    model: Encoder = Model(
        "word_encoder", _forward, init=_init, layers=[wrapper], dims={"nO": None}
    )
    # Thinc saves plain attributes with the weights, where they would override the config.
    # A lambda would not pickle for spawned workers.
    model.attrs["settings"] = partial(_Settings, name, int(window), float(grad_factor), int8, half)
    return model


def is_word_encoder(model: Model) -> bool:
    return model.name == "word_encoder"


def hf_objects(encoder: Encoder) -> HFObjects:
    """The tokenizer and the torch module of an initialized encoder."""
    return encoder.layers[0].shims[0]._hfmodel  # type: ignore[attr-defined]


def arithmetic(encoder: Encoder) -> list[str]:
    """What the vectors depend on besides the weights and the input."""
    if _uses_int8(encoder):
        return ["int8", version("onnxruntime")]
    return describe_arithmetic(hf_objects(encoder).transformer.device)


def batch_words(encoder: Encoder, words: Words) -> Iterator[PieceBatch]:
    window = encoder.attrs["settings"]().window
    tokenizer = hf_objects(encoder).tokenizer
    pieces = split_pieces(tokenizer, words.text)
    # An encoder sees no layout, and would read the items of a list as one long name.
    pauses = set((words.after_bare_break.nonzero()[0] - 1).tolist())
    for comma in split_pieces(tokenizer, [","] * bool(pauses)):
        for row in pauses:
            pieces[row] = [*pieces[row], comma[-1]]
    return batch_windows(tokenizer, pieces, list(cut_windows(words, pieces, window)), pauses)


def encode_batch(encoder: Encoder, batch: PieceBatch) -> np.ndarray:
    """The vectors of `batch.rows`."""
    return encoder.ops.to_numpy(_predict(encoder, batch))


def _uses_int8(encoder: Encoder) -> bool:
    return encoder.attrs["settings"]().int8 and runs_in_int8(hf_objects(encoder).transformer)


def _predict(encoder: Encoder, batch: PieceBatch) -> Any:
    if not _uses_int8(encoder):
        return encoder.layers[0].predict(batch)
    layers = encoder.layers[0].attrs["layers"]
    total = sum_layers(hf_objects(encoder).transformer, layers, batch)
    return _average(total, batch, len(layers)).numpy()


def _init(model: Encoder, X: Any = None, Y: Any = None) -> None:
    if hf_objects(model).transformer is not None:
        return
    name = model.attrs["settings"]().name
    wrapper = model.layers[0]
    try:
        with _quiet_loading():
            depth = AutoConfig.from_pretrained(name).num_hidden_layers
            layers = [min(layer, depth) for layer in wrapper.attrs["layers"]]
            loaded = huggingface_from_pretrained(name, {}, {"num_hidden_layers": max(layers)})
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the encoder {name!r}. Give the name of a Hugging Face model that can "
            f"be downloaded, or a folder that holds one. ({str(error).splitlines()[0]})"
        ) from None
    # Checkpoints may be saved in half precision, which CPUs run slowly and Thinc cannot train.
    loaded.transformer.float()
    loaded.transformer.config.dtype = torch.float32
    wrapper.attrs["layers"] = layers
    shim: Any = wrapper.shims[0]
    shim._hfmodel, shim._model = loaded, loaded.transformer
    model.set_dim("nO", loaded.transformer.config.hidden_size)


@contextmanager
def _quiet_loading() -> Iterator[None]:
    """Leaving layers out is intended, so spare the user a report on each unused weight."""
    verbosity, bars = hf_logging.get_verbosity(), hf_logging.is_progress_bar_enabled()
    hf_logging.set_verbosity_error()
    if bars:
        hf_logging.disable_progress_bar()
        # That turns off the bars of downloads too, which are long enough to need one.
        enable_progress_bars()
    try:
        yield
    finally:
        hf_logging.set_verbosity(verbosity)
        if bars:
            hf_logging.enable_progress_bar()


def _forward(model: Encoder, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    settings = model.attrs["settings"]()
    learning = is_train and settings.grad_factor > 0
    words = Words(docs)
    lengths = [len(doc) for doc in docs]
    vectors = model.ops.alloc2f(sum(lengths), model.get_dim("nO"))
    backprops = []
    for batch in batch_words(model, words):
        tokens = model.ops.xp.asarray(words.flat_token[batch.rows])
        if learning:
            vectors[tokens], backprop = model.layers[0](batch, True)
            backprops.append((tokens, backprop))
        else:
            means = _predict(model, batch)
            vectors[tokens] = means.astype("float16") if settings.half else means

    def backprop_words(d_vectors: list[Floats2d]) -> list[Doc]:
        gradient = model.ops.xp.concatenate(d_vectors)
        for tokens, backprop in backprops:
            backprop(gradient[tokens] * settings.grad_factor)
        return []

    return model.ops.xp.split(vectors, np.cumsum(lengths)[:-1].tolist()), backprop_words


def _to_torch(wrapper: Model, batch: PieceBatch, is_train: bool) -> tuple[ArgsKwargs, Callable]:
    device = wrapper.shims[0].device  # type: ignore[attr-defined]
    inputs = {
        "input_ids": torch.as_tensor(batch.ids, device=device),
        "attention_mask": torch.as_tensor(batch.mask, device=device),
        "output_hidden_states": True,
    }
    return ArgsKwargs(args=(), kwargs=inputs), lambda d_inputs: []


def _pool_words(
    wrapper: Model, batch_and_output: tuple[PieceBatch, Any], is_train: bool
) -> tuple[Any, Callable]:
    batch, output = batch_and_output
    layers = wrapper.attrs["layers"]
    total: Any = sum(output.hidden_states[layer].float() for layer in layers)
    means = _average(total, batch, len(layers))

    def backprop(d_means: Floats2d) -> ArgsKwargs:
        gradient = xp2torch(d_means, device=means.device)
        return ArgsKwargs(args=(means,), kwargs={"grad_tensors": [gradient]})

    return torch2xp(means.detach(), ops=wrapper.ops), backprop


def _average(total: torch.Tensor, batch: PieceBatch, n_layers: int) -> torch.Tensor:
    """Each word's mean over its pieces and the layers, from the layers' sum at each position."""
    states = total.flatten(0, 1)
    # Found by NumPy, since a GPU would have to stop and report the size of each.
    positions = np.flatnonzero(batch.owners >= 0)
    words = batch.owners.ravel()[positions]
    owned, owners, counts = (
        torch.as_tensor(array, device=states.device)
        for array in (positions, words, np.bincount(words))
    )
    sums = states.new_zeros(len(batch.rows), states.shape[1])
    sums.index_add_(0, owners, states[owned])
    return sums / (counts * n_layers)[:, None]
