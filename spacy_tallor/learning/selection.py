"""Dynamic label selection, section 2.3 of TaLLoR."""

from collections.abc import Callable

import numpy as np

from ..settings import SelectionSettings
from ..text.spans import LabelledSpans
from ..text.vectors import blocks, unit
from ..text.words import Floats, Ints

# Comparing with a sample of a large trusted set keeps the time linear in the corpus.
_MAX_REFERENCES = 2000


def confidence(
    queries: Floats, trusted: Floats, settings: SelectionSettings, rng: np.random.Generator
) -> Floats:
    """The geometric mean of each query's local and global scores against a trusted set."""
    queries = unit(queries)
    local = (queries @ unit(trusted).T).max(axis=1)
    size = min(settings.sample_size, len(trusted))
    samples = [rng.choice(len(trusted), size, replace=False) for _ in range(settings.samples)]
    prototypes = trusted[np.array(samples)].mean(axis=1)
    overall = queries @ unit(prototypes).mean(axis=0)
    return np.sqrt(local.clip(min=0) * overall.clip(min=0))


def threshold(trusted: Floats, settings: SelectionSettings, rng: np.random.Generator) -> float:
    """A share of the lowest confidence that a held-out member of the trusted set gets."""
    if len(trusted) < 2:
        return 0.0
    scores = [
        confidence(trusted[[held]], np.delete(trusted, held, axis=0), settings, rng)[0]
        for held in rng.permutation(len(trusted))[: settings.samples]
    ]
    return settings.temperature * float(min(scores))


def select(
    offered: LabelledSpans,
    trusted: LabelledSpans,
    embed: Callable[[Ints], Floats],
    settings: SelectionSettings,
    rng: np.random.Generator,
) -> LabelledSpans:
    """The offered spans that are as like the trusted ones of their label as those are."""
    admitted = np.zeros(len(offered), dtype=bool)
    for label in np.intersect1d(offered.labels, trusted.labels):
        references = embed(
            rng.permutation(trusted.spans[trusted.labels == label])[:_MAX_REFERENCES]
        )
        least = threshold(references, settings, rng)
        positions = np.flatnonzero(offered.labels == label)
        for block in blocks(len(positions)):
            scores = confidence(embed(offered.spans[positions[block]]), references, settings, rng)
            admitted[positions[block]] = scores >= least
    return offered[admitted]
