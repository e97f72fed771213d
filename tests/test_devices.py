import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import torch
from thinc.api import use_ops

from spacy_tallor.devices import fork_randomness, on_gpu, use_gpu
from spacy_tallor.errors import InputError


def failing(error):
    def fail(*args, **kwargs):
        raise error

    return fail


@pytest.fixture
def chosen(monkeypatch):
    """The GPUs that Thinc is told to use, on a machine that seems to have two in good order."""
    ones, chosen = torch.ones(1), []
    cupy = SimpleNamespace(cuda=SimpleNamespace(Device=nullcontext), ones=lambda size: ones)
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr("thinc.api.require_gpu", chosen.append)
    monkeypatch.setattr("torch.version.cuda", "12.8")
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    monkeypatch.setattr("torch.ones", lambda size, device: ones)
    for fact in ("cuda.is_built", "mps.is_built", "mps.is_available"):
        monkeypatch.setattr(f"torch.backends.{fact}", lambda: True)
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    for name in ("cupy", "cupy.cublas", "cupyx"):
        monkeypatch.setitem(sys.modules, name, cupy)
    return chosen


def test_a_working_gpu_is_chosen(chosen):
    use_gpu(1)
    assert chosen == [1]


@pytest.mark.parametrize(
    ("platform", "fact", "value", "message"),
    [
        ("linux", "torch.backends.cuda.is_built", lambda: False, "CPU-only build"),
        ("linux", "torch.cuda.is_available", lambda: False, "no driver for CUDA 12.8"),
        ("linux", "torch.cuda.device_count", lambda: 1, "no such device.* below 1"),
        ("linux", "torch.ones", failing(RuntimeError("no kernel image")), "no kernel image"),
        ("linux", "cupy.ones", failing(OSError("libnvrtc\nis absent")), "CuPy.*libnvrtc is absent"),
        ("darwin", "torch.backends.mps.is_built", lambda: False, "without Metal"),
        ("darwin", "torch.backends.mps.is_available", lambda: False, "no Metal device"),
        ("darwin", "torch.cuda.device_count", lambda: 0, "only GPU 0"),
    ],
)
def test_the_error_names_what_is_missing(chosen, monkeypatch, platform, fact, value, message):
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr(fact, value)
    with pytest.raises(InputError, match=f"Cannot use GPU 1: .*{message}.*CPU with -1"):
        use_gpu(1)
    assert not chosen


@pytest.mark.parametrize(
    ("module", "message"), [("cupy", "pip install cupy-cuda12x"), ("cupy.cublas", "does not work")]
)
def test_a_missing_cupy_is_told_from_a_broken_one(chosen, monkeypatch, module, message):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=message):
        use_gpu()


def test_only_minus_one_means_the_cpu():
    with use_ops("mps"):
        assert on_gpu()
        with pytest.raises(InputError, match="Count from 0"):
            use_gpu(-2)
        use_gpu(-1)
        assert not on_gpu()


def test_the_callers_randomness_is_given_back():
    with fork_randomness():
        drawn = torch.rand(3)
    assert torch.equal(torch.rand(3), drawn)
