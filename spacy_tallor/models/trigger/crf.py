"""A linear-chain CRF over BIOES tags: 0 is O, and then each label has B, I, E and S.

The recursions are in NumPy with their own gradient, many times faster than autograd's steps.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...text.spans import LabelledSpans, members, pack, unpack, widths
from ...text.words import Ints, Mask

UNKNOWN = -1

_B, _I, _E, _S, _O = range(5)
_N_ROLES = 4


def count_tags(n_labels: int) -> int:
    return 1 + _N_ROLES * n_labels


def to_tags(entities: LabelledSpans, unlabelled: Mask) -> Ints:
    """The tag of each word, or `UNKNOWN`, for entities that do not overlap."""
    tags = np.where(unlabelled, UNKNOWN, 0)
    starts, ends = unpack(entities.spans)
    first_tags, sizes = 1 + _N_ROLES * entities.labels, widths(entities.spans)
    tags[members(entities.spans)] = np.repeat(first_tags + _I, sizes)
    tags[ends - 1] = first_tags + _E
    tags[starts] = first_tags + np.where(sizes == 1, _S, _B)
    return tags


def _roles(n_tags: int) -> tuple[Ints, Mask, Mask]:
    """Each tag's label, whether it leaves an entity open, and whether it continues one."""
    labels, roles = np.divmod(np.arange(n_tags) - 1, _N_ROLES)
    roles[0] = _O
    return labels, np.isin(roles, [_B, _I]), np.isin(roles, [_I, _E])


class Lattice:
    """The forward and backward passes over sequences that are laid end to end.

    log_totals (ndarray): For each word, its part of its sequence's log partition function.
    """

    def __init__(self, emissions: np.ndarray, transitions: np.ndarray, lengths: Ints) -> None:
        labels, opens, continues = _roles(len(transitions))
        legal = np.where(opens[:, None], continues & (labels[:, None] == labels), ~continues)
        self.moves = moves = np.exp(transitions.astype(np.float64)) * legal
        # Words are put in the order of their positions, with the longest sequence first.
        self.positions = members(pack(0, lengths))
        order = np.lexsort((np.repeat(-lengths, lengths), self.positions))
        sizes = np.bincount(self.positions).tolist()
        offsets = np.cumsum([0, *sizes]).tolist()
        steps = [
            (slice(before, before + size), slice(start, start + size))
            for before, start, size in zip(offsets, offsets[1:], sizes[1:], strict=False)
        ]
        peaks = emissions.max(axis=1, keepdims=True)
        gains = np.exp((emissions - peaks)[order], dtype=np.float64)
        forward, backward = gains.copy(), np.ones_like(gains)
        totals = gains.sum(axis=1, keepdims=True)
        forward /= totals
        for before, now in steps:
            forward[now] = weights = (forward[before] @ moves) * gains[now]
            totals[now] = weights.sum(axis=1, keepdims=True)
            forward[now] /= totals[now]
        gains /= totals
        for before, now in reversed(steps):
            backward[before] = (backward[now] * gains[now]) @ moves.T
        back = np.argsort(order)
        self.forward, self.backward, self.gains = forward[back], backward[back], gains[back]
        self.log_totals = (np.log(totals[back]) + peaks).ravel()


class _WeightedPartition(torch.autograd.Function):
    """The sum of each sequence's log partition function times its weight."""

    @staticmethod
    def forward(
        ctx: Any, emissions: Tensor, transitions: Tensor, lengths: Ints, weights: np.ndarray
    ) -> Tensor:
        lattice = Lattice(emissions.numpy(force=True), transitions.numpy(force=True), lengths)
        weights = np.repeat(weights, lengths)
        later = np.flatnonzero(lattice.positions)
        backward = lattice.backward * weights[:, None]
        moved = lattice.moves * (lattice.forward[later - 1].T @ (lattice.gains * backward)[later])
        ctx.gradients = [emissions.new_tensor(g) for g in (lattice.forward * backward, moved)]
        return emissions.new_tensor(lattice.log_totals @ weights)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * part for part in ctx.gradients), None, None


def crf_loss(
    emissions: Tensor, transitions: Tensor, lengths: Ints, tags: Ints, weights: np.ndarray
) -> Tensor:
    """Minus the log probability of all paths that agree with the known tags.

    weights (ndarray): How much each sequence counts.
    """
    wrong = (tags[:, None] != np.arange(len(transitions))) & (tags != UNKNOWN)[:, None]
    agreeing = emissions.masked_fill(torch.as_tensor(wrong, device=emissions.device), -torch.inf)
    both = torch.cat([emissions, agreeing])
    signed = np.concatenate([weights, -weights])
    return _WeightedPartition.apply(both, transitions, np.tile(lengths, 2), signed)


def find_entities(
    emissions: np.ndarray, transitions: np.ndarray, lengths: Ints, floor: float
) -> LabelledSpans:
    """Every span and label whose marginal probability reaches `floor`, of any width, unsorted."""
    _, opens, continues = _roles(len(transitions))
    lengths = lengths[lengths > 0]
    emissions, lasts = emissions.copy(), np.cumsum(lengths) - 1
    emissions[np.ix_(lasts + 1 - lengths, continues)] = -np.inf
    emissions[np.ix_(lasts, opens)] = -np.inf
    lattice = Lattice(emissions, transitions, lengths)
    forward, backward, gains = lattice.forward, lattice.backward, lattice.gains
    starts, tags = np.nonzero((forward * backward >= floor) & ~continues)
    starts, tags = starts[tags > 0], tags[tags > 0]
    rows, paths, found = starts, forward[starts, tags], [LabelledSpans.certain()]
    # A path's probability only falls as it grows, so few outlive their first words.
    while len(starts):
        scores, labels = paths * backward[rows, tags], (tags - 1) // _N_ROLES
        done, alive = (scores >= floor) & ~opens[tags], (scores >= floor) & opens[tags]
        found.append(LabelledSpans(pack(starts, rows + 1), labels, scores.clip(max=1))[done])
        starts, rows, paths, before = (np.repeat(a[alive], 2) for a in (starts, rows, paths, tags))
        tags = (1 + _N_ROLES * labels[alive, None] + np.array([_I, _E])).ravel()
        rows = rows + 1
        paths = paths * lattice.moves[before, tags] * gains[rows, tags]
    return LabelledSpans.joined(found)
