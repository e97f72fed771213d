"""A file to write, which never takes the place of an input or of the user's own work.

One hidden file in each folder holds a digest of what we wrote there. It names no path, so it
holds when the folder is moved, copied or committed.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from .files import check_writable, checksum, is_within, locked, replacing

_LEDGER = ".tallor-outputs.json"
_LEDGER_LOCK = ".tallor-outputs.lock"


class Destination:
    """Making one refuses a path that may not be written, so make it before any slow work.

    inputs (Iterable[Path]): The files and folders that the command reads.
    force (bool): Replace a file that we did not write, or that was edited since.
    """

    def __init__(self, path: str | Path, inputs: Iterable[Path], *, force: bool) -> None:
        self.path = Path(path)
        self._force = force
        self._file = Path(os.path.realpath(path))
        if self.path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if (self.path.exists() and not self.path.is_file()) or self._file.name == _LEDGER:
            raise InputError(f"{path} is not an ordinary file. Name a file to write.")
        for source in inputs:
            _check_apart(self.path, source)
        self._check_ours()
        try:
            check_writable(self._file.parent)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Name another file.") from None

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Yield a path to write to, which becomes the file if the block succeeds."""
        with replacing(self._file) as draft:
            yield draft
            digest = checksum(draft)
            with locked(self._file.with_name(_LEDGER_LOCK)):
                # The file may have been edited during a long run.
                earlier = self._check_ours()
                # Both are noted before the swap, so a kill at any point leaves a file that we know.
                self._note([*earlier, digest])

    def _check_ours(self) -> list[str]:
        """RETURNS: The digest of the file, if it is there and is ours."""
        if not self._file.exists():
            return []
        noted = self._read_ledger().get(self._file.name, [])
        if noted and (digest := checksum(self._file)) in noted:
            return [digest]
        if self._force:
            return []
        reason = "was changed after tallor wrote it" if noted else "is not known as tallor's output"
        raise InputError(
            f"{self.path} exists, and {reason}. Name another file, delete this one, or replace it "
            "with --force (in Python, force=True)."
        )

    def _read_ledger(self) -> dict[str, list[str]]:
        try:
            content = json.loads(self._file.with_name(_LEDGER).read_bytes())
            return {name: list(digests) for name, digests in content.items()}
        except (AttributeError, OSError, TypeError, ValueError):
            return {}

    def _note(self, digests: list[str]) -> None:
        folder = self._file.parent
        # Another run may have noted a file that it is about to move into place.
        drafted = {path.name.split(".", 2)[2] for path in folder.glob(".tallor-*.*")}
        ledger = {
            name: noted
            for name, noted in self._read_ledger().items()
            if name in drafted or os.path.lexists(folder / name)
        }
        ledger[self._file.name] = list(dict.fromkeys(digests))
        with replacing(folder / _LEDGER) as draft:
            draft.write_text(json.dumps(ledger, indent=2, sort_keys=True) + "\n", encoding="ascii")


def _check_apart(output: Path, source: Path) -> None:
    if not source.is_dir():
        if is_within(output, source):
            raise InputError(f"{output} is the input too, and would be lost. Name another file.")
    # A link in the folder may lead to the output.
    elif is_within(output, source) or (
        output.exists() and any(p.exists() and p.samefile(output) for p in source.rglob("*"))
    ):
        raise InputError(f"{output} is inside {source}, which is an input. Name a file outside it.")
