"""A device that computes on the CPU, but refuses what a GPU would refuse.

It poses as Apple's "mps", the GPU that Thinc drives without CuPy.
"""

from contextlib import contextmanager

import pytest
import torch
from thinc.api import use_ops
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

DEVICE = torch.device("mps", 0)
_CPU = torch.device("cpu")
# These take tensors of both devices: to copy, as indices, or as the sizes of a packed sequence.
_MIXING = {"copy_", "lstm", "_pack_padded_sequence", "_pad_packed_sequence", "backward", "__set__"}
_INDEXING = {"__getitem__", "__setitem__"}
_UNTOUCHED = {"_parse_to", "device", "_has_compatible_shallow_copy_type", "untyped_storage"}


@contextmanager
def simulated_gpu():
    with pytest.MonkeyPatch.context() as patch, use_ops("mps"), _Mode():
        patch.setattr(torch.mps, "get_rng_state", lambda device: None)
        patch.setattr(torch.mps, "set_rng_state", lambda state, device: None)
        yield


def _is_there(tensor):
    # The mark is on the storage, so that views and parameters share it.
    return hasattr(tensor.untyped_storage(), "simulated")


def _mark(tensor):
    tensor.untyped_storage().simulated = True


def _tensors(*values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, Tensor)]


def _move(tensor, device, dtype=None):
    there = _is_there(tensor) if device is None else device.type == DEVICE.type
    moved = tensor.to(dtype or tensor.dtype, copy=there != _is_there(tensor))
    if there:
        _mark(moved)
    return moved


class _Mode(TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), func.__name__
        if name in _UNTOUCHED:
            return func(*args, **kwargs)
        if func == Tensor.device.__get__:
            return DEVICE if _is_there(args[0]) else func(*args)
        if name == "cpu":
            return _move(args[0], _CPU)
        if name == "to":
            return _move(args[0], *torch._C._nn._parse_to(*args[1:], **kwargs)[:2])
        if kwargs.get("device") is not None and torch.device(kwargs["device"]).type != "meta":
            return _move(func(*args, **kwargs | {"device": _CPU}), torch.device(kwargs["device"]))
        inputs = _tensors(args, kwargs)
        if not any(map(_is_there, inputs)):
            return func(*args, **kwargs)
        if name in ("numpy", "__array__") and not kwargs.get("force"):
            raise TypeError("A tensor on the GPU was read as a NumPy array.")
        checked = _tensors(args[0], args[2:]) if name in _INDEXING else inputs
        if name not in _MIXING and any(t.dim() and not _is_there(t) for t in checked):
            raise RuntimeError(f"{name} got tensors on both the CPU and the GPU.")
        result = func(*args, **kwargs)
        if name != "copy_":
            # The sizes of a packed sequence stay on the CPU.
            for tensor in _tensors(result)[: 1 if "_pack" in name else None]:
                _mark(tensor)
        return result
