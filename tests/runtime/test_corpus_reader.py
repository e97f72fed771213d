import json

import pytest
import spacy
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin

from spacy_tallor.errors import InputError
from spacy_tallor.runtime.corpus_reader import make_corpus_reader

CONLL = "-DOCSTART- O\n\nU.S.-made B-X\ncars O\n\nRome B-LOC\nfell O\nagain O\nand O\nagain O\n"


@pytest.fixture(scope="module")
def blank():
    return spacy.blank("en")


def test_gold_that_tokens_cannot_hold_is_reported_once(write, blank, caplog):
    spans = [[0, 8, "LOC"], [4, 13, "ORG"], [14, 16, "X"]]
    rows = [{"text": "New York City wins today", "label": spans}, {"text": "a"}]
    reader = make_corpus_reader(write("a.json", json.dumps(rows)))
    for _ in range(2):
        example, unlabelled = reader(blank)
    assert [token.ent_iob_ for token in example.reference] == ["B", "I", "", "", "O"]
    assert not example.predicted.has_annotation("ENT_IOB")
    assert not unlabelled.reference.has_annotation("ENT_IOB")
    assert [message.partition("a.json: ")[2] for message in caplog.messages] == [
        "Documents with no labels, not even an empty list: 1.",
        "Gold spans left out, as they cut a token or overlap: 2.",
    ]


@pytest.mark.parametrize("gold_preproc", [False, True])
def test_tokens_parse_and_missing_tags_are_kept(tmp_path, blank, gold_preproc):
    doc = Doc(blank.vocab, ["New York", "won"], heads=[1, 1], deps=["nsubj", "ROOT"])
    doc.set_ents([spacy.tokens.Span(doc, 0, 1, "LOC")], default="missing")
    DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
    [example] = make_corpus_reader(tmp_path / "a.spacy", gold_preproc=gold_preproc)(blank)
    assert [(t.text, t.head.i) for t in example.predicted] == [("New York", 1), ("won", 1)]
    assert [token.ent_iob_ for token in example.reference] == ["B", ""]


def test_long_documents_are_split(write, blank, caplog):
    [example] = make_corpus_reader(write("a.txt", CONLL), max_length=4)(blank)
    assert [entity.text for entity in example.reference.ents] == ["U.S.-made"]
    assert "skipped for max_length = 4: 1" in caplog.text


def test_limit_and_augmenter(write, blank):
    reader = make_corpus_reader(write("a.txt", "a\nb\n"), limit=1, augmenter=lambda _, x: [x, x])
    assert [example.text for example in reader(blank)] == ["a", "a"]


def test_no_path():
    with pytest.raises(InputError, match=r"--paths\.train"):
        make_corpus_reader(None)


def test_spacy_train(write, tmp_path):
    config = init_config(lang="en", pipeline=["ner"], silent=True)
    for corpus in config["corpora"].values():
        corpus["@readers"] = "spacy_tallor.Corpus.v1"
    config.to_disk(tmp_path / "config.cfg")
    path = str(write("a.txt", CONLL))
    overrides = {"paths.train": path, "paths.dev": path, "training.max_steps": 1}
    train(tmp_path / "config.cfg", tmp_path / "out", overrides=overrides)
    assert spacy.load(tmp_path / "out" / "model-last").get_pipe("ner").labels == ("LOC", "X")
