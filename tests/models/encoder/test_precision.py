from contextlib import nullcontext

import numpy as np
import pytest
import spacy
import torch
from thinc.api import Adam

from spacy_tallor.models.encoder import precision
from spacy_tallor.models.encoder.word_encoder import arithmetic, build_word_encoder, hf_objects

DOCS = [spacy.blank("en")("The barn owl nests in an old oak.")]


@pytest.fixture
def encoder(tiny_encoder):
    return build_word_encoder(tiny_encoder, [1, 2], grad_factor=1.0).initialize()


@pytest.fixture
def compute_in(monkeypatch):
    """Make the CPU use a GPU's precision."""
    return lambda dtype: monkeypatch.setattr(precision, "choose_precision", lambda *_, **__: dtype)


def first_layer(encoder):
    return hf_objects(encoder).transformer.encoder.layer[0].intermediate.dense


@pytest.mark.parametrize(
    ("device", "has_bfloat16", "expected"),
    [
        ("cpu", True, [torch.float32, torch.float32]),
        ("mps", True, [torch.float32, torch.float32]),
        ("cuda", True, [torch.bfloat16, torch.bfloat16]),
        ("cuda", False, [torch.float16, torch.float32]),
    ],
)
def test_no_precision_needs_loss_scaling(monkeypatch, device, has_bfloat16, expected):
    monkeypatch.setattr(torch.cuda, "device", nullcontext)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: has_bfloat16)
    chosen = [precision.choose_precision(torch.device(device), learning=x) for x in (False, True)]
    assert chosen == expected


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_mixed_vectors_are_float32_close_and_cached_apart(encoder, compute_in, dtype):
    [exact] = encoder.predict(DOCS)
    assert arithmetic(encoder) == []
    compute_in(dtype)
    seen = []
    first_layer(encoder).register_forward_hook(lambda *call: seen.append(call[-1].dtype))
    [mixed] = encoder.predict(DOCS)
    assert seen == [dtype]
    assert mixed.dtype == np.float32
    np.testing.assert_allclose(mixed, exact, atol=0.02)
    assert str(dtype) in arithmetic(encoder)


def test_a_batch_that_overflows_float16_is_encoded_in_float32(encoder, compute_in):
    first_layer(encoder).bias.data += 1e6
    [exact] = encoder.predict(DOCS)
    compute_in(torch.float16)
    assert np.isfinite(exact).all()
    np.testing.assert_array_equal(encoder.predict(DOCS)[0], exact)


def test_fine_tuning_in_bfloat16_follows_the_exact_gradient(encoder, compute_in):
    weight = first_layer(encoder).weight

    def gradient():
        torch.manual_seed(0)
        weight.grad = None
        [vectors], backprop = encoder.begin_update(DOCS)
        backprop([np.random.default_rng(0).standard_normal(vectors.shape, np.float32)])
        return weight.grad.flatten().clone()

    exact, before = gradient(), weight.detach().clone()
    compute_in(torch.bfloat16)
    assert 0 < (gradient() - exact).norm() < 0.05 * exact.norm()
    encoder.finish_update(Adam())
    assert weight.dtype == torch.float32
    assert not torch.equal(weight, before)
