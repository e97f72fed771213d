"""How like each label's seeds a word's vectors are."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from ...text.spans import members, singles, unpack, widths
from ...text.vectors import unit
from ...text.words import Floats, Ints
from ..profile import Profile
from ..seed_mentions import SeedMentions
from ..terms import averaging
from . import Features, lead
from .graph import propagate

# Between two names of one class.
_USUAL_COSINE = 0.4
_PROBE_WEIGHT = 0.6
# The corpus as a whole stands for this many words that are no name.
_BACKGROUND = 60
_NEAREST = 3


def likeness(profile: Profile, seeds: SeedMentions) -> Iterator[Features]:
    for name, role, view in [
        *((f"context {i}", "inside", view) for i, view in enumerate(profile.views)),
        *((f"last {i}", "last", view) for i, view in enumerate(profile.views)),
        *((role, role, profile.views[1]) for role in ("first", "before", "after")),
    ]:
        yield to_centres(name, view, seeds, profile.sample, role)
    for i, name in enumerate(("first view", "second view", "probe")):
        for kind, table in (("mean", profile.means[i]), ("smoothed", profile.smoothed[i])):
            yield to_centres(f"{name} {kind}", table, seeds, profile.sample, profile=profile)
    yield to_centres("probe last", profile.means[2], seeds, profile.sample, "last", profile)
    yield _to_words(profile, seeds)
    yield _reach(profile, seeds)


def to_centres(
    name: str,
    vectors: Floats,
    seeds: SeedMentions,
    sample: Ints,
    role: str = "inside",
    profile: Profile | None = None,
) -> Features:
    """The cosine with each label's centre: against the corpus's, the seeds' own and the rivals'.

    profile (Profile | None): Give it if there is a vector for each type, and not for each word.
    """
    weights = seeds.roles[role] @ profile.type_of_word if profile else seeds.roles[role]
    own = unit(weights @ vectors)
    sums = seeds.one_hot.T @ own
    with_others = (own * unit(sums[seeds.labels] - own)).sum(axis=1) @ seeds.one_hot
    cohesion = ((with_others + _USUAL_COSINE) / (seeds.counts + 1)).clip(min=0.1)

    def cosines(rows: Ints) -> Floats:
        return vectors[profile.types[rows] if profile else rows] @ unit(sums).T

    usual = cosines(sample)
    mean, spread = usual.mean(axis=0), 3 * (usual.std(axis=0) + 1e-3)

    def features(rows: Ints) -> dict[str, np.ndarray]:
        values = cosines(rows)
        found = {f"{name} rarity": (values - mean) / spread}
        if role == "inside":
            found |= {f"{name} share": values / cohesion, f"{name} lead": 3 * lead(values)}
        return found

    return features


def _to_words(profile: Profile, seeds: SeedMentions) -> Features:
    """The nearest words of seeds, and a ridge regression that tells them from all others."""

    def join(weights: csr_array) -> Floats:
        probed = _PROBE_WEIGHT * (weights @ profile.type_of_word @ profile.means[2])
        return np.hstack([*(weights @ view for view in profile.views), probed])

    def vectors_at(rows: Ints) -> Floats:
        probed = _PROBE_WEIGHT * profile.means[2][profile.types[rows]]
        return np.hstack([*(view[rows] for view in profile.views), probed])

    spans = seeds.mentions.spans
    sizes, rows = widths(spans), members(spans)
    places = rows - unpack(spans)[0].repeat(sizes)
    codes = seeds.owners.repeat(sizes) * sizes.max() + places
    _, firsts, groups = np.unique(codes, return_index=True, return_inverse=True)
    own = join(averaging(singles(rows), groups, len(profile.types)))
    labels = seeds.mentions.labels.repeat(sizes)[firsts]
    sizes, places = sizes.repeat(sizes)[firsts], places[firsts]
    inside = np.eye(seeds.n_labels)[labels]
    wanted = np.hstack(
        [inside, *(inside * at[:, None] for at in (places == 0, places == sizes - 1))]
    )
    around = np.vstack([join(seeds.roles[role]) for role in ("before", "after")])
    usual, weighted = vectors_at(profile.sample[::3]), own.T * sizes**-0.5
    gram = weighted @ own + around.T @ around / 2 + _BACKGROUND * usual.T @ usual / len(usual)
    ridge = np.linalg.solve(gram + np.eye(len(gram)), weighted @ wanted).astype(np.float32)
    spread = 3 * ((usual @ ridge).std(axis=0) + 1e-4)

    def features(rows: Ints) -> dict[str, np.ndarray]:
        vectors = vectors_at(rows)
        cosines = unit(vectors) @ unit(own).T
        padded = (np.pad(cosines[:, of], [(0, 0), (_NEAREST, 0)]) for of in inside.T > 0)
        nearest = np.stack([np.sort(part)[:, -_NEAREST:] for part in padded], axis=1)
        fitted = vectors @ ridge
        parts = np.split(np.hstack([4 * fitted, fitted / spread]), 6, axis=1)
        return {
            "nearest": 2 * nearest[..., -1],
            "nearest third": 2 * nearest[..., 0],
            "nearest lead": 3 * lead(nearest[..., -1]),
            "ridge lead": lead(parts[0]),
            **{f"ridge {number}": part for number, part in enumerate(parts)},
        }

    return features


def _reach(profile: Profile, seeds: SeedMentions) -> Features:
    """How well each label flows from its seeds to a word's type, along similar types."""
    sources = (seeds.roles["inside"] @ profile.type_of_word).T @ seeds.one_hot
    degrees = profile.links.sum(axis=1)[:, None]
    reached = np.log1p(propagate(profile.links, sources) / degrees * degrees.sum()) / 2

    def features(rows: Ints) -> dict[str, np.ndarray]:
        values = reached[profile.types[rows]]
        return {"reach": values, "reach lead": lead(values)}

    return features
