"""A second opinion, which fits names that are common nouns, such as those of drugs or dishes.

Words that are like the seeds grow into noun phrases, and each phrase is then judged by the company
that it keeps among the others. It needs no fit, so it is the same on any corpus.
"""

import numpy as np
from scipy.special import expit

from ...text.spans import LabelledSpans, count_in, covered, singles, unpack
from ...text.vectors import project, unit
from ...text.words import Floats, Ints
from ..phrases import Phrases
from ..profile import Profile
from ..seed_mentions import SeedMentions
from ..term_space import TermSpace, find_nearest
from ..terms import Terms, averaging
from .graph import link, propagate

# The likeness that a noun needs, where an average seed has 1. Any other word needs more.
_NEEDED, _NOT_NOUN = 0.53, 0.4
# How far below that a word may be, and still be looked at again.
_REACH = 0.4
_ENOUGH_SEEDS = 10
_USUAL_COSINE = 0.4
_NEIGHBOURS = 25
# So that one seed among the neighbours does not outweigh all the others.
_MAX_MARGIN = 0.3
_DETERMINER_PENALTY, _MODIFIER_PENALTY = 0.6, 0.45
# A margin times this is the log odds of a name.
_ODDS = 8


def judge_noun_phrases(profile: Profile, seeds: SeedMentions) -> LabelledSpans:
    """Phrases that do not overlap, with the probability that each is a name."""
    terms, space = profile.terms, profile.space
    ids = terms.id_of(seeds.mentions.spans)
    shares = np.zeros((len(terms), seeds.n_labels), np.float32)
    known = ids >= 0
    np.add.at(shares, (ids[known], seeds.mentions.labels[known]), 1 / terms.counts[ids[known]])
    seeded = np.where(shares.max(axis=1) > 0.5, shares.argmax(axis=1), -1)
    found = _grow(terms, space, seeds, *_judge_words(terms, space, seeds, seeded))
    if not len(found):
        return found
    ids, nodes = np.unique(terms.id_of(found.spans), return_inverse=True)
    nearest = find_nearest(_describe(found.spans, nodes, space), _NEIGHBOURS)
    margins = np.bincount(nodes, found.scores.clip(max=_MAX_MARGIN)) / np.bincount(nodes)
    margins = np.where(seeded[ids] >= 0, 1, margins[nearest].mean(axis=1))[nodes]
    reached = propagate(link(nearest), shares[ids])
    kept = (seeded[ids] >= 0) | ~reached.any(axis=1)
    labels = np.where(kept[nodes], found.labels, reached.argmax(axis=1)[nodes])
    margins -= _generality(terms, shares)[ids[nodes], labels]
    return LabelledSpans(found.spans, labels, expit(_ODDS * margins).astype(np.float32))


def _judge_words(
    terms: Terms, space: TermSpace, seeds: SeedMentions, seeded: Ints
) -> tuple[Ints, Floats]:
    """For each term, and for no term at -1: its nearest label, and a margin if it is one word."""
    heads, counts = space.heads, seeds.counts
    centres = seeds.mean(unit(seeds.roles["inside"] @ space.head_of_word @ space.smoothed))
    squares = (centres**2).sum(axis=1)
    # A few seeds lie close to their own centre, and tell little of how wide their class is.
    trust = ((counts - 1) / (_ENOUGH_SEEDS - 1)).clip(max=1)
    between = trust * (counts * squares - 1) / np.maximum(counts - 1, 1)
    between += (1 - trust) * _USUAL_COSINE
    typical = between + (1 - between) / np.maximum(counts, _ENOUGH_SEEDS)
    cosines = space.smoothed @ unit(centres).T
    labels, margins = np.zeros(len(terms) + 1, np.int64), np.full(len(terms) + 1, -np.inf)
    labels[heads] = np.where(seeded[heads] >= 0, seeded[heads], cosines.argmax(axis=1))
    likeness = cosines.max(axis=1) * (np.sqrt(squares) / typical.clip(min=1e-9))[labels[heads]]
    needed = _NEEDED + _NOT_NOUN * (1 - terms.noun_rate[heads])
    margins[heads] = np.where(seeded[heads] >= 0, 1, likeness - needed)
    return labels, margins


def _grow(
    terms: Terms, space: TermSpace, seeds: SeedMentions, labels: Ints, margins: Floats
) -> LabelledSpans:
    """The phrases around likely words, and then those around the others that are in reach."""
    phrases = Phrases(terms, space, seeds, np.where(margins > 0, labels, -1)[terms.of_word])
    found = LabelledSpans(terms.spans, labels[terms.ids], margins[terms.ids])
    found, grown = found[found.scores > -_REACH], LabelledSpans.certain()
    for part in (found[found.scores > 0], found[found.scores <= 0]):
        widened = phrases.widen(part).pooled(seeds.n_labels)
        free = count_in(widened.spans, covered(grown.spans, len(terms.words))) == 0
        grown = grown.union(widened[free].longest_first())
    return grown


def _describe(spans: Ints, nodes: Ints, space: TermSpace) -> Floats:
    """A name's own words, what comes before and after it, and the probe's view of its words."""
    (starts, ends), n_words = unpack(spans), len(space.words)

    def mean_at(rows: Ints) -> Floats:
        return averaging(singles(rows.clip(0, n_words - 1)), nodes, n_words) @ space.words

    inside = averaging(spans, nodes, n_words)
    sides = mean_at(starts - 1) + mean_at(starts - 2) / 2, mean_at(ends) + mean_at(ends + 1) / 2
    parts = [(inside @ space.words, 64, 1.0), *((side, 32, 0.7) for side in sides)]
    views = [weight * unit(project(means, means, 0.2, size)) for means, size, weight in parts]
    if space.probed is not None:
        means = unit(inside @ space.head_of_word @ space.probed)
        views.append(0.77 * unit(means - means.mean(axis=0)))
    return np.hstack(views)


def _generality(terms: Terms, shares: Floats) -> Floats:
    """Terms by labels: how much more than the seeds a term takes determiners and modifiers.

    A class's own name, such as "drug", lies in the midst of its members, and differs only in that.
    """
    opens, closes = terms.phrase_edges
    determined = np.isin(terms.words.pos, ["det"])[unpack(terms.spans)[0] - 1] & closes
    # The priors are a usual name's rates, so that a rare term is not judged by one mention.
    determiners = (terms.total(determined) + 0.2) / (terms.total(opens & closes) + 1)
    modifiers = (terms.total(~opens) + 0.3) / (terms.counts + 1)

    def excess(rates: np.ndarray) -> np.ndarray:
        return (rates[:, None] - rates @ shares / shares.sum(axis=0).clip(min=1e-9)).clip(min=0)

    return _DETERMINER_PENALTY * excess(determiners) + _MODIFIER_PENALTY * excess(modifiers)
