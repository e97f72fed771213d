"""Let components that run torch work under `nlp.pipe(n_process=2)`."""

import os
from functools import cache

import torch


@cache
def make_forks_safe() -> None:
    """A forked worker would wait for ever on the parent's OpenMP threads, which it lacks."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
