"""A trainable component that notices damage to its saved files."""

import json
import zlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Self

import srsly
from spacy.pipeline import TrainablePipe

from ..storage.damage import damaged, reading

_CHECKSUM = "model_crc32"
_BLOCK_BYTES = 1 << 20


class CheckedPipe(TrainablePipe):
    """`cfg` is saved with a checksum of `model`, since damaged weights would load and mistag."""

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        super().to_disk(path, exclude=[*exclude, "cfg"])
        if "cfg" not in exclude:
            checksum = {} if "model" in exclude else {_CHECKSUM: _crc32(Path(path, "model"))}
            srsly.write_json(Path(path, "cfg"), {**self.cfg, **checksum})

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> Self:
        cfg, model = Path(path, "cfg"), Path(path, "model")
        saved = {}
        if "cfg" not in exclude or cfg.exists():
            with reading(cfg):
                saved = json.loads(cfg.read_bytes())
                if not saved.keys() >= {"labels", "version"}:
                    raise damaged(cfg, "it lacks the labels or the version")
        expected = saved.pop(_CHECKSUM, None)
        if "cfg" not in exclude:
            self.cfg.update(saved)
        if "model" not in exclude:
            with reading(model):
                if expected not in (None, _crc32(model)):
                    raise damaged(model, "its checksum is not the one that was saved")
        with reading(Path(path, "vocab") if "model" in exclude else model):
            return super().from_disk(path, exclude=[*exclude, "cfg"])


def _crc32(path: Path) -> int:
    value = 0
    with path.open("rb") as file:
        for block in iter(partial(file.read, _BLOCK_BYTES), b""):
            value = zlib.crc32(block, value)
    return value
