"""Keep the finished pieces of an output beside it, so that a killed run can go on."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, tee
from pathlib import Path
from typing import BinaryIO, TypeVar

from ..progress import Reporter
from .files import locked

Item = TypeVar("Item")

_LENGTH_BYTES = 8
_SEAL_BYTES = hashlib.sha256().digest_size


class Journal:
    """Results in the order of their items, each as a length, a seal and the content.

    The seal is a digest of the item's key and the content, so one test rejects a result that is
    torn, damaged or made from something else. SQLite would need the seals too, and may refuse a
    whole file whose end is lost.
    """

    def __init__(self, file: BinaryIO, reporter: Reporter) -> None:
        self._file = file
        self._reporter = reporter

    def resume(
        self,
        items: Iterable[Item],
        key: Callable[[Item], bytes],
        make: Callable[[Iterator[Item]], Iterable[bytes]],
    ) -> Iterator[bytes]:
        """Yield the stored results while they fit the items, and then make and store the rest."""
        keyed = ((key(item), item) for item in items)
        for position, first in enumerate(keyed):
            if (result := self._read(first[0])) is None:
                break
            if not position:
                self._reporter.info("Resuming an interrupted run.")
            yield result
        else:
            return
        self._file.truncate()
        pending, keys = tee(chain([first], keyed))
        for result, (item_key, _) in zip(make(item for _, item in pending), keys, strict=True):
            self._file.write(len(result).to_bytes(_LENGTH_BYTES) + _seal(item_key, result))
            self._file.write(result)
            self._file.flush()
            yield result

    def _read(self, key: bytes) -> bytes | None:
        """Take the next result, or stay in place if it is not the one for this key."""
        start = self._file.tell()
        length, seal = int.from_bytes(self._file.read(_LENGTH_BYTES)), self._file.read(_SEAL_BYTES)
        if length <= os.fstat(self._file.fileno()).st_size - start:
            result = self._file.read(length)
            if seal == _seal(key, result):
                return result
        self._file.seek(start)
        return None


@contextmanager
def journal_for(output: Path, reporter: Reporter) -> Iterator[Journal]:
    """Open the journal of an output, for one run at a time. It is deleted if the block succeeds."""
    output.parent.mkdir(parents=True, exist_ok=True)
    path, lock = (output.with_name(f".tallor-{kind}.{output.name}") for kind in ("journal", "lock"))
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(lock, wait=False))
        except TimeoutError:
            reporter.info(f"Waiting for another run that writes {output}.")
            stack.enter_context(locked(lock))
        path.touch()
        finished = False
        try:
            with path.open("rb+") as file:
                yield Journal(file, reporter)
            finished = True
        finally:
            if finished or not path.stat().st_size:
                path.unlink()


def _seal(key: bytes, result: bytes) -> bytes:
    return hashlib.sha256(key + result).digest()
