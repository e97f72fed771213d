"""Run a whole command, with its start-up, and watch the memory of all its processes."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_SECONDS_BETWEEN_SAMPLES = 0.1


class Usage(NamedTuple):
    """gigabytes (float): The peak sum of the resident sets, which counts shared pages often."""

    seconds: float
    gigabytes: float


def run_command(
    *arguments: object,
    program: str = "spacy_tallor",
    cache: Path | None = None,
    kill_when: Callable[[], bool] | None = None,
) -> Usage:
    command = [sys.executable, "-m", program, *map(str, arguments)]
    environment = os.environ | ({"TALLOR_CACHE": str(cache)} if cache else {})
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                members = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in members))
            if kill_when and kill_when():
                process.kill()
            time.sleep(_SECONDS_BETWEEN_SAMPLES)
    if bool(process.returncode) != bool(kill_when):
        raise SystemExit(f"{command} failed, or ended before its kill.")
    return Usage(time.perf_counter() - start, peak / 1e9)
