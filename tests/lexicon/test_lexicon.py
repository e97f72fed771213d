"""The lexicon on made-up vectors, in which the words of a kind lie close together."""

import random

import numpy as np
import pytest
import spacy

from spacy_tallor import read_seeds
from spacy_tallor.learning.rule_learning import RuleIndex
from spacy_tallor.learning.weak_labels import weak_labels
from spacy_tallor.lexicon.lexicon import Lexicon
from spacy_tallor.lexicon.name_graph import propagate
from spacy_tallor.settings import load_settings
from spacy_tallor.text.spans import LabelledSpans, enumerate_spans, pairs
from spacy_tallor.text.words import Words

KINDS = {
    kind: [f"{kind}{a}{b}" for a in "abcdef" for b in "abcde"] for kind in ("drug", "ill", "x")
}
KINDS["Town"] = [name.replace("x", "Town") for name in KINDS["x"]]


def build(extra_texts=(), seeds=None, **changes):
    rng = random.Random(0)
    texts = [
        "we had {} for {} and a {} in {} .".format(*(rng.choice(kind) for kind in KINDS.values()))
        for _ in range(300)
    ]
    words = Words(map(spacy.blank("en"), [*texts, *extra_texts]))
    noise = np.random.default_rng(0)
    vectors = noise.normal(scale=0.2, size=(len(words), 16))
    for axis, kind in enumerate(KINDS):
        vectors[:, axis] += [text.startswith(kind.lower()) for text in words.lower]
    rules = read_seeds(seeds or {"A": KINDS["drug"][:3], "B": KINDS["ill"][:3]})
    index = RuleIndex(words, sorted({rule.label for rule in rules}), 8)
    settings = load_settings("en", changes)
    return words, Lexicon(words, vectors, index.vote(rules), len(index.labels), None, settings)


def names(words, lexicon):
    found = zip(pairs(lexicon.names.spans), lexicon.names.labels.tolist(), strict=True)
    return {words.spell(words.text, *span): label for span, label in found}


@pytest.mark.parametrize("graph", [True, False])
def test_three_seeds_find_the_rest_of_their_kind(graph):
    found = names(*build(likeness={"graph": graph}))
    assert found == dict.fromkeys(KINDS["drug"], 0) | dict.fromkeys(KINDS["ill"], 1)


@pytest.mark.parametrize("enabled", [True, False])
def test_a_word_that_never_stands_alone_is_widened_to_its_phrase(enabled):
    texts = ["we had illoid illness today ."] * 5 + ["we had a beta-drugol ."] * 5
    found = names(*build(texts, phrases={"enabled": enabled}))
    assert ("illoid illness" in found, "beta-drugol" in found) == (enabled, enabled)
    assert ("illoid" in found) != enabled


def test_capitals_are_expected_if_the_seeds_have_them():
    texts = ["we saw the townhall in Townab Townba ."] * 3 + ["we left T.T. then ."]
    seeds = {"A": KINDS["Town"][:3]}
    found = names(*build(texts, seeds))
    assert found.keys() == {*KINDS["Town"], "Townab Townba", "T.T."}
    assert "townhall" in names(*build(texts, seeds, likeness={"capitals": False}))


def test_without_likeness_only_spans_outside_noun_phrases_are_negatives():
    words, lexicon = build(likeness={"enabled": False})
    candidates = enumerate_spans(words.doc, 2)
    entities = LabelledSpans.certain([candidates[4]], [1])
    rates = weak_labels(words, entities, lexicon.doubtful, lexicon.terms).rates(candidates)
    # "we had DRUG for ILL": each word, and then it with the next.
    assert (rates[:9] > 0).tolist() == [True] * 8 + [False]
    assert rates[4] == 1


def test_labels_flow_along_chains_and_not_between_islands():
    nearest = np.array([[0, 1], [1, 2], [2, 3], [3, 2], [4, 5], [5, 4]])
    reached = propagate(nearest, np.eye(6, dtype=np.float32)[:, [0, 4]])
    assert (reached > 0).tolist() == [[True, False]] * 4 + [[False, True]] * 2
    assert reached.sum(axis=0) == pytest.approx([1, 1], abs=1e-4)
