"""Start a private Ray on this machine, or join a cluster."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ...errors import InputError
from .capacity import affordable_workers

# Despite its name, on any system "0" makes Ray listen on loopback only, and keeps it from finding
# its own address by a route to a public DNS server. Ray reads it as it is imported.
_CLUSTER_SWITCH = "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"
# The release whose source was read for outside calls. Read the next one before allowing it.
_KNOWN_RELEASE = "2.61."
# Even with the dashboard and the statistics off, Ray starts a server that asks three clouds'
# metadata services where it runs. It tries the port first, and if that fails goes on without it.
_NO_SUCH_PORT = 2**16


@contextmanager
def connected(address: str, workers: int | None, gpu: bool) -> Iterator[int]:
    """Yield the number of workers. A connection that the caller made is left open."""
    with ExitStack() as stack:
        if address == "local":
            stack.callback(_restore_environment, dict(os.environ))
            os.environ.update({_CLUSTER_SWITCH: "0", "RAY_USAGE_STATS_ENABLED": "0"})
        try:
            import ray
            import ray.data
        except ImportError as error:
            raise InputError(
                f"Ray Data cannot be imported ({error}). Install the extra `ray`. In a clone of "
                "spacy_tallor, run: pip install '.[ray]'"
            ) from None
        if not ray.is_initialized():
            # It would describe the plan and the progress of every round.
            logger = logging.getLogger("ray.data")
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
            stack.callback(ray.shutdown)
            if address == "local":
                _start(workers or affordable_workers(), gpu)
            else:
                _join(address)
        elif address != "auto":
            raise InputError(
                'This process is connected to a Ray already. Use that one with ray="auto", or '
                "call `ray.shutdown()` first."
            )
        available = int(ray.cluster_resources().get("GPU" if gpu else "CPU", 0))
        if gpu and not available:
            raise InputError("Ray finds no GPU. Add a node that has one, or leave out --gpu-id.")
        yield workers or max(available, 1)


def _start(workers: int, gpu: bool) -> None:
    import ray

    if not ray.__version__.startswith(_KNOWN_RELEASE):
        raise InputError(
            f"A private Ray is known to make no outside call only in version {_KNOWN_RELEASE}x, "
            f"not {ray.__version__}. Install that, or start Ray yourself and give --ray auto."
        )
    # Only read: the public way to learn the address would itself look for that route.
    if ray._private.ray_constants.ENABLE_RAY_CLUSTER:
        raise InputError(
            "Ray is imported already, and would listen beyond this machine. Set the environment "
            f"variable {_CLUSTER_SWITCH}=0 before importing it."
        )
    ray.init(
        "local",  # A new one, whatever RAY_ADDRESS says and whichever others are running.
        num_cpus=workers,
        num_gpus=None if gpu else 0,
        resources={"TPU": 0},  # Ray would ask Google's metadata service about any it found.
        include_dashboard=False,
        dashboard_port=_NO_SUCH_PORT,
        logging_level=logging.CRITICAL,  # It would log that port as an error.
        log_to_driver=False,
    )
    logging.getLogger("ray").setLevel(logging.ERROR)


def _join(address: str) -> None:
    import ray

    remedy = "Give --ray local, or on a node of a running cluster --ray auto or --ray HOST:PORT."
    if "://" in address:
        raise InputError(f"Ray Data does not run through a client address. {remedy}")
    try:
        ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"Cannot join Ray at {address!r} ({error}). {remedy}") from None


def _restore_environment(earlier: dict[str, str]) -> None:
    for variable in os.environ.keys() - earlier.keys():
        del os.environ[variable]
    os.environ.update(earlier)
