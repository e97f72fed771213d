"""Run a job in spawned processes on this machine.

The standard pools share their pipes among all workers, so one that is killed in mid-message can
block the rest for ever. Nor do they run a dead worker's item again, or end with a killed parent.
Here each has a pipe of its own, whose end tells either side of a death.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue

from ...errors import InputError
from .messages import Runner

_ITEMS_AHEAD_FOR_WORKER = 3
_ATTEMPTS = 3
# Starting one process polls the others, which must not race with joining them.
_starting_or_stopping = threading.RLock()


def map_in_processes(
    job: bytes, items: Iterable[bytes], count: int
) -> Generator[bytes, None, None]:
    workers = [_Worker(job) for _ in range(count)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(item: bytes) -> bytes:
        worker = idle.get()
        try:
            return worker.run(item)
        finally:
            idle.put(worker)

    pending: deque[Future[bytes]] = deque()
    with ThreadPoolExecutor(count) as threads:
        try:
            for item in items:
                pending.append(threads.submit(run, item))
                if len(pending) > _ITEMS_AHEAD_FOR_WORKER * count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for worker in workers:
                worker.dismiss()


class _Worker:
    """A process that starts on its first item, and again if it dies."""

    def __init__(self, job: bytes) -> None:
        self._job = job
        self._process: BaseProcess | None = None
        self._dismissed = False

    def run(self, item: bytes) -> bytes:
        for _ in range(_ATTEMPTS):
            try:
                if self._process is None:
                    self._start()
                self._pipe.send_bytes(item)
                return self._pipe.recv_bytes()
            except (EOFError, OSError):
                self._stop()
        raise InputError(
            f"Workers died {_ATTEMPTS} times on the same part of the work. If memory ran out, "
            "lower --workers, and to see another cause use --workers 1. A script must start its "
            'workers under `if __name__ == "__main__":`.'
        )

    def dismiss(self) -> None:
        self._dismissed = True
        self._stop()

    def _start(self) -> None:
        # A fork would inherit torch's threads, held locks and the other workers' pipes.
        context = multiprocessing.get_context("spawn")
        with _starting_or_stopping:
            if self._dismissed:
                raise EOFError
            self._pipe, theirs = context.Pipe()
            with theirs:
                process = context.Process(target=_serve, args=(theirs,), daemon=True)
                process.start()
            self._process = process
        self._pipe.send_bytes(self._job)

    def _stop(self) -> None:
        with _starting_or_stopping:
            if self._process is not None:
                self._process.kill()
                self._process.join()
                self._process = None


def _serve(pipe: Connection) -> None:
    # Ctrl-C reaches the whole group, and the parent is the one to handle it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        run = Runner(pipe.recv_bytes())
        while True:
            pipe.send_bytes(run(pipe.recv_bytes()))


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
