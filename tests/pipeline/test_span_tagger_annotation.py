import numpy as np
import pytest
import spacy
from spacy.tokens import Span
from toy_tagger import configured, entities, make_example, named, scores

from spacy_tallor.models.span.targets import best_labels
from spacy_tallor.pipeline.doc_writing import add_entities
from spacy_tallor.pipeline.scorer import score_entities
from spacy_tallor.text.spans import pack
from spacy_tallor.text.words import Words


@pytest.fixture(scope="module")
def nlp(pipelines):
    return pipelines["span_tagger"]


def test_a_loser_is_dropped_whole():
    doc = spacy.blank("en")("a b c d")
    doc.ents = [Span(doc, 0, 3, "OLD")]
    add_entities(doc, [Span(doc, 2, 4, "NEW")], overwrite=True)
    assert [token.ent_iob_ for token in doc] == ["O", "O", "B", "I"]


def decode(nlp, texts, sure):
    """Annotate as if the model were sure of just these (start, end, class) and scores."""
    tagger = nlp.get_pipe("span_tagger")
    words = Words(map(nlp.make_doc, texts))
    candidates = tagger.candidates(words)
    probabilities = np.zeros((len(candidates), 3), dtype=np.float32)
    for (start, end, column), score in sure.items():
        probabilities[candidates == pack(start, end), column] = score
    found = tagger.decode(words, best_labels(candidates, probabilities, 0))
    tagger.set_annotations(words.docs, (words, found))
    return words.docs


def test_a_short_form_follows_its_long_form_within_the_doc(nlp):
    texts = ["A barn owl (BO) flew. The BO hunts.", "The BO is not defined here."]
    first, second = decode(nlp, texts, {(1, 3, 1): 0.75})
    assert named(first.ents) == [("barn owl", "ANIMAL"), ("BO", "ANIMAL"), ("BO", "ANIMAL")]
    assert scores(first) == [0.75] * 3
    assert not second.ents
    docs = decode(configured(nlp, abbreviations=False), texts, {(1, 3, 1): 0.75})
    assert entities(docs) == [[("barn owl", "ANIMAL")], []]


@pytest.mark.parametrize(
    ("text", "sure", "expected"),
    [
        ("A box office (BO) shut.", [(4, 5, 1)], []),
        ("A barn owl (UK) flew.", [(1, 3, 1)], ["barn owl"]),
        ("barn owl (BO), BO moth", [(0, 2, 1), (6, 8, 1)], ["barn owl", "BO", "BO moth"]),
    ],
    ids=["long form is no entity", "other letters", "inside a longer name"],
)
def test_a_short_form_is_no_entity_when(nlp, text, sure, expected):
    (doc,) = decode(nlp, [text], dict.fromkeys(sure, 0.9))
    assert [span.text for span in doc.ents] == expected


def test_the_scorer_skips_guesses_where_gold_is_missing(nlp):
    example = make_example(nlp, "[oak|PLANT] [ash|PLANT] [elm|PLANT] [robin|_] shed")
    doc = example.predicted
    doc.ents = [Span(doc, 0, 1, "PLANT"), Span(doc, 3, 4, "ANIMAL"), Span(doc, 4, 5, "ANIMAL")]
    assert score_entities([example], spans_key="tallor") == {
        "ents_p": 1 / 2,
        "ents_r": 1 / 3,
        "ents_f": 2 / 5,
        "ents_per_type": {
            "ANIMAL": {"p": 0, "r": 0, "f": 0},
            "PLANT": {"p": 1, "r": 1 / 3, "f": 1 / 2},
        },
    }
