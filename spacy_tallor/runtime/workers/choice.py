"""Choose where the slow steps run."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import partial
from itertools import chain, islice
from typing import Literal, NamedTuple, TypeVar

from ...devices import on_gpu
from ...errors import InputError
from .capacity import affordable_workers
from .messages import pack, pack_job, unpack_result
from .processes import map_in_processes
from .ray_data import map_on_ray
from .ray_session import connected

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Choice(NamedTuple):
    workers: int | None = 1
    ray: bool = False
    gpu: bool = False


_chosen: ContextVar[_Choice | None] = ContextVar("workers", default=None)


@contextmanager
def use_workers(
    workers: int | Literal["auto"] = "auto", *, ray: str | None = None, gpu: bool = False
) -> Iterator[None]:
    """Tag, parse and encode in several processes, inside this block.

    workers (int | str): How many. "auto" takes what the work repays and the cores and the memory
        allow, or the whole of a Ray cluster. With a GPU in use and no Ray there is one process.
    ray (str | None): "local" starts a private Ray on this machine. "auto" or an address joins a
        cluster.
    gpu (bool): Give each Ray worker a GPU, though this process uses none.

    EXAMPLE:
        with use_workers(4):
            tag_to_file("drugs", "abstracts.jsonl", "tagged.jsonl")
    """
    if workers != "auto" and not (isinstance(workers, int) and workers >= 1):
        raise InputError(f'The number of workers must be 1 or more, or "auto", not {workers!r}.')
    if gpu and ray is None:
        raise InputError("`gpu` is for Ray's workers. Without Ray, call `use_gpu(0)` instead.")
    count = None if workers == "auto" else workers
    gpu = gpu or on_gpu()
    with nullcontext(count) if ray is None else connected(ray, count, gpu) as count:
        token = _chosen.set(_Choice(count, ray is not None, gpu))
        try:
            yield
        finally:
            _chosen.reset(token)


def workers_use_gpu() -> bool:
    choice = _chosen.get() or _Choice()
    return choice.gpu if choice.ray else on_gpu()


def map_in_order(
    job: Callable[[Item], Result], items: Iterable[Item], *, repays: int | None = None
) -> Generator[Result, None, None]:
    """Yield `job(item)` for each item, reading only a bounded number of items ahead.

    job (Callable): Is pickled once, and unpickled once by each worker. The item of a worker that
        dies is run again, so a job must have no effect but its result.
    repays (int | None): The most local processes that the work is worth starting, for "auto".
    """
    workers, on_ray, gpu = _chosen.get() or _Choice()
    items, packed = iter(items), None
    if on_ray or not (on_gpu() or (workers or repays) in (0, 1)):
        opening = list(islice(items, 2))
        items = chain(opening, items)
        if len(opening) >= (1 if on_ray else 2):
            # Nobody asked for the workers of "auto", so a job that cannot travel stays.
            with nullcontext() if workers else suppress(InputError):
                packed = pack_job(job)
                workers = workers or affordable_workers(len(packed), repays)
    if packed and workers and (on_ray or workers > 1):
        run = partial(map_on_ray, gpu=gpu) if on_ray else map_in_processes
        with closing(run(packed, map(pack, items), workers)) as results:
            yield from map(unpack_result, results)
    else:
        del packed  # It may hold a copy of the weights.
        yield from map(job, items)
