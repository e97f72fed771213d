"""The layers of a BERT-like encoder as an ONNX graph with 8-bit weights, for one window.

It is built from the loaded weights in under a second, where torch's exporter would take many.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

_STATES, _POSITION_BIAS = "states", "position_bias"

# With more, the products overflow on processors that lack VNNI.
_MAX_WEIGHT = 63
_SAMPLE_PIECES = 48
_MAX_SHARE = 16
_TINY = 1e-12
_OWN_OPERATORS = "com.microsoft"
_OPSETS = {"": 17, _OWN_OPERATORS: 1}
_IR_VERSION = 9


@torch.no_grad()
def build_graph(transformer: Any, layers: Sequence[int], *, biased: bool) -> bytes:
    """A model that maps a window's embeddings to the sum of some layers' states.

    biased (bool): Whether attention takes a bias for each pair of positions, as MPNet's does.
    """
    graph, states = _Graph(_sample_inputs(transformer)), [_STATES]
    for block in transformer.encoder.layer:
        states.append(graph.block(states[-1], block, transformer.config, biased))
    total = graph.node("Sum", *(states[layer] for layer in layers))
    inputs = [_STATES, _POSITION_BIAS] if biased else [_STATES]
    return graph.serialize(inputs, total)


def _sample_inputs(transformer: Any) -> dict[nn.Module, torch.Tensor]:
    """The peak of each input of each linear layer, on pieces from all over the vocabulary."""
    peaks = {}

    def note(layer: nn.Module, inputs: tuple[torch.Tensor]) -> None:
        peaks[layer] = inputs[0].abs().flatten(end_dim=-2).amax(dim=0)

    ids = torch.arange(_SAMPLE_PIECES) * transformer.config.vocab_size // _SAMPLE_PIECES
    with ExitStack() as stack:
        for layer in transformer.encoder.modules():
            if isinstance(layer, nn.Linear):
                stack.enter_context(layer.register_forward_pre_hook(note))
        transformer.eval()(input_ids=ids[None])
    return peaks


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, input_peaks: dict[nn.Module, torch.Tensor]) -> None:
        self._input_peaks = input_peaks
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
        products = zip(self.balanced_products(states, *attending), attending, strict=True)
        attended = self.node(
            "MultiHeadAttention",
            *(self.node("Add", product, layer.bias) for product, layer in products),
            *(["", "", _POSITION_BIAS] if biased else []),
            num_heads=config.num_attention_heads,
            domain=_OWN_OPERATORS,
        )
        states = self.add_and_norm(attended, mix, states, first_norm)
        [wide] = self.balanced_products(states, expand)
        wide = self.node("BiasGelu", wide, expand.bias, domain=_OWN_OPERATORS)
        return self.add_and_norm(wide, reduce, states, last_norm)

    def add_and_norm(self, states: str, layer: nn.Linear, skipped: str, norm: nn.LayerNorm) -> str:
        [product] = self.products(states, layer.weight)
        inputs = product, skipped, norm.weight, norm.bias, layer.bias
        return self.node("SkipLayerNormalization", *inputs, epsilon=norm.eps, domain=_OWN_OPERATORS)

    def balanced_products(self, states: str, *layers: nn.Linear) -> list[str]:
        """Some dimensions are always huge, so the weights take a share of their size."""
        weights = torch.stack([layer.weight.abs().amax(dim=0) for layer in layers]).amax(dim=0)
        ratios = self._input_peaks[layers[0]].clamp(min=_TINY) / weights.clamp(min=_TINY)
        # Powers of two, so that the last bits of the sample's states do not matter.
        shares = (ratios.log2() / 2).round().exp2()
        shares = shares.clamp(min=shares.median() / _MAX_SHARE, max=shares.median() * _MAX_SHARE)
        balanced = self.node("Div", states, shares)
        return self.products(balanced, *(layer.weight * shares for layer in layers))

    def products(self, states: str, *weights: torch.Tensor) -> list[str]:
        """Linear layers without their biases, which the next operator adds at less cost."""
        # A few pieces have huge values, which would leave the others only a few of the 256 steps.
        peaks = self.node("ReduceMax", self.node("Abs", states), axes=[-1])
        peaks = self.node("Max", peaks, torch.tensor(_TINY))
        level, results = self.node("Div", states, peaks), []
        for weight in weights:
            steps = weight.abs().amax(dim=1).clamp(min=_TINY) / _MAX_WEIGHT
            whole = (weight / steps[:, None]).round_().to(torch.int8).T
            product = self.node("DynamicQuantizeMatMul", level, whole, steps, domain=_OWN_OPERATORS)
            results.append(self.node("Mul", product, peaks))
        return results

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
