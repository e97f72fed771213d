import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin, Span
from toy_tagger import TAGGERS, TEXTS, scores

from spacy_tallor import tag

IN_A_NEW_PROCESS = """
import sys, spacy
from spacy.tokens import Span
spacy.blank("en")
assert not Span.has_extension("score")
docs = spacy.load(sys.argv[1]).pipe([sys.argv[2]] * 2, n_process=2, batch_size=1)
print([round(entity._.score, 2) for entity in list(docs)[1].ents])
"""


def labeler(nlp, name="rule_labeler", rules=('TokenString="oak" -> PLANT',), **config):
    nlp.add_pipe("rule_labeler", name, config=config).add_rules(rules)
    return nlp


@pytest.mark.parametrize("component", [*TAGGERS, "rule_labeler"])
def test_an_entity_has_its_score_and_anothers_has_none(pipelines, component):
    nlp = pipelines[component]
    expected = scores(nlp(TEXTS[0]))
    host = spacy.blank("en")
    host.add_pipe("entity_ruler").add_patterns([{"label": "BIRD", "pattern": "barn owl"}])
    host.add_pipe(component, source=nlp)
    assert [entity._.score for entity in host(TEXTS[0]).ents] == [None, expected[1]]
    [doc] = DocBin(docs=[nlp(TEXTS[0])]).get_docs(nlp.vocab)
    assert [entity._.score for entity in doc.ents] == expected


def test_scores_need_no_import_and_come_back_from_other_processes(pipelines, tmp_path):
    nlp = pipelines["span_tagger"]
    nlp.to_disk(tmp_path)
    command = [sys.executable, "-c", IN_A_NEW_PROCESS, tmp_path, TEXTS[0]]
    printed = subprocess.check_output(command, text=True)
    assert printed.strip() == str([round(score, 2) for score in scores(nlp(TEXTS[0]))])


@pytest.mark.parametrize(
    ("first", "second", "score"),
    [({}, {}, 1.0), ({}, {"overwrite": True}, 0.5), ({"annotate_ents": False}, {}, 0.5)],
)
def test_the_score_is_that_of_the_component_that_set_the_entity(first, second, score):
    split = ['TokenString="oak" -> PLANT', 'TokenString="oak" and PreNgram="an" -> TREE']
    nlp = labeler(labeler(spacy.blank("en"), **first), "other", split, spans_key="b", **second)
    [row] = tag(nlp, ["an oak"])
    assert nlp("an oak").ents[0]._.score == row["spans"][0]["score"] == score


def test_each_entity_of_a_long_doc_has_its_score():
    entities = labeler(spacy.blank("en"))("an oak " * 20_000).ents
    assert sum(entity._.score for entity in entities) == 20_000


def test_another_librarys_extension_stays():
    Span.set_extension("score", default="theirs", force=True)
    try:
        [entity] = labeler(spacy.blank("en"))("an oak").ents
        assert (entity._.score, entity._.tallor_score) == ("theirs", 1.0)
    finally:
        Span.remove_extension("score")
    [entity] = labeler(spacy.blank("en"))("an oak").ents
    entity._.score = 7
    assert (entity._.score, entity._.tallor_score) == (7, 1.0)
