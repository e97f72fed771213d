"""Run an encoder with 8-bit weights on ONNX Runtime, about twice as fast as torch does.

Each window runs alone on one thread, so its states never depend on the batch or on the cores.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch

from .windows import PieceBatch

# Their layers are alike: attention and then two linear maps, each followed by a norm.
_FAMILIES = frozenset({"bert", "camembert", "mpnet", "roberta", "xlm-roberta"})

_sessions: WeakKeyDictionary[torch.nn.Module, tuple[bytes, Any]] = WeakKeyDictionary()


def runs_in_int8(transformer: Any) -> bool:
    config = transformer.config
    usual = config.model_type in _FAMILIES and config.hidden_act == "gelu"
    return usual and not getattr(config, "is_decoder", False) and transformer.device.type == "cpu"


@torch.no_grad()
def sum_layers(transformer: Any, layers: Sequence[int], batch: PieceBatch) -> torch.Tensor:
    """The sum of some layers' states, for each window and position of a batch."""
    session = _session(transformer, layers)
    states = transformer.embeddings.eval()(input_ids=torch.as_tensor(batch.ids)).numpy()
    bias = None
    if _is_biased(transformer):
        bias = transformer.encoder.compute_position_bias(torch.as_tensor(states[:1])).numpy()
    names = [given.name for given in session.get_inputs()]

    def run(window: np.ndarray, length: int) -> None:
        inputs = [window[None, :length], *([] if bias is None else [bias[..., :length, :length]])]
        window[:length] = session.run(None, dict(zip(names, inputs, strict=True)))[0][0]

    # A pool of the runtime's own would not survive a fork.
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        list(pool.map(run, states, batch.mask.sum(axis=1)))
    return torch.from_numpy(states)


def _is_biased(transformer: Any) -> bool:
    return hasattr(transformer.encoder, "compute_position_bias")


def _session(transformer: Any, layers: Sequence[int]) -> Any:
    # Any training moves the last bias, so it tells whether the weights have changed.
    *_, last_bias = transformer.encoder.layer[-1].parameters()
    stamp = last_bias.numpy(force=True).tobytes()
    known, session = _sessions.get(transformer, (None, None))
    if known != stamp:
        session = _open_session(transformer, layers)
        _sessions[transformer] = stamp, session
    return session


def _open_session(transformer: Any, layers: Sequence[int]) -> Any:
    # Unless this is set before it starts, the runtime reports its use to its maker.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    from .int8_graph import build_graph

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # It would plan memory anew for each length of window.
    options.enable_mem_pattern = False
    graph = build_graph(transformer, layers, biased=_is_biased(transformer))
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
