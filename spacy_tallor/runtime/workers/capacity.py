"""How many workers this machine can afford."""

import os
from pathlib import Path

import psutil

# Past this, the one process that reads and writes sets the pace.
_MOST_WORKERS = 8
# Python with spaCy and torch, and a batch.
_BYTES_FOR_WORKER = 2**30
# A job's pickle, its unpacked weights and the model that they are copied into.
_COPIES_OF_JOB = 4
_CONTAINER = Path("/sys/fs/cgroup")


def affordable_workers(job_bytes: int = 0, most: int | None = None) -> int:
    by_memory = _free_memory() // (_BYTES_FOR_WORKER + _COPIES_OF_JOB * job_bytes)
    return max(min(_usable_cores(), by_memory, _MOST_WORKERS, most or _MOST_WORKERS), 1)


def _usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    match _container_limit("cpu.max"):
        case [quota, period]:
            return min(cores or 1, -(-quota // period))
    return cores or 1


def _free_memory() -> int:
    own = psutil.Process().memory_info().rss
    limits = [limit - own for limit in _container_limit("memory.max")]
    return min([psutil.virtual_memory().available, *limits])


def _container_limit(name: str) -> list[int]:
    try:
        return list(map(int, (_CONTAINER / name).read_text().split()))
    except (OSError, ValueError):  # Not Linux, or "max".
        return []
