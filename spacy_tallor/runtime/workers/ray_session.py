"""Start a private Ray on this machine, or join a cluster."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from ...errors import InputError
from .capacity import affordable_workers

_PRIVATE = {
    # Despite its name, on any system this makes Ray listen on loopback only, and keeps it from
    # finding its own address by a route to a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
}


@contextmanager
def connected(address: str, workers: int | None, gpu: bool) -> Iterator[int]:
    """Yield the number of workers. A connection that the caller made is left open."""
    try:
        import ray
        import ray.data
    except ImportError as error:
        raise InputError(
            f"Ray Data cannot be imported ({error}). Install the extra `ray`. In a clone of "
            "spacy_tallor, run: pip install '.[ray]'"
        ) from None
    with ExitStack() as stack:
        if not ray.is_initialized():
            stack.enter_context(_quiet_ray_data())
            stack.enter_context(_private(workers, gpu) if address == "local" else _joined(address))
        elif address != "auto":
            raise InputError(
                'This process is connected to a Ray already. Use that one with ray="auto", or '
                "call `ray.shutdown()` first."
            )
        available = int(ray.cluster_resources().get("GPU" if gpu else "CPU", 0))
        if gpu and not available:
            raise InputError("Ray finds no GPU. Add a node that has one, or leave out --gpu-id.")
        yield workers or max(available, 1)


@contextmanager
def _private(workers: int | None, gpu: bool) -> Iterator[None]:
    import ray
    from ray._private import node, ray_constants

    with (
        patch.dict(os.environ, _PRIVATE),
        # This process read the environment when it imported Ray.
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and the statistics off, this server asks three clouds' metadata
        # services where it runs. Ray has no setting against that, and Ray Data does not need it.
        patch.object(node.Node, "start_api_server"),
    ):
        try:
            ray.init(
                "local",  # A new one, whatever RAY_ADDRESS says and whichever others are running.
                num_cpus=workers or affordable_workers(),
                num_gpus=None if gpu else 0,
                resources={"TPU": 0},  # Ray would ask Google's metadata service about any it found.
                include_dashboard=False,
                logging_level=logging.ERROR,
                log_to_driver=False,
            )
            yield
        finally:
            ray.shutdown()


@contextmanager
def _joined(address: str) -> Iterator[None]:
    import ray

    remedy = "Give --ray local, or on a node of a running cluster --ray auto or --ray HOST:PORT."
    if "://" in address:
        raise InputError(f"Ray Data does not run through a client address. {remedy}")
    try:
        ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"Cannot join Ray at {address!r} ({error}). {remedy}") from None
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def _quiet_ray_data() -> Iterator[None]:
    """It would describe the plan and the progress of every round."""
    logger = logging.getLogger("ray.data")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
