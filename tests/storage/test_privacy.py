"""A saved pipeline holds neither the user's words nor their folders, and replaces no input."""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly
from spacy.cli.train import train as spacy_train
from spacy.util import load_config

from spacy_tallor import InputError, bootstrap, distill, train

ROOT = Path(__file__).parents[2]
TEXT = "Zyxwold saw the fox quibblefast under the oak."
SPANS = [{"start": 16, "end": 19, "label": "ANIMAL"}, {"start": 42, "end": 45, "label": "PLANT"}]


@pytest.fixture(autouse=True)
def _folder(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_encoder, "secretdir/coder")
    srsly.write_jsonl("secretdir/gold.jsonl", [{"text": TEXT, "spans": SPANS}] * 4)


def leaks(folder):
    secrets = ["zyxwold", "quibblefast", "secretdir", f"{tempfile.gettempdir().lower()}/"]
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    assert files
    return [(str(p), s) for p in files for s in secrets if s.encode() in p.read_bytes().lower()]


def with_encoder(config, name):
    encoder = {"name": str(name), "layers": [2]}
    return [config, {"encoder": encoder, "labelled_encoder": encoder}]


@pytest.mark.parametrize(
    ("component", "absolute"), [("span_tagger", True), ("dep_trigger_ner", False)]
)
def test_train_and_distill(config, component, absolute, tmp_path):
    settings = with_encoder(config, (tmp_path if absolute else Path()) / "secretdir/coder")
    nlp = train("secretdir/gold.jsonl", output="out", component=component, config=settings)
    nlp.to_disk("again")
    distill(nlp, [TEXT] * 4, config=config).to_disk("student")
    shutil.rmtree("secretdir")
    spacy.load("out/pipeline").to_disk("loaded")
    distill("out", [TEXT] * 4, output="small", config=config)
    for folder in ("out/pipeline", "again", "student", "loaded", "small/pipeline"):
        assert leaks(folder) == []
        assert [entity.text for entity in spacy.load(folder)(TEXT).ents] == ["fox", "oak"]


def test_bootstrap(config, texts, seeds):
    settings = with_encoder(config, "secretdir/coder")
    bootstrap([*texts, TEXT], seeds, output="out", config=settings).nlp.to_disk("again")
    assert leaks("out/pipeline") == leaks("again") == []


@pytest.mark.parametrize("component", ["span_tagger", "dep_trigger_ner"])
@pytest.mark.parametrize("own_config", [True, False])
def test_spacy_train(component, own_config):
    config = load_config(ROOT / "configs" / f"{component}.cfg")
    config["paths"]["encoder"] = "secretdir/coder"
    config["components"][component]["model"]["tok2vec"]["name"] = "${paths.encoder}"
    config["paths"]["vectors"] = "secretdir/vectors"
    for corpus in config["corpora"].values():
        corpus["@readers"] = "spacy_tallor.Corpus.v1"
    if own_config:
        del config["training"]["before_to_disk"]
    config.to_disk("train.cfg")
    vectors = spacy.blank("en")
    vectors.vocab.set_vector("heron", np.ones(4, dtype="f"))
    vectors.to_disk("secretdir/vectors")
    overrides = {"paths.train": "secretdir/gold.jsonl", "paths.dev": "secretdir/gold.jsonl"}
    overrides |= {"training.max_steps": 4, "training.eval_frequency": 2}
    if component == "dep_trigger_ner":
        overrides["components.dep_trigger_ner.match_steps"] = 1
    spacy_train("train.cfg", "out", overrides=overrides)
    assert leaks("out") == []
    nlp = spacy.load("out/model-best")
    assert nlp("heron")[0].vector.tolist() == [1] * 4
    assert nlp.get_pipe(component).labels == ("ANIMAL", "PLANT")


def test_version_1_tags_as_before_and_loses_its_words(config):
    nlp = train("secretdir/gold.jsonl", config=config)
    nlp.to_disk("old")
    rows = nlp.get_pipe("dep_trigger_ner").prototypes
    assert "quibblefast" in str(rows)
    cfg = {"labels": ["ANIMAL", "PLANT"], "vetoes": {}, "version": 1, "updates": 10}
    Path("old/dep_trigger_ner/cfg").write_text(
        json.dumps({**cfg, "prototypes": {f"{i:016x}": row for i, row in enumerate(rows)}})
    )
    old = spacy.load("old")
    old.to_disk("new")
    assert leaks("new") == []
    assert srsly.read_json("new/dep_trigger_ner/cfg")["version"] == 2
    text = TEXT
    attrs = old(text).spans["tallor"].attrs
    assert attrs["triggers"] == nlp(text).spans["tallor"].attrs["triggers"]
    for shown in attrs["triggers"][0]:
        assert len(shown["words"]) == 3 and set(shown["words"]) <= set(text[:-1].split())


def test_a_run_does_not_replace_its_input(config, texts, seeds):
    bootstrap(texts, seeds, output="out", config=config)
    shutil.copy("secretdir/gold.jsonl", "out/pipeline")
    for run in (
        lambda: bootstrap(texts, "out/rules.jsonl", output="out"),
        lambda: bootstrap(texts, seeds, base="out", output="out"),
        lambda: train("out/pipeline/gold.jsonl", output="out"),
    ):
        with pytest.raises(InputError, match="is an input"):
            run()
