"""The layers of a BERT-like encoder as an ONNX graph with 8-bit weights, for one window.

It is built from the loaded weights in under a second, where torch's exporter would take many.
"""

from collections.abc import Sequence
from typing import Any

import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

_STATES, _POSITION_BIAS = "states", "position_bias"

# With more, the products overflow on processors that lack VNNI.
_MAX_WEIGHT = 63
_TINY = 1e-12
_OWN_OPERATORS = "com.microsoft"
_OPSETS = {"": 17, _OWN_OPERATORS: 1}
_IR_VERSION = 9


def build_graph(transformer: Any, layers: Sequence[int], *, biased: bool) -> bytes:
    """A model that maps a window's embeddings to the sum of some layers' states.

    biased (bool): Whether attention takes a bias for each pair of positions, as MPNet's does.
    """
    graph, states = _Graph(), [_STATES]
    for block in transformer.encoder.layer:
        states.append(graph.block(states[-1], block, transformer.config, biased))
    total = graph.node("Sum", *(states[layer] for layer in layers))
    inputs = [_STATES, _POSITION_BIAS] if biased else [_STATES]
    return graph.serialize(inputs, total)


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self) -> None:
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        empty = helper.make_graph([], "encoder", [], [])
        self._model = helper.make_model(empty, opset_imports=opsets, ir_version=_IR_VERSION)
        self._graph = self._model.graph

    def serialize(self, inputs: Sequence[str], output: str) -> bytes:
        *given, made = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
            for name in [*inputs, output]
        )
        self._graph.input.extend(given)
        self._graph.output.append(made)
        return self._model.SerializeToString()

    def block(self, states: str, block: nn.Module, config: Any, biased: bool) -> str:
        *attending, mix, expand, reduce = (m for m in block.modules() if isinstance(m, nn.Linear))
        first_norm, last_norm = (m for m in block.modules() if isinstance(m, nn.LayerNorm))
        levelled = self.level(states)
        attended = self.node(
            "MultiHeadAttention",
            *(self.node("Add", self.product(levelled, layer), layer.bias) for layer in attending),
            *(["", "", _POSITION_BIAS] if biased else []),
            num_heads=config.num_attention_heads,
            domain=_OWN_OPERATORS,
        )
        states = self.add_and_norm(attended, mix, states, first_norm)
        wide = self.product(self.level(states), expand)
        wide = self.node("BiasGelu", wide, expand.bias, domain=_OWN_OPERATORS)
        return self.add_and_norm(wide, reduce, states, last_norm)

    def add_and_norm(self, states: str, layer: nn.Linear, skipped: str, norm: nn.LayerNorm) -> str:
        product = self.product(self.level(states), layer)
        inputs = product, skipped, norm.weight, norm.bias, layer.bias
        return self.node("SkipLayerNormalization", *inputs, epsilon=norm.eps, domain=_OWN_OPERATORS)

    def level(self, states: str) -> tuple[str, str]:
        """Each piece's state divided by its peak, and the peaks.

        A few pieces have huge values, which would leave the others only a few of the 256 steps.
        """
        peaks = self.node("ReduceMax", self.node("Abs", states), axes=[-1])
        peaks = self.node("Max", peaks, torch.tensor(_TINY))
        return self.node("Div", states, peaks), peaks

    def product(self, levelled: tuple[str, str], layer: nn.Linear) -> str:
        """A linear layer without its bias, which the next operator adds at less cost."""
        (states, peaks), weight = levelled, layer.weight.detach()
        steps = weight.abs().amax(dim=1).clamp(min=_TINY) / _MAX_WEIGHT
        whole = (weight / steps[:, None]).round_().to(torch.int8).T
        product = self.node("DynamicQuantizeMatMul", states, whole, steps, domain=_OWN_OPERATORS)
        return self.node("Mul", product, peaks)

    def node(self, operator: str, *inputs: str | torch.Tensor, **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        result = f"node{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, tensor: torch.Tensor) -> str:
        name = f"constant{len(self._graph.initializer)}"
        array = tensor.detach().contiguous().numpy()
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name
