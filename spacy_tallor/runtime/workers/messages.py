"""Jobs, items and results as they travel between our own processes."""

import os
import pickle
import traceback
from collections.abc import Callable
from functools import cached_property
from typing import Any

from ...devices import on_gpu, use_gpu
from ...errors import InputError

_ONE_THREAD = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")


def pack(value: object) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def pack_job(job: Callable) -> bytes:
    import srsly
    from spacy.tokens.underscore import Underscore

    try:
        # Unlike plain pickle, this takes lambdas and what a script or a notebook defines.
        return srsly.pickle_dumps((job, Underscore.get_state()))
    except Exception as error:  # Locks, pointers and connections each raise another kind.
        raise InputError(
            f"The pipeline cannot be sent to workers ({error}). Make its components picklable, "
            "or run in one process, with --workers 1 and no --ray."
        ) from error


class Runner:
    """A worker's side: it builds its job on first use, and returns errors as it does results."""

    def __init__(self, job: bytes, *, gpu: bool = False) -> None:
        self._packed = job
        self._gpu = gpu

    @cached_property
    def _job(self) -> Callable:
        # The libraries read these as they are imported.
        os.environ.update(dict.fromkeys(_ONE_THREAD, "1"))
        import torch
        from spacy.tokens.underscore import Underscore

        torch.set_num_threads(1)
        job, extensions = pickle.loads(self._packed)
        Underscore.load_state(extensions)
        self._packed = b""
        return job

    def __call__(self, item: bytes) -> bytes:
        try:
            # Thinc keeps the choice for each thread, and Ray does not promise the same one.
            if self._gpu and not on_gpu():
                use_gpu(0)
            return pack((self._job(pickle.loads(item)), None))
        except Exception as error:
            return pack((None, _portable(error)))


def unpack_result(message: bytes) -> Any:
    result, error = pickle.loads(message)
    if error is not None:
        raise error
    return result


def _portable(error: Exception) -> Exception:
    trace = "".join(traceback.format_exception(error))
    try:
        error = pickle.loads(pack(error))
    except Exception:
        error = RuntimeError(repr(error))
    error.add_note(f"In a worker:\n{trace}")
    return error
