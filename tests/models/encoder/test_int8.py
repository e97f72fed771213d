import os
import subprocess
import sys

import numpy as np
import pytest
import spacy
import torch
from thinc.api import Adam
from transformers import AutoConfig, AutoModel, AutoTokenizer

from spacy_tallor.models.encoder.word_encoder import build_word_encoder

DOCS = list(spacy.blank("en").pipe(["The  barn owl hunts zyx.", "", "oak " * 300, "An old oak."]))

ENCODE = """
import sys, spacy
from spacy_tallor.models.encoder.word_encoder import build_word_encoder
encoder = build_word_encoder(sys.argv[1], [2], int8=True).initialize()
encoder.predict([spacy.blank("en")("An owl.")])
print("onnxruntime" in sys.modules)
"""


def encode(encoder, docs=DOCS):
    return np.vstack(encoder.predict(docs))


def random_encoder(family, tiny_encoder, folder, **settings):
    """With weights large enough that attention, biases and norms all matter."""
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        family, vocab_size=len(tokenizer), intermediate_size=64, **sizes, **settings
    )
    torch.manual_seed(0)
    model = AutoModel.from_config(config)
    for name, weight in model.named_parameters():
        weight.data += torch.randn_like(weight) * (2 if "relative" in name else 0.15)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("family", ["bert", "camembert", "mpnet", "roberta", "xlm-roberta"])
def test_the_vectors_are_near_those_of_full_precision(family, tiny_encoder, tmp_path):
    name = random_encoder(family, tiny_encoder, tmp_path)
    exact, quick = (
        encode(build_word_encoder(name, [0, 1, 2], int8=int8).initialize())
        for int8 in (False, True)
    )
    assert 0 < np.square(quick - exact).mean() / exact.var(axis=0).mean() < 0.001


@pytest.mark.parametrize(
    ("family", "settings"), [("distilbert", {}), ("bert", {"hidden_act": "relu"})]
)
def test_an_unusual_encoder_runs_in_full_precision(family, settings, tiny_encoder, tmp_path):
    name = random_encoder(family, tiny_encoder, tmp_path, **settings)
    exact, quick = (build_word_encoder(name, [2], int8=int8).initialize() for int8 in (False, True))
    np.testing.assert_array_equal(encode(quick), encode(exact))


def test_neither_the_batch_nor_the_threads_change_a_bit(tiny_encoder, monkeypatch):
    encoder = build_word_encoder(tiny_encoder, [2], int8=True).initialize()
    alone = np.vstack([encode(encoder, [doc]) for doc in DOCS])
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    np.testing.assert_array_equal(encode(encoder), alone)


def test_it_follows_the_weights_as_they_are_trained(tiny_encoder):
    encoder = build_word_encoder(tiny_encoder, [2], grad_factor=1, learn_rate_factor=1, int8=True)
    before = encode(encoder.initialize())
    vectors, backprop = encoder.begin_update(DOCS)
    backprop([np.sign(part) for part in vectors])
    np.testing.assert_array_equal(encode(encoder), before)
    encoder.finish_update(Adam(0.05))
    exact = encode(build_word_encoder(tiny_encoder, [2]).from_bytes(encoder.to_bytes()))
    assert 10 * np.abs(encode(encoder) - exact).mean() < np.abs(before - exact).mean()


def test_the_runtime_keeps_no_record_for_its_maker(tiny_encoder, tmp_path):
    """With its telemetry on, it stores a device id and a queue of events in the user's cache."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_"))}
    command = [sys.executable, "-c", ENCODE, tiny_encoder]
    shown = subprocess.check_output(command, env={**environment, "HOME": str(tmp_path)}, text=True)
    assert (shown, list(tmp_path.rglob("*onnxruntime*"))) == ("True\n", [])
