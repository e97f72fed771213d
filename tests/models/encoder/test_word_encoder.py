import shutil

import numpy as np
import pytest
import spacy
import torch
from thinc.api import Adam, RAdam
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging as hf_logging

from spacy_tallor.errors import InputError
from spacy_tallor.models.encoder.word_encoder import build_word_encoder, hf_objects

make_doc = spacy.blank("en").make_doc


def encode(encoder, text):
    return encoder.predict([make_doc(text)])[0]


@pytest.mark.parametrize(
    ("layers", "used"), [([1], [1]), ([1, 2], [1, 2]), ([0, 2], [0, 2]), ([6], [2])]
)
def test_a_word_is_the_mean_of_its_pieces_and_layers(tiny_encoder, layers, used):
    inputs = AutoTokenizer.from_pretrained(tiny_encoder)("the zyx owl", return_tensors="pt")
    with torch.no_grad():
        output = AutoModel.from_pretrained(tiny_encoder)(**inputs, output_hidden_states=True)
    # [CLS] the z ##y ##x owl [SEP]
    states = np.mean([output.hidden_states[layer][0].numpy() for layer in used], axis=0)
    expected = [states[1], np.zeros(32), states[2:5].mean(0), states[5]]
    encoder = build_word_encoder(tiny_encoder, layers).initialize()
    np.testing.assert_allclose(encode(encoder, "the  zyx owl"), expected, atol=1e-5)
    assert len(hf_objects(encoder).transformer.encoder.layer) == max(used)


def test_windows_cover_a_long_doc_and_end_with_sentences(tiny_encoder):
    encoder = build_word_encoder(tiny_encoder, [2], window=6).initialize()
    expected = np.tile(encode(encoder, "The barn owl."), (700, 1))
    np.testing.assert_allclose(encode(encoder, "The barn owl. " * 700), expected, atol=1e-5)


def test_each_doc_gets_its_own_rows(tiny_encoder):
    encoder = build_word_encoder(tiny_encoder, [2]).initialize()
    texts = ["", "The barn owl hunts.", " ", "oak"]
    for text, vectors in zip(texts, encoder.predict(list(map(make_doc, texts))), strict=True):
        assert vectors.shape == (len(make_doc(text)), 32)
        np.testing.assert_allclose(vectors, encode(encoder, text), atol=1e-5)


def largest_step(encoder, optimizer):
    weights = list(hf_objects(encoder).transformer.parameters())
    before = [weight.detach().clone() for weight in weights]
    torch.manual_seed(0)
    _, backprop = encoder.begin_update([make_doc("The barn owl")])
    backprop([np.random.default_rng(0).normal(size=(3, 32)).astype(np.float32)])
    encoder.finish_update(optimizer)
    return max((new - old).abs().max().item() for new, old in zip(weights, before, strict=True))


@pytest.mark.parametrize("make_optimizer", [Adam, RAdam])
def test_the_learn_rate_factor_scales_the_step(tiny_encoder, make_optimizer):
    steps = []
    for factor in (1, 0.1):
        encoder = build_word_encoder(tiny_encoder, [2], grad_factor=1, learn_rate_factor=factor)
        optimizer = make_optimizer(0.01)
        steps.append(largest_step(encoder.initialize(), optimizer))
        assert optimizer.learn_rate == 0.01
    assert steps[0] / steps[1] == pytest.approx(10, rel=0.01)


def test_an_encoder_saved_frozen_can_be_loaded_for_fine_tuning(tiny_encoder):
    frozen = build_word_encoder(tiny_encoder, [2]).initialize()
    assert largest_step(frozen, Adam(0.01, L2=0.1)) == 0
    thawed = build_word_encoder("not/needed", [2], grad_factor=1).from_bytes(frozen.to_bytes())
    assert largest_step(thawed, Adam(0.01)) == pytest.approx(3e-4, rel=0.01)


def test_a_half_precision_checkpoint_is_used_and_saved_in_full(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "half")
    AutoModel.from_pretrained(tiny_encoder).half().save_pretrained(folder)
    encoder = build_word_encoder(str(folder), [2]).initialize()
    loaded = build_word_encoder("not/needed", [2]).from_bytes(encoder.to_bytes())
    assert hf_objects(loaded).transformer.dtype == torch.float32
    np.testing.assert_array_equal(encode(loaded, "barn owl"), encode(encoder, "barn owl"))


def test_initializes_quietly_and_restores_the_users_settings(tiny_encoder, capfd):
    settings = hf_logging.get_verbosity(), hf_logging.is_progress_bar_enabled()
    build_word_encoder(tiny_encoder, [1]).initialize()
    assert capfd.readouterr() == ("", "")
    assert (hf_logging.get_verbosity(), hf_logging.is_progress_bar_enabled()) == settings


@pytest.mark.parametrize("layers", [[], [0], [-1, 2]])
def test_bad_layers_are_refused(layers):
    with pytest.raises(InputError, match="`layers`"):
        build_word_encoder("not/needed", layers)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match=f"Cannot load the encoder.*{tmp_path.name}"):
        build_word_encoder(str(tmp_path), [1]).initialize()
