"""Results of slow steps on disk, each under a digest of all that it depends on."""

import hashlib
import json
import os
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from ..files import replacing

_CHECKSUM_BYTES = 4


def digest(*parts: object) -> str:
    """Hash bytes, arrays and anything that JSON can hold."""
    total = hashlib.sha256()
    for part in parts:
        content = part if isinstance(part, bytes | np.ndarray) else json.dumps(part).encode()
        total.update(hashlib.sha256(content).digest())  # type: ignore[arg-type]
    return total.hexdigest()[:32]


class Cache:
    """Entries in `TALLOR_CACHE`, or else in the user's cache folder. A damaged one is absent."""

    def __init__(self) -> None:
        self.folder = Path(os.environ.get("TALLOR_CACHE") or user_cache_path("spacy_tallor"))

    def read(self, name: str) -> memoryview | None:
        try:
            stored = np.fromfile(self.folder / name, dtype=np.uint8).data
        except FileNotFoundError:
            return None
        content = stored[:-_CHECKSUM_BYTES]
        return content if _checksum(content) == stored[-_CHECKSUM_BYTES:] else None

    def write(self, name: str, content: bytes | memoryview) -> None:
        # Entries hold the user's text, so they are for the user alone.
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(self.folder / name) as draft, draft.open("wb") as file:
            file.write(content)
            file.write(_checksum(content))

    def remove(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)

    def fetch(self, name: str, make: Callable[[], bytes | memoryview]) -> bytes | memoryview:
        """Read an entry, after making it if need be."""
        content: bytes | memoryview | None = self.read(name)
        if content is None:
            self.write(name, content := make())
        return content

    def fetch_vectors(self, name: str, width: int, make: Callable[[], np.ndarray]) -> np.ndarray:
        content = self.fetch(name, lambda: make().astype(np.float16, copy=False).ravel().data)
        return np.frombuffer(content, dtype=np.float16).reshape(-1, width)


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)
