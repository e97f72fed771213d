import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
from fractions import Fraction
from io import BytesIO

import pytest
import spacy
import srsly
import torch
from toy_tagger import GOLD, TEXTS, entities, named, train, untrained

from spacy_tallor.errors import InputError

LOAD_AND_TAG = """
import json, sys
import spacy, torch

spacy.blank("en")
unpickled = []
sys.addaudithook(lambda event, args: event == "pickle.find_class" and unpickled.append(args))
nlp = spacy.load(sys.argv[1])
report = {"unpickled": list(unpickled)}

def tag(**settings):
    docs = nlp.pipe(json.loads(sys.argv[2]), **settings)
    return [[(span.text, span.label_) for span in doc.ents] for doc in docs]

torch.set_num_threads(2)
torch.ones(1_000_000).exp()  # Start the threads, however small the model is.
report["alone"] = tag()
report["workers"] = tag(n_process=2, batch_size=2)
report["threads"] = torch.get_num_threads()
print(json.dumps(report))
"""


@pytest.fixture(scope="module")
def nlp(tiny_encoder, tmp_path_factory):
    """A tagger whose encoder's folder is gone."""
    folder = shutil.copytree(tiny_encoder, tmp_path_factory.mktemp("gone") / "encoder")
    trained = train(untrained(str(folder)))
    shutil.rmtree(folder)
    return trained


@pytest.fixture(scope="module")
def new_process(nlp, tmp_path_factory):
    """What a new process reports of the saved and moved pipeline, and its stderr."""
    folder = tmp_path_factory.mktemp("saved")
    nlp.to_disk(folder / "first")
    (folder / "first").rename(folder / "moved")
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    texts = json.dumps([*TEXTS, "", " ".join(TEXTS * 20)])
    with subprocess.Popen(
        [sys.executable, "-c", LOAD_AND_TAG, "moved", texts],
        cwd=folder,
        env={**environment, "HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "empty")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=120)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)  # Hung workers too.
            raise
    assert process.returncode == 0, stderr
    return {**json.loads(stdout), "stderr": stderr}


def test_loads_offline_and_quietly_with_no_import(new_process):
    assert [list(map(tuple, found)) for found in new_process["alone"][: len(GOLD)]] == GOLD
    assert new_process["stderr"] == ""


def test_workers_agree_with_a_parent_that_has_run_threads(new_process):
    assert new_process["workers"] == new_process["alone"]
    assert new_process["threads"] == 2


def test_loading_unpickles_nothing(new_process):
    assert new_process["unpickled"] == []


def test_objects_in_place_of_the_encoders_weights_are_refused(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    path = tmp_path / "span_tagger" / "model"
    model = srsly.msgpack_loads(path.read_bytes())
    content = BytesIO()
    torch.save({"weight": Fraction(1, 2)}, content)
    encoder = srsly.msgpack_loads(model["shims"][-1][0])
    model["shims"][-1] = [srsly.msgpack_dumps({**encoder, "state": content.getvalue()})]
    path.write_bytes(srsly.msgpack_dumps(model))
    with pytest.raises(pickle.UnpicklingError, match="Weights only"):
        spacy.load(tmp_path)


def test_pickles_for_spawned_workers(nlp):
    tagger = pickle.loads(pickle.dumps(nlp.get_pipe("span_tagger")))
    assert entities(tagger.pipe(map(nlp.make_doc, TEXTS))) == GOLD


def test_bytes_keep_labels_and_scores(nlp):
    copy = untrained("not/needed")
    copy.get_pipe("span_tagger").from_bytes(nlp.get_pipe("span_tagger").to_bytes())
    ours, theirs = nlp(TEXTS[0]), copy(TEXTS[0])
    assert named(theirs.ents) == GOLD[0]
    assert theirs.spans["tallor"].attrs == ours.spans["tallor"].attrs


def test_settings_can_be_overridden_on_loading(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path, config={"components.span_tagger.annotate_ents": False})(TEXTS[0])
    assert (named(doc.spans["tallor"]), doc.ents) == (GOLD[0], ())


def test_a_newer_format_is_refused_before_its_model_is_read(nlp, tmp_path):
    cfg, model = json.dumps({"labels": ["A"], "version": 2}), b"some new layout"
    nlp.to_disk(tmp_path)
    (tmp_path / "span_tagger" / "cfg").write_text(cfg)
    (tmp_path / "span_tagger" / "model").write_bytes(model)
    with pytest.raises(InputError, match=r"version 2.*Upgrade"):
        spacy.load(tmp_path)
    tagger = untrained("not/needed").get_pipe("span_tagger")
    with pytest.raises(InputError, match=r"version 2.*Upgrade"):
        tagger.from_bytes(srsly.msgpack_dumps({"cfg": cfg, "model": model}))
