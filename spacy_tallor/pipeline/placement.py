"""Where a component runs: on the device that was chosen, and safely in a forked process."""

import os
from functools import cache

import torch
from thinc.api import get_torch_default_device

from ..errors import InputError


@cache
def make_forks_safe() -> None:
    """A forked worker would wait for ever on the parent's OpenMP threads, which it lacks."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def check_placement(name: str, device: torch.device, maker: int) -> None:
    """
    device (torch.device): Where the component's weights are.
    maker (int): The id of the process that made the component.
    """
    if device.type != "cpu" and maker != os.getpid():
        raise InputError(
            f"{name} is on a GPU, which another process cannot inherit. Use n_process=1, or load "
            "the pipeline in each process."
        )
    chosen = get_torch_default_device()
    # Tensors are on "mps:0", which Thinc calls "mps".
    if (device.type, device.index or 0) != (chosen.type, chosen.index or 0):
        raise InputError(
            f"{name} was loaded on {device}, but this thread now uses {chosen}. Call "
            "spacy_tallor.use_gpu before loading the pipeline, and in each thread that runs it."
        )
