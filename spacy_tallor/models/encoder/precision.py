"""Mixed precision for an encoder. Its weights and their gradients stay in float32."""

from typing import Any

import torch
from torch import nn


def choose_precision(device: torch.device, *, learning: bool) -> torch.dtype:
    """The type in which an encoder multiplies matrices."""
    if device.type != "cuda":
        return torch.float32
    with torch.cuda.device(device):
        if torch.cuda.is_bf16_supported(including_emulation=False):
            return torch.bfloat16
    # Small gradients would vanish in float16, unless the loss were scaled.
    return torch.float32 if learning else torch.float16


def run_encoder(transformer: nn.Module, inputs: dict[str, Any], *, learning: bool) -> Any:
    """The output of a Hugging Face model, in the precision that suits its device."""
    device = inputs["input_ids"].device
    precision = choose_precision(device, learning=learning)
    transformer.train(learning)
    with torch.set_grad_enabled(learning):
        if precision != torch.float32:
            with torch.autocast(device.type, precision):
                output = transformer(**inputs)
            # The activations of some encoders are too large for float16.
            if precision != torch.float16 or output.last_hidden_state.isfinite().all():
                return output
        return transformer(**inputs)


def describe_arithmetic(device: torch.device) -> list[str]:
    """What sets a device's vectors apart in a cache. For float32 on the CPU it is nothing."""
    precision = choose_precision(device, learning=False)
    plain = (device.type, precision) == ("cpu", torch.float32)
    return [] if plain else [device.type, str(precision)]
