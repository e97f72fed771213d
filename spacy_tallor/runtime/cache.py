"""Results of slow steps on disk, each under a digest of all that it depends on."""

import hashlib
import json
import os
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path

from ..progress import logger
from ..storage.files import remove_stale_drafts, replacing
from ..text.vectors import Table
from .vector_file import VectorFile

_CHECKSUM_BYTES = 4
_MAX_BYTES_IN_MEMORY = 2**27
# The folder may hold the user's files too. Only these names are ours to count and to clear.
_ENTRY = re.compile(r"(parse|vectors|checkpoint)-[0-9a-f]{32}")


class CacheInfo(NamedTuple):
    """The cache's folder, a number of entries, and their size in bytes."""

    folder: Path
    entries: int
    size: int


def cache_info() -> CacheInfo:
    """Where the cache is, and how much it holds."""
    return _measure(remove=False)


def clear_cache() -> CacheInfo:
    """Delete the cache's entries, and no other file. Returns what was deleted."""
    remove_stale_drafts(Cache().folder)
    return _measure(remove=True)


def digest(*parts: object) -> str:
    """Hash bytes, arrays and anything that JSON can hold."""
    total = hashlib.sha256()
    for part in parts:
        content = part if isinstance(part, bytes | np.ndarray) else json.dumps(part).encode()
        total.update(hashlib.sha256(content).digest())  # type: ignore[arg-type]
    return total.hexdigest()[:32]


class Cache:
    """Entries in `TALLOR_CACHE`, or else in the user's cache folder.

    It never stops a run: an entry that is damaged, or cannot be read or written, is absent.
    """

    def __init__(self) -> None:
        chosen = os.environ.get("TALLOR_CACHE")
        self.folder = Path(chosen).expanduser() if chosen else user_cache_path("spacy_tallor")

    def read(self, name: str) -> memoryview | None:
        try:
            stored = np.fromfile(self.folder / name, dtype=np.uint8).data
        except OSError:
            return None
        content = stored[:-_CHECKSUM_BYTES]
        # Four zero bytes, which a crash can leave, would pass as the checksum of nothing.
        return content if content and _checksum(content) == stored[-_CHECKSUM_BYTES:] else None

    def write(self, name: str, content: bytes | memoryview) -> bool:
        """Store an entry, and say whether that worked."""
        try:
            # Entries hold the user's text, so they are for the user alone.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self.folder / name) as draft, draft.open("wb") as file:
                file.write(content)
                file.write(_checksum(content))
        except OSError as error:
            _warn_once(self.folder, error.strerror)
            return False
        return True

    def remove(self, name: str) -> None:
        with suppress(OSError):
            (self.folder / name).unlink()

    def fetch(self, name: str, make: Callable[[], bytes | memoryview]) -> bytes | memoryview:
        """Read an entry, after making it if need be."""
        content: bytes | memoryview | None = self.read(name)
        if content is None:
            self.write(name, content := make())
        return content

    def fetch_vectors(self, name: str, width: int, make: Callable[[], np.ndarray]) -> Table:
        """Like `fetch`, but a large entry is left on the disk once it is known to be whole."""
        content, stored = self.read(name), True
        if content is None:
            content = make().astype(np.float16, copy=False).ravel().data
            stored = self.write(name, content)
        vectors = np.frombuffer(content, dtype=np.float16).reshape(-1, width)
        if stored and vectors.nbytes > _MAX_BYTES_IN_MEMORY:
            with suppress(OSError):
                return VectorFile(self.folder / name, *vectors.shape)
        return vectors


def _measure(*, remove: bool) -> CacheInfo:
    folder, sizes = Cache().folder, []
    for path in list(folder.glob("*")):
        if _ENTRY.fullmatch(path.name) and path.is_file():
            with suppress(FileNotFoundError):  # Another run may have removed it.
                sizes.append(path.stat().st_size)
                if remove:
                    path.unlink()
    return CacheInfo(folder, len(sizes), sum(sizes))


@cache
def _warn_once(folder: Path, reason: str | None) -> None:
    logger.warning(
        f"Cannot write to the cache in {folder}: {reason}. The run goes on without saving its "
        "steps. Make room with `tallor cache --clear`, or set TALLOR_CACHE to another folder."
    )


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)
