"""The model that `distill` makes, in the cases in which it could differ from the default."""

import pytest
import spacy
import srsly
from toy_tagger import GOLD, TEXTS, entities, named, scores


@pytest.fixture
def nlp(pipelines):
    return pipelines["small"]


@pytest.mark.parametrize("text", ["", " ", "\r\n \t\n"])
def test_a_blank_doc_has_no_entities(nlp, text):
    assert entities(nlp.pipe([text, text])) == [[], []]
    assert entities(nlp.pipe([text, TEXTS[0], text, TEXTS[1]])) == [[], GOLD[0], [], GOLD[1]]


@pytest.mark.parametrize(
    "before",
    ["x" * 5000 + " ", " " * 5000, "🦉  cafe\u0301 \u200b\r\n", "It was too dark to see. " * 3000],
    ids=["huge token", "blanks", "odd characters", "forty pages"],
)
def test_a_name_is_found_at_its_own_offsets_after(nlp, before):
    found = {(span.start_char - len(before), span.text) for span in nlp(before + TEXTS[0]).ents}
    assert {(4, "barn owl"), (29, "oak")} <= found


def test_no_doc_sees_its_neighbours_in_a_batch(nlp):
    texts = ["oak", *TEXTS, "barn", "owl", " ".join(TEXTS * 12), "robin"]
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        assert named(doc.ents) == named(nlp(text).ents)
        assert scores(doc) == pytest.approx(scores(nlp(text)), abs=1e-5)


def test_it_is_sourced_and_sent_to_a_spawned_worker_whole(nlp):
    other = spacy.blank("en")
    other.add_pipe("span_tagger", source=nlp)
    assert entities(other.pipe(TEXTS)) == GOLD
    assert entities(srsly.pickle_loads(srsly.pickle_dumps(other)).pipe(TEXTS)) == GOLD
