"""An episode is a made-up task on a corpus: some labels, perhaps merged, and a draw of seeds."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from spacy_tallor.lexicon.features.noun_phrases import judge_noun_phrases
from spacy_tallor.lexicon.lexicon import gather_features
from spacy_tallor.lexicon.scorer import tabulate
from spacy_tallor.lexicon.seed_mentions import SeedMentions
from spacy_tallor.lexicon.terms import averaging
from spacy_tallor.models.trigger.crf import to_tags
from spacy_tallor.models.trigger.sentences import Sentences
from spacy_tallor.rules import Matcher, Predicate
from spacy_tallor.text.spans import LabelledSpans, pairs, unpack
from spacy_tallor.text.vectors import unit
from spacy_tallor.text.words import Ints, Words

from .annotated import Annotated

PASSAGE_WORDS = 384

_SEED_COUNTS = (3, 5, 5, 7, 10, 10, 10, 10, 15, 20)
_FEWEST_NAMES = 8
_MOST_MERGED_LABELS = 6
_WRONG_SEED_RATE = 0.08


@dataclass(frozen=True)
class Episode:
    """The arrays are passages by words.

    features (ndarray): And by labels and by `names`. The prior's are not among them.
    opens (ndarray): Whether a word opens a sentence.
    density (float): The corpus's entities for each word.
    """

    seeds: SeedMentions
    rows: Ints
    names: list[str]
    features: np.ndarray
    tags: Ints
    opens: np.ndarray
    density: float


def draw_episodes(corpus: Annotated, count: int) -> list[Episode]:
    rng, words, gold, profile = np.random.default_rng(1), corpus.words, corpus.gold, corpus.profile
    names: list[Counter[str]] = [Counter() for _ in corpus.labels]
    for span, label in zip(pairs(gold.spans), gold.labels, strict=True):
        names[label][words.spell(words.text, *span)] += 1
    centres = unit(averaging(gold.spans, gold.labels, len(words)) @ np.hstack(profile.views))
    opens = np.zeros(len(words), bool)
    opens[unpack(Sentences(words).spans)[0]] = True
    starts = np.flatnonzero((opens & corpus.labelled)[:-PASSAGE_WORDS])
    episodes = []
    for _ in range(count):
        usable = [i for i in rng.permutation(len(names)) if len(names[i]) >= _FEWEST_NAMES]
        groups = _draw_labels(usable, centres, rng)
        relabel = np.full(len(names), -1)
        for number, group in enumerate(groups):
            relabel[group] = number
        wanted = replace(gold, labels=relabel[gold.labels])[relabel[gold.labels] >= 0]
        terms = _draw_seeds([sum((names[i] for i in g), Counter()) for g in groups], words, rng)
        seeds = SeedMentions(words, _match(terms, words), len(groups))
        size = np.clip(70 // len(groups), 3, 20)
        rows = rng.choice(starts, size)[:, None] + np.arange(PASSAGE_WORDS)
        features = gather_features(profile, seeds, judge_noun_phrases(profile, seeds))
        table = tabulate(features, rows.ravel(), len(groups))
        values = np.stack(list(table.values()), axis=-1, dtype=np.float16)
        tags = to_tags(wanted, np.zeros(len(words), bool))[rows]
        values = values.reshape(*rows.shape, *values.shape[1:])
        density = len(wanted) / corpus.labelled.sum()
        episodes.append(Episode(seeds, rows, list(table), values, tags, opens[rows], density))
    return episodes


def _draw_labels(labels: list[int], centres: np.ndarray, rng: np.random.Generator) -> list[list]:
    """Users seldom want one of two close kinds without the other, so those merge first."""
    groups, merging = [[label] for label in labels], rng.random() < 0.5
    wanted = rng.integers(min(2, len(groups)), min(len(groups), _MOST_MERGED_LABELS) + 1)
    while merging and len(groups) > wanted:
        vectors = unit(np.array([centres[group].mean(axis=0) for group in groups]))
        cosines = vectors @ vectors.T + rng.normal(0, 0.05, (len(groups),) * 2)
        np.fill_diagonal(cosines, -np.inf)
        first, second = sorted(np.unravel_index(cosines.argmax(), cosines.shape))
        groups[first] += groups.pop(second)
    if rng.random() < (0.6 if merging else 0.25):
        return groups[: rng.integers(1, len(groups) + 1)]
    return groups


def _draw_seeds(
    names: list[Counter[str]], words: Words, rng: np.random.Generator
) -> list[tuple[str, int]]:
    """The commonest names, or a draw that favours them more or less."""
    count, power = rng.choice(_SEED_COUNTS), rng.choice([0, 1.5, 0.5], p=[0.4, 0.4, 0.2])
    terms = []
    for label, tally in enumerate(names):
        spellings, counts = list(tally), np.array(list(tally.values()), float)
        if power:
            odds = counts**power / (counts**power).sum()
            chosen = rng.choice(len(counts), min(count, len(counts)), replace=False, p=odds)
        else:
            chosen = np.argsort(-counts * rng.uniform(0.7, 1.3, len(counts)))[:count]
        terms += [(spellings[i], label) for i in chosen]
    if rng.random() < _WRONG_SEED_RATE:
        plain = np.flatnonzero(words.column("IS_STOP") + words.column("IS_PUNCT") == 0)
        terms.append((words.text[rng.choice(plain)], rng.integers(len(names))))
    return terms


def _match(terms: list[tuple[str, int]], words: Words) -> LabelledSpans:
    """A word that is typed with a capital does not match in lower case."""
    parts = []
    found = Matcher([Predicate("TokenString", term) for term, _ in terms], 1)(words)
    for position, spans in found.items():
        term, label = terms[position]
        if term != term.lower() and " " not in term:
            spans = spans[[words.text[row] != words.text[row].lower() for row in unpack(spans)[0]]]
        parts.append(LabelledSpans.certain(spans, np.full(len(spans), label)))
    return LabelledSpans.joined(parts).union()
