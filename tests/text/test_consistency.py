import numpy as np
import pytest
import spacy

from spacy_tallor.text.consistency import harmonize
from spacy_tallor.text.spans import LabelledSpans, pack, pairs
from spacy_tallor.text.words import Words

WORDS = Words(spacy.blank("en").pipe(["Jordan met JORDAN and jordan river", "Jordan"]))


def harmonized(*guesses, **settings):
    starts, ends, labels, scores = map(np.array, zip(*guesses, strict=True))
    found = harmonize(WORDS, LabelledSpans(pack(starts, ends), labels, scores), **settings)
    rounded = found.scores.astype(float).round(4)
    return [(*s, *rest) for s, *rest in zip(pairs(found.spans), found.labels, rounded, strict=True)]


def test_the_labels_of_a_span_add_up():
    assert harmonized((2, 3, 0, 0.3), (2, 3, 1, 0.4), (1, 2, 0, 0.2)) == [
        (1, 2, 0, 0.2),
        (2, 3, 1, 0.7),
    ]


def test_mentions_in_any_case_correct_a_doubtful_one():
    guesses = [(0, 1, 0, 0.9), (2, 3, 0, 0.9), (4, 5, 0, 0.1), (4, 5, 1, 0.2)]
    assert harmonized(*guesses) == [(0, 1, 0, 0.8), (2, 3, 0, 0.8), (4, 5, 0, 0.5)]
    assert harmonized(*guesses, label_share=0, score_share=0)[2] == (4, 5, 1, 0.3)


def test_other_names_and_other_docs_have_no_say():
    guesses = [(0, 1, 0, 0.9), (4, 6, 1, 0.3), (6, 7, 1, 0.1)]
    assert harmonized(*guesses) == guesses
    assert harmonized(*guesses, across_docs=True)[2] == (6, 7, 0, 0.3)


@pytest.mark.parametrize("words", [WORDS, Words([])], ids=["words", "no words"])
def test_no_guesses(words):
    assert len(harmonize(words, LabelledSpans.certain())) == 0
