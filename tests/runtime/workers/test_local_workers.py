import multiprocessing
import os
import subprocess
import sys
import threading
import time
from contextlib import closing
from itertools import count

import psutil
import pytest
import spacy
import srsly

from spacy_tallor import InputError, tag_to_file
from spacy_tallor.runtime import chunk_tagger as annotating
from spacy_tallor.runtime.workers import (
    capacity,
    choice,
    map_in_order,
    messages,
    processes,
    use_workers,
)


def test_output_equals_one_process_though_a_worker_is_killed(tag_sample, deaths):
    with use_workers(2):
        content = tag_sample()
    assert not multiprocessing.active_children()
    assert (content, deaths()) == (tag_sample(), 1)


def test_a_killed_command_leaves_no_worker_and_resumes(ruler, tmp_path, caplog):
    ruler.to_disk(pipeline := tmp_path / "nlp")
    texts = [f"A fox saw hen{i}." for i in range(15_000)]
    (corpus := tmp_path / "in.txt").write_text("\n".join(texts))
    output, journal = tmp_path / "out" / "o.jsonl", tmp_path / "out" / ".tallor-journal.o.jsonl"
    arguments = ["tag", pipeline, corpus, "--output", output, "--workers", "2"]
    with subprocess.Popen([sys.executable, "-m", "spacy_tallor", *arguments]) as command:
        # Past the size of one chunk's result.
        while not journal.exists() or journal.stat().st_size < 150_000:
            assert command.poll() is None
            time.sleep(0.005)
        workers = psutil.Process(command.pid).children(recursive=True)
        command.kill()
    assert len(workers) >= 2
    _, alive = psutil.wait_procs(workers, timeout=5)
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []
    assert not output.exists()
    with caplog.at_level("INFO"):
        tag_to_file(pipeline, corpus, output)
    assert "Resuming" in caplog.text
    spans = [{"start": 2, "end": 5, "label": "ANIMAL", "text": "fox", "score": None}]
    assert list(srsly.read_jsonl(output)) == [{"text": text, "spans": spans} for text in texts]
    assert {path.name for path in output.parent.iterdir()} == {output.name, ".tallor-outputs.json"}


def test_an_endless_input_is_read_only_a_little_ahead(monkeypatch):
    monkeypatch.setattr(processes._Worker, "run", lambda self, item: item)
    numbers = count()
    with closing(processes.map_in_processes(b"", numbers, 2)) as results:
        assert [next(results) for _ in range(5)] == [0, 1, 2, 3, 4]
    assert next(numbers) < 15


def test_workers_that_keep_dying_end_the_run(monkeypatch):
    monkeypatch.setattr(processes, "_serve", sys.exit)
    with pytest.raises(InputError, match="lower --workers"):
        list(processes.map_in_processes(bytes(10**7), [b"item"], 1))


@pytest.mark.parametrize(
    ("workers", "items", "repays", "gpu"),
    [(1, 5, None, False), (2, 1, None, False), ("auto", 5, 0, False), (2, 5, None, True)],
)
def test_small_work_and_work_on_a_gpu_stay_in_this_process(
    monkeypatch, workers, items, repays, gpu
):
    monkeypatch.setattr(choice, "on_gpu", lambda: gpu)
    with use_workers(workers):
        assert set(map_in_order(lambda _: os.getpid(), range(items), repays=repays)) == {
            os.getpid()
        }


def test_a_job_that_cannot_be_sent_stays_unless_workers_were_asked_for():
    lock = multiprocessing.Lock()
    with use_workers("auto"):
        assert list(map_in_order(lambda item: lock and item, [1, 2, 3])) == [1, 2, 3]


def test_a_worker_with_a_gpu_chooses_it_and_then_builds_the_pipeline_anew(
    saved_tagger, monkeypatch
):
    def finish(entries, nlp):
        return [entry.to_row() for entry in entries], hasattr(nlp, "is_original")

    nlp, chosen, chunk = spacy.load(saved_tagger), [], [("A fox ran.", {}, None)]
    nlp.is_original, nlp.get_pipe("span_tagger").threshold = True, 0.55
    job = annotating.ChunkTagger(nlp, finish, borrowed=True)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(messages, "use_gpu", chosen.append)
    monkeypatch.setattr(annotating, "on_gpu", lambda: bool(chosen))
    run = messages.Runner(messages.pack_job(job), gpu=True)
    assert messages.unpack_result(run(messages.pack(chunk))) == (job(chunk)[0], False)
    assert chosen == [0]


def test_the_default_heeds_the_work_the_cores_and_the_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(capacity, "_CONTAINER", tmp_path)
    (tmp_path / "memory.max").write_text("1000\n")
    assert capacity.affordable_workers() == 1
    monkeypatch.setattr(capacity, "_free_memory", lambda: 16 * 2**30)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert capacity.affordable_workers() == 8
    assert capacity.affordable_workers(most=5) == 5
    assert capacity.affordable_workers(job_bytes=2**30) == 3
    (tmp_path / "cpu.max").write_text("150000 100000\n")
    assert capacity.affordable_workers() == 2


def test_errors_name_the_remedy(monkeypatch):
    lock = threading.Lock()
    with pytest.raises(InputError, match="--workers 1"), use_workers(2):
        list(map_in_order(lambda _: lock.locked(), range(3)))
    with pytest.raises(InputError, match="1 or more"), use_workers(0):
        pass
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match="extra `ray`"), use_workers(ray="local"):
        pass
