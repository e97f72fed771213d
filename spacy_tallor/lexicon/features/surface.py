"""How like the seeds a word is in its spelling, its habits and its place."""

from collections.abc import Iterator

import numpy as np

from ...text.spans import LabelledSpans, members, unpack, widths
from ...text.words import Ints
from ..profile import Profile
from ..seed_mentions import SeedMentions
from . import Features
from .cues import HABITS

_COMPARED = {
    "inside": ("case shape", "tag", "word", "suffix"),
    "first": ("case shape", "tag", "word"),
    "last": ("case shape", "tag", "word", "suffix"),
    "before": ("tag", "word"),
    "after": ("tag", "word"),
}
# The corpus's own frequencies count as much as this many seeds.
_SMOOTHING = 2


def surface(profile: Profile, seeds: SeedMentions) -> Iterator[Features]:
    for role, kinds in _COMPARED.items():
        for kind in kinds:
            yield _spelled_alike(f"{kind} {role}", profile.spellings[kind], seeds, role)
    yield _habits(profile, seeds)
    yield mark_spans("seed", seeds.mentions, len(profile.types), seeds.n_labels)


def _spelled_alike(name: str, values: Ints, seeds: SeedMentions, role: str) -> Features:
    """The share of seeds that have a word's value in some role, and how far that is from chance."""
    weights, chances = seeds.roles[role].tocoo(), np.bincount(values)[:, None] / len(values)
    tallies = np.zeros((len(chances), seeds.n_labels), np.float32)
    np.add.at(tallies, (values[weights.col], seeds.labels[weights.row]), weights.data)

    def features(rows: Ints) -> dict[str, np.ndarray]:
        tally, chance = tallies[values[rows]], chances[values[rows]]
        odds = (tally / chance + _SMOOTHING) / (seeds.counts + _SMOOTHING)
        return {f"{name} share": np.sqrt(tally / seeds.counts), f"{name} odds": np.log(odds) / 4}

    return features


def _habits(profile: Profile, seeds: SeedMentions) -> Features:
    usual = {name: seeds.usual(profile.cues[name]) for name in HABITS}
    sizes = np.bincount(seeds.owners, widths(seeds.mentions.spans)) / np.bincount(seeds.owners)
    of_labels = {
        "case rate of seeds": usual["case rate"],
        "numeric seeds": usual["numeric"],
        "width of seeds": seeds.mean(np.log(sizes)),
        "wide seeds": seeds.mean(sizes > 1),
        "count of seeds": np.log(seeds.counts) / 3,
    }
    return lambda rows: (
        of_labels
        | {f"{name} beyond seeds": profile.cues[name][rows, None] - usual[name] for name in HABITS}
    )


def mark_spans(name: str, found: LabelledSpans, n_words: int, n_labels: int) -> Features:
    """The scores of spans that do not overlap, on all their words, and on their first and last."""
    owners = np.full(n_words, -1)
    owners[members(found.spans)] = np.arange(len(found)).repeat(widths(found.spans))
    starts, ends = (np.append(edges, -1) for edges in unpack(found.spans))
    labels, scores = np.append(found.labels, 0), np.append(found.scores, 0)

    def features(rows: Ints) -> dict[str, np.ndarray]:
        at = owners[rows]
        inside = np.eye(n_labels)[labels[at]] * scores[at, None]
        return {
            f"{name} inside": inside,
            f"{name} first": inside * (starts[at] == rows)[:, None],
            f"{name} last": inside * (ends[at] == rows + 1)[:, None],
            f"{name} any": scores[at, None],
        }

    return features
