"""The model that `distill` makes, beyond the cases that all components share."""

import pytest
import spacy
import srsly
from toy_tagger import GOLD, TEXTS, entities, named, scores


@pytest.fixture
def nlp(pipelines):
    return pipelines["small"]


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
