"""Run a job on Ray Data."""

from collections.abc import Generator, Iterator
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from .messages import Runner

# Ray Data cannot read from an iterator in this process, so the items go in rounds, a Dataset each.
_ITEMS_IN_ROUND_FOR_WORKER = 64


def map_on_ray(
    job: bytes, items: Iterator[bytes], workers: int, gpu: bool
) -> Generator[bytes, None, None]:
    import ray

    # Through the object store, since a cluster's nodes cannot see this machine's files.
    shipped = ray.put(job)
    size = _ITEMS_IN_ROUND_FOR_WORKER * workers
    while rows := [{"message": item} for item in islice(items, size)]:
        dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
        dataset.context.execution_options.preserve_order = True
        dataset.context.enable_progress_bars = False
        dataset.context.print_on_execution_start = False
        # Tasks, since a pool of actors would end with its round and build the job again.
        results: Any = dataset.map(
            partial(_run, shipped, gpu),
            compute=ray.data.TaskPoolStrategy(size=min(workers, len(rows))),
            num_cpus=1,
            num_gpus=int(gpu),
            max_calls=0,  # By default Ray ends a process after each task on a GPU.
        )
        for batch in results.iter_batches(batch_size=None, batch_format="pyarrow"):
            yield from batch["message"].to_pylist()


def _run(shipped: Any, gpu: bool, row: dict[str, bytes]) -> dict[str, bytes]:
    return {"message": _runner(shipped, gpu)(row["message"])}


@lru_cache(maxsize=1)
def _runner(shipped: Any, gpu: bool) -> Runner:
    import ray

    return Runner(ray.get(shipped), gpu=gpu)
