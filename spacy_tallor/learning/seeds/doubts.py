"""Find the seeds that are absent, or unlike the other seeds of their label."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...lexicon.lexicon import Lexicon
from ...report.findings import Item
from ...text.vectors import unit

ABSENT = "It does not occur in the corpus."

_MIN_PEERS = 3
# By how much a seed's cosine with another label must pass that with its own.
_RIVAL_LEAD = 0.15
# The share of its label's median cosine that a seed must reach.
_LEAST_FIT = 0.1


def doubt_seeds(
    seeds: Sequence[Item], judged: set[str], lexicon: Lexicon, overruled: Mapping[str, str]
) -> list[Item]:
    """Add warnings to the seeds.

    judged (set[str]): The ids of those to compare with each other.
    overruled (Mapping[str, str]): Further warnings, by id.
    """
    warnings = {seed.rule.id: ABSENT for seed in seeds if not len(seed.spans)}
    present = [seed for seed in seeds if len(seed.spans) and seed.rule.id in judged]
    if present:
        vectors = lexicon.profile.space.describe_each([seed.spans for seed in present])
        names, labels = np.unique([seed.rule.label for seed in present], return_inverse=True)
        sums = np.eye(len(names))[labels].T @ vectors
        own = (vectors * unit(sums[labels] - vectors)).sum(axis=1)
        rivals = np.where(labels[:, None] == np.arange(len(names)), -1, vectors @ unit(sums).T)
        for label, name in enumerate(names):
            if len(rows := np.flatnonzero(labels == label)) <= _MIN_PEERS:
                continue
            for row in rows[own[rows] < _LEAST_FIT * np.median(own[rows])]:
                warnings[present[row].rule.id] = f"It is unlike the other seeds of {name}."
            for row in rows[rivals[rows].max(axis=1) > own[rows].clip(min=0) + _RIVAL_LEAD]:
                rival = names[rivals[row].argmax()]
                warnings[present[row].rule.id] = f"It looks more like {rival} than {name}."
    for rule_id, warning in overruled.items():
        warnings[rule_id] = f"{warnings.get(rule_id, '')} {warning}".lstrip()
    return [replace(seed, warning=warnings.get(seed.rule.id)) for seed in seeds]
