import json
import pickle
from fractions import Fraction
from io import BytesIO
from pathlib import Path

import pytest
import spacy
import srsly
import torch
from spacy.cli.package import package
from toy_tagger import GOLD, TEXTS, configured, entities, named, scores

from spacy_tallor.errors import InputError

# `to_bytes` of a span_tagger with this model, as the release with format version 1 wrote it.
VERSION_1 = Path(__file__).with_name("span_tagger_v1.bin")
EMBEDDING = {
    "@architectures": "spacy.MultiHashEmbed.v2",
    "width": 8,
    "attrs": ["NORM"],
    "rows": [40],
    "include_static_vectors": False,
}


def test_objects_in_place_of_the_encoders_weights_are_refused(nlp, name, tmp_path):
    nlp.to_disk(tmp_path)
    path = tmp_path / name / "model"
    model = srsly.msgpack_loads(path.read_bytes())
    content = BytesIO()
    torch.save({"weight": Fraction(1, 2)}, content)
    encoder = srsly.msgpack_loads(model["shims"][-1][0])
    model["shims"][-1] = [srsly.msgpack_dumps({**encoder, "state": content.getvalue()})]
    path.write_bytes(srsly.msgpack_dumps(model))
    srsly.write_json(path.with_name("cfg"), nlp.get_pipe(name).cfg)  # Without the checksum.
    with pytest.raises(InputError, match="Weights only"):
        spacy.load(tmp_path)


def test_pickles_for_spawned_workers(nlp, name):
    tagger = pickle.loads(pickle.dumps(nlp.get_pipe(name)))
    assert entities(tagger.pipe(map(nlp.make_doc, TEXTS))) == GOLD


def test_settings_can_be_overridden_on_loading(nlp, name, tmp_path):
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path, config={f"components.{name}.annotate_ents": False})(TEXTS[0])
    assert (named(doc.spans["tallor"]), doc.ents) == (GOLD[0], ())


def test_spacy_package(pipelines, tmp_path):
    pipelines["dep_trigger_ner"].to_disk(tmp_path / "saved")
    package(tmp_path / "saved", tmp_path, name="toy", version="1", create_sdist=False)
    nlp = spacy.load(tmp_path / "en_toy-1" / "en_toy" / "en_toy-1")
    assert entities(nlp.pipe(TEXTS)) == GOLD
    needs = srsly.read_json(tmp_path / "en_toy-1" / "meta.json")["requirements"]
    assert any(need.startswith("spacy_tallor") for need in needs)


def test_a_span_tagger_of_format_version_1_tags_as_it_did():
    nlp = spacy.blank("en")
    tagger = nlp.add_pipe("span_tagger", config={"model": {"width": 4, "tok2vec": EMBEDDING}})
    assert json.loads(srsly.msgpack_loads(VERSION_1.read_bytes())["cfg"])["version"] == 1
    tagger.from_bytes(VERSION_1.read_bytes())
    assert entities(nlp.pipe(TEXTS)) == GOLD
    assert scores(nlp(TEXTS[0])) == pytest.approx([0.96744, 0.96569], abs=1e-4)
    assert tagger.cfg == {"labels": ["ANIMAL", "PLANT"], "listed": {}, "version": 3}


def test_a_span_tagger_of_format_version_2_keeps_its_rejected_terms(pipelines, tmp_path):
    pipelines["span_tagger"].to_disk(tmp_path / "old")
    cfg = {"labels": ["ANIMAL", "PLANT"], "vetoes": {"ANIMAL": ["barn owl"]}, "version": 2}
    srsly.write_json(tmp_path / "old" / "span_tagger" / "cfg", cfg)
    spacy.load(tmp_path / "old").to_disk(tmp_path / "new")
    for folder in ("old", "new"):
        assert entities([spacy.load(tmp_path / folder)(TEXTS[0])]) == [GOLD[0][1:]]


def test_a_newer_format_is_refused_before_its_model_is_read(nlp, name, tmp_path):
    cfg, model = json.dumps({"labels": ["A"], "version": 99}), b"some new layout"
    nlp.to_disk(tmp_path)
    (tmp_path / name / "cfg").write_text(cfg)
    (tmp_path / name / "model").write_bytes(model)
    with pytest.raises(InputError, match=r"version 99.*Upgrade"):
        spacy.load(tmp_path)
    tagger = configured(nlp).get_pipe(name)
    with pytest.raises(InputError, match=r"version 99.*Upgrade"):
        tagger.from_bytes(srsly.msgpack_dumps({"cfg": cfg, "model": model}))
