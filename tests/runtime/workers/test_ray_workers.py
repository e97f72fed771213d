"""A real local Ray with two workers, which all of these share."""

import ipaddress
import os
from importlib.util import find_spec

import numpy as np
import psutil
import pytest
import spacy

from spacy_tallor import InputError, Reporter
from spacy_tallor.corpus import Record
from spacy_tallor.models.encoder.word_encoder import build_word_encoder
from spacy_tallor.runtime import parsing
from spacy_tallor.runtime.cache import Cache, clear_cache
from spacy_tallor.runtime.encoding import CachedEncoder
from spacy_tallor.runtime.workers import map_in_order, ray_data, ray_session, use_workers

# Not imported here, as it must find the private settings when it is.
pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="Needs the extra `ray`.")


@pytest.fixture(scope="module")
def earlier_sockets():
    """Another test may have left this process connected to a model hub."""
    return {(socket.laddr, socket.raddr) for socket in psutil.Process().net_connections()}


@pytest.fixture(scope="module", autouse=True)
def ray_processes(earlier_sockets):
    """Lists the processes of a Ray that was started while RAY_ADDRESS named another."""
    earlier = set(psutil.Process().children(recursive=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_ADDRESS", "not an address")
        with use_workers(2, ray="local"):
            patch.undo()
            yield lambda: set(psutil.Process().children(recursive=True)) - earlier


def test_tagging_equals_one_process_though_a_worker_is_killed(tag_sample, deaths):
    with use_workers(1):
        expected = tag_sample()
    assert (tag_sample(), deaths()) == (expected, 1)


def test_parse_and_vectors_equal_one_process_though_workers_are_killed(
    tiny_encoder, sample_texts, deaths, monkeypatch
):
    monkeypatch.setattr(parsing, "_PARSE_BATCH_WORDS", 1000)
    base = spacy.load("en_core_web_sm")
    records = [Record(text) for text in ["", *sample_texts]]
    records[5] = Record.from_doc(base(records[5].text))

    def prepare():
        words = parsing.parse_records(records, base, 10**6, Reporter())
        encoder = CachedEncoder(build_word_encoder(tiny_encoder, [2]), Reporter())
        vectors = encoder.encode_words(words).vectors
        entries = {path.name: path.read_bytes() for path in Cache().folder.iterdir()}
        assert clear_cache().entries == 2
        return vectors, entries

    vectors, entries = prepare()
    with use_workers(1):
        expected_vectors, expected_entries = prepare()
    assert deaths() == 2
    assert np.array_equal(vectors, expected_vectors)
    assert entries == expected_entries


def test_order_holds_across_rounds_and_a_job_is_built_once_for_each_worker(monkeypatch):
    monkeypatch.setattr(ray_data, "_ITEMS_IN_ROUND_FOR_WORKER", 2)
    seen = []
    results = list(map_in_order(lambda n: seen.append(n) or (n, os.getpid(), len(seen)), range(10)))
    assert [n for n, _, _ in results] == list(range(10))
    assert sum(calls == 1 for _, _, calls in results) == len({pid for _, pid, _ in results})


def test_an_error_in_a_worker_keeps_its_type():
    with pytest.raises(InputError, match="not Unicode"):
        list(map_in_order(Record, ["a", "\ud800"]))


def test_ray_listens_on_loopback_only_and_runs_no_dashboard(ray_processes, earlier_sockets):
    addresses, commands = [], []
    for process in [psutil.Process(), *ray_processes()]:
        try:
            sockets, command = process.net_connections(), " ".join(process.cmdline())
        except psutil.NoSuchProcess:
            continue
        commands.append(command)
        sockets = [s for s in sockets if (s.laddr, s.raddr) not in earlier_sockets]
        addresses += [
            ipaddress.ip_address(end.ip) for s in sockets for end in (s.laddr, s.raddr) if end
        ]
        if "gcs_server" in command:
            assert any(socket.status == psutil.CONN_LISTEN for socket in sockets)
            assert process.environ()["RAY_USAGE_STATS_ENABLED"] == "0"
    assert any("gcs_server" in command for command in commands)
    assert not any("dashboard.py" in command for command in commands)
    assert [a for a in addresses if not (getattr(a, "ipv4_mapped", None) or a).is_loopback] == []


def test_a_connection_is_shared_only_on_request_and_is_left_open():
    with pytest.raises(InputError, match='ray="auto"'), use_workers(ray="local"):
        pass
    with pytest.raises(InputError, match="no GPU"), use_workers(ray="auto", gpu=True):
        pass
    with use_workers(ray="auto"):
        assert list(map_in_order(abs, [-1])) == [1]
    assert list(map_in_order(abs, [-2])) == [2]


@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [
        ("ray.__version__", "2.62.0", "start Ray yourself"),
        ("ray._private.ray_constants.ENABLE_RAY_CLUSTER", True, "before importing it"),
    ],
)
def test_a_ray_that_may_reach_outside_is_not_started(monkeypatch, setting, value, message):
    monkeypatch.setattr("ray.init", None)
    monkeypatch.setattr(setting, value)
    with pytest.raises(InputError, match=message):
        ray_session._start(1, gpu=False)
