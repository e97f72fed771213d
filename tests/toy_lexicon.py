"""A lexicon on made-up vectors, in which the words of a kind lie close together."""

import random
from types import SimpleNamespace

import numpy as np
import spacy

from spacy_tallor import Reporter, read_seeds
from spacy_tallor.learning.judging import judge_corpus
from spacy_tallor.learning.rule_learning import RuleIndex
from spacy_tallor.learning.seeds.seeding import settle_case, sow
from spacy_tallor.settings import load_settings
from spacy_tallor.text.spans import pairs
from spacy_tallor.text.vectors import EncodedWords
from spacy_tallor.text.words import Words

KINDS = {
    kind: [f"{kind}{a}{b}" for a in "abcdef" for b in "abcde"] for kind in ("drug", "ill", "x", "z")
}
SEEDS = {"A": KINDS["drug"][:3], "B": KINDS["ill"][:3]}


def build(seeds=SEEDS, *, texts=None, extra=(), kinds=KINDS, rejected=(), **changes):
    rng, nlp, frame = random.Random(0), spacy.blank("en"), "we had {} for {} and a {} in {} ."
    texts = texts or [frame.format(*map(rng.choice, KINDS.values())) for _ in range(300)]
    words = Words(map(nlp, [*texts, *extra]))
    noise = np.random.default_rng(0)
    _, types = np.unique(words.lower, return_inverse=True)
    vectors = noise.normal(0, 0.08, (len(words), 64)) + noise.normal(0, 0.08, (1000, 64))[types]
    for axis, kind in enumerate(kinds):
        vectors[:, axis] += [2 * text.startswith(kind) for text in words.lower]
    told = settle_case(read_seeds(seeds), [(rule, False) for rule in rejected], words, nlp)
    seeding = sow(told, [], RuleIndex(words, sorted(seeds), 8), set(), nlp, Reporter())
    encoders = SimpleNamespace(probe=lambda: None, encode=lambda *_: EncodedWords(words, vectors))
    toy = {"encoder": {"name": "toy"}}
    return seeding, judge_corpus(seeding, encoders, load_settings("en", toy, changes))


def names(lexicon):
    words, found = lexicon.profile.words, lexicon.names
    spellings = (words.spell(words.text, *span) for span in pairs(found.spans))
    return dict(zip(spellings, found.labels.tolist(), strict=True))
