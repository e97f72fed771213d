"""Write files so that a reader finds the old one or the new one, never a part."""

import ctypes
import hashlib
import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock

_DRAFT_LOCKS = ".tallor-" + "[0-9a-f]" * 32
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    remove_stale_drafts(path.parent)
    lock = path.with_name(f".tallor-{uuid.uuid4().hex}")
    draft = path.with_name(f"{lock.name}.{path.name}")
    with locked(lock):
        try:
            yield draft
            flush(draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def remove_stale_drafts(folder: Path) -> None:
    """Delete what killed writers left. A live writer holds the lock of its draft."""
    for lock in list(folder.glob(_DRAFT_LOCKS)):
        with suppress(OSError), locked(lock, wait=False):
            for draft in list(folder.glob(f"{lock.name}.*")):
                draft.unlink()


@contextmanager
def locked(lock: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold a lock that ends with its process. If it is taken, wait or raise `TimeoutError`."""
    with FileLock(lock, blocking=wait):
        try:
            yield
        finally:
            # A waiter notices that its file is gone, and locks a new one.
            with suppress(OSError):
                lock.unlink()


def flush(path: Path) -> None:
    """Put a file on the disk. Some file systems report that they are full only now."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def checksum(path: Path) -> str:
    """A digest of a file's content, or a word for what else is at the path."""
    if path.is_symlink() or not path.is_file():
        return "link" if path.is_symlink() else "folder" if path.is_dir() else "absent"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_writable(folder: Path) -> None:
    """Raise `OSError` unless files can be made in a folder, which need not exist yet."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    TemporaryFile(dir=nearest).close()


def is_within(path: Path, other: Path) -> bool:
    """Whether a path is `other` or lies inside it, by whatever links or spelling."""
    # Both where a link leads, and where it stands.
    places = [Path(os.path.realpath(path)), Path(os.path.realpath(path.parent))]
    above = (p for place in places for p in (place, *place.parents) if p.exists())
    return other.exists() and any(map(other.samefile, above))


def exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, and say whether the system could. `os` has no such call."""
    if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "renameat2"):
        return False
    return not libc.renameat2(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE)
