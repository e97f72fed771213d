"""Gradient descent for a head, with one cycle of the learning rate."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

from ..models.span.heads import Head
from ..progress import Reporter
from ..settings import Schedule

Batch = TypeVar("Batch")

# A small corpus gets smaller batches, so that it has this many steps.
_WANTED_STEPS = 200
_MIN_BATCH_WORDS = 256
_MAX_GRADIENT = 5.0


def plan(n_words: int, schedule: Schedule) -> tuple[int, int]:
    """The words in a batch, and the number of epochs."""
    wanted = n_words * schedule.epochs // _WANTED_STEPS
    size = min(max(wanted, _MIN_BATCH_WORDS), schedule.batch_words)
    return size, max(schedule.epochs, schedule.min_steps // (n_words // size + 1))


def descend(
    head: Head,
    draw_batches: Callable[[], Sequence[Batch]],
    loss: Callable[[Batch], torch.Tensor],
    epochs: int,
    schedule: Schedule,
    *others: torch.nn.Module,
    reporter: Reporter | None = None,
) -> None:
    """others (Module): Modules that learn with the head."""
    modules = torch.nn.ModuleList([head, *others])
    parameters = list(modules.parameters())
    optimizer = torch.optim.AdamW(parameters, weight_decay=schedule.weight_decay, fused=True)
    modules.train()
    head.dropout.p = schedule.dropout
    for epoch in (reporter or Reporter()).track(range(epochs), "Training", epochs):
        batches = draw_batches()
        for step, batch in enumerate(batches):
            progress = (epoch + (step + 0.5) / len(batches)) / epochs
            optimizer.param_groups[0]["lr"] = schedule.learn_rate * one_cycle(progress)
            loss(batch).backward()
            torch.nn.utils.clip_grad_norm_(parameters, _MAX_GRADIENT)
            optimizer.step()
            optimizer.zero_grad()


def one_cycle(progress: float) -> float:
    """A factor that rises to 1 in the first tenth of a run, and falls to 0 at its end."""
    return min(progress / 0.1, (1 - progress) / 0.9)
