"""The folder that a run writes: `pipeline` and the files that go with it, beside any others.

A run writes a draft, moves the earlier files into the draft, and swaps the pipelines. Then
`_settle` either completes the change or, if the swap did not happen, undoes it. So a file never
stands beside a pipeline that it does not describe, and whoever comes after a kill can settle too.
One rename of the whole folder would not do, as the user's own files are in it.
"""

import json
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from spacy.language import Language

from ..errors import InputError
from ..progress import Reporter
from .files import check_writable, checksum, exchange, flush, is_within, locked

PIPELINE = "pipeline"
RULES = "rules.jsonl"
# Beside `pipeline`, which may not hold the names that were found in the user's text.
RULES_ONLY = "rules_only.jsonl"
REPORT = "report.html"
FEEDBACK = "feedback.tsv"
# The files that describe a pipeline, and go when it does.
DESCRIPTIONS = (RULES, RULES_ONLY, REPORT)

Writers = Mapping[str, Callable[[Path], object]]

_COMPONENTS = ("span_tagger", "dep_trigger_ner")
_SIGNATURES = {
    **dict.fromkeys((RULES, RULES_ONLY), re.compile(rb'\A\s*\{"id": "\w+", "label": .*"condi')),
    REPORT: re.compile(rb'<meta name="generator" content="spacy_tallor">'),
    FEEDBACK: re.compile(rb"\A(\xef\xbb\xbf)?# spacy_tallor feedback"),
}
_SIGNATURE_BYTES = 1000
_LOCK = ".tallor-lock"
_DRAFT = ".tallor-draft"
# The draft's folders: what comes in, what goes out for good, and what goes out but is kept.
_NEW, _OLD, _EDITED = "new", "old", "edited"
# A digest of each path that a run wrote, which tells our work from the user's.
_MANIFEST = f"{PIPELINE}/checksums.json"
# A further key of it. No digest would tell a config that is cut short from one that was edited.
_CONFIG_TEXT = "config"
# Marks the new pipeline until the change is complete.
_UNSETTLED = f"{PIPELINE}/.unsettled"


def pipeline_in(folder: Path) -> Path:
    """The pipeline of a run's folder. Any other folder stands for itself."""
    inner = folder / PIPELINE
    return (
        inner if any((inner / name).is_file() for name in ("meta.json", "config.cfg")) else folder
    )


def changed_files(pipeline: Path) -> list[Path]:
    """The paths in a pipeline that no longer hold what a run wrote there."""
    manifest = _read_manifest(pipeline)
    inside = (name for name in manifest if name.startswith(f"{PIPELINE}/"))
    paths = {pipeline / name.removeprefix(f"{PIPELINE}/"): manifest[name] for name in inside}
    return [path for path, digest in paths.items() if checksum(path) != digest]


def saved_config(pipeline: Path) -> str:
    """The text of a pipeline's config when a run wrote it, or else nothing."""
    return _read_manifest(pipeline).get(_CONFIG_TEXT, "")


def check_output(
    folder: Path, names: Collection[str] = tuple(_SIGNATURES), inputs: Iterable[Path] = ()
) -> None:
    """Refuse a folder that cannot be written, or has other work as `pipeline` or among `names`.

    inputs (Iterable[Path]): What the run reads, but for feedback, which it carries over.
    """
    try:
        check_writable(folder)
        recover_output(folder)
        for source in inputs:
            if any(is_within(source, folder / name) for name in (PIPELINE, *DESCRIPTIONS, *names)):
                raise InputError(
                    f"{source} is an input, and writing to {folder} would replace it. Copy it "
                    "elsewhere, or choose another output."
                )
        for name in (PIPELINE, *names):
            if os.path.lexists(folder / name) and not _is_ours(folder, name):
                raise InputError(
                    f"{folder / name} is not from a bootstrap or `tallor train`. Move it, or "
                    "choose another output."
                )
    except OSError as error:
        raise _unwritable(folder, error) from None


def save(folder: Path, nlp: Language, files: Writers, reporter: Reporter) -> None:
    for path in write_output(folder, nlp, files):
        reporter.warn(f"An earlier file that may hold your edits is kept as {path}.")


def write_output(folder: Path, nlp: Language, files: Writers) -> list[Path]:
    """Replace the earlier output, or leave it whole.

    files (Writers): For each file's name, a function that writes it at a given path.
    RETURNS (list[Path]): The new names of earlier files that the user had edited.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / _LOCK):
            _settle(folder)
            try:
                _write_draft(folder / _DRAFT, nlp, files)
                _swap(folder, files)
            finally:
                kept = _settle(folder)
    except OSError as error:
        raise _unwritable(folder, error) from None
    return kept


def recover_output(folder: Path) -> None:
    """Complete or undo the writing of a run that was killed. A live one is left alone."""
    with suppress(OSError):
        if (folder / _DRAFT).exists() or (folder / _UNSETTLED).exists():
            with locked(folder / _LOCK, wait=False):
                _settle(folder)


def _unwritable(folder: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write to {folder}: {error.strerror or error}. Make room or give access there, or "
        "choose another output."
    )


def _is_ours(folder: Path, name: str) -> bool:
    path = folder / name
    if name in _read_manifest(folder / PIPELINE):
        return True
    if name == PIPELINE:
        return any((path / component).is_dir() for component in _COMPONENTS)
    if name not in _SIGNATURES or not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURES[name].search(file.read(_SIGNATURE_BYTES)) is not None


def _read_manifest(pipeline: Path) -> dict[str, str]:
    try:
        return dict(json.loads((pipeline / Path(_MANIFEST).name).read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def _write_draft(draft: Path, nlp: Language, files: Writers) -> None:
    for part in (_NEW, _OLD, _EDITED):
        (draft / part).mkdir(parents=True)
    new = draft / _NEW
    nlp.to_disk(new / PIPELINE)
    for name, write in files.items():
        write(new / name)
    manifest = {p.relative_to(new).as_posix(): checksum(p) for p in sorted(new.rglob("*"))}
    manifest[_CONFIG_TEXT] = (new / PIPELINE / "config.cfg").read_text(encoding="utf-8")
    (new / _MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")
    (new / _UNSETTLED).touch()
    for path in filter(Path.is_file, new.rglob("*")):
        flush(path)


def _swap(folder: Path, names: Collection[str]) -> None:
    draft, pipeline = folder / _DRAFT, folder / PIPELINE
    new, manifest = draft / _NEW, _read_manifest(pipeline)
    intact = bool(manifest) and _copy_additions(folder, manifest)
    intact = intact and not pipeline.is_symlink() and not changed_files(pipeline)
    # Feedback describes no pipeline, so it stays unless it is replaced.
    outdated = {name for name in DESCRIPTIONS if _is_ours(folder, name)}
    for name in sorted({*names, *outdated}):
        if os.path.lexists(path := folder / name):
            spare = checksum(path) in (manifest.get(name), checksum(new / name))
            path.rename(draft / (_OLD if spare else _EDITED) / name)
    incoming, outgoing = new / PIPELINE, draft / (_OLD if intact else _EDITED) / PIPELINE
    if os.path.lexists(pipeline):
        if exchange(incoming.rename(outgoing), pipeline):
            return
        outgoing.rename(incoming)
        pipeline.rename(outgoing)
    incoming.rename(pipeline)


def _copy_additions(folder: Path, manifest: Collection[str]) -> bool:
    """Copy what the user put inside the pipeline to the new one, and say whether all had room."""
    complete = True
    for path in sorted((folder / PIPELINE).rglob("*")):
        name = path.relative_to(folder).as_posix()
        if name in manifest or name == _MANIFEST:
            continue
        copy = folder / _DRAFT / _NEW / name
        if checksum(path) == "folder" and not copy.is_file():
            copy.mkdir(parents=True, exist_ok=True)
        elif copy.exists() or any(map(Path.is_file, copy.parents)):
            complete = False
        else:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy, follow_symlinks=False)
    return complete


def _settle(folder: Path) -> list[Path]:
    """Bring back the files of whichever pipeline is in place. A kill in here does no harm."""
    draft, kept = folder / _DRAFT, []
    if (folder / _UNSETTLED).exists():
        kept = [_keep(path, folder) for path in sorted(draft.glob(f"{_EDITED}/*"))]
        belonging = list(draft.glob(f"{_NEW}/*"))
    else:
        moved = (path for part in (_OLD, _EDITED) for path in draft.glob(f"{part}/*"))
        belonging = [p for p in moved if p.name != PIPELINE or not (p.parent / _UNSETTLED).exists()]
    # The pipeline comes first, so that nothing is ever there without it.
    for path in sorted(belonging, key=lambda path: path.name != PIPELINE):
        if os.path.lexists(folder / path.name):
            kept.append(_keep(folder / path.name, folder))
        path.rename(folder / path.name)
    if draft.exists():
        # Out of the way in one step, since a half-deleted pipeline would look like an earlier one.
        for path in list(draft.glob(f"*/{PIPELINE}")):
            path.rename(draft / f"{path.parent.name}-{PIPELINE}")
        shutil.rmtree(draft)
    if (folder / _UNSETTLED).exists():
        (folder / _UNSETTLED).unlink()
    return kept


def _keep(path: Path, folder: Path) -> Path:
    names = (folder / f"{path.stem}.kept-{number}{path.suffix}" for number in count(1))
    return path.rename(next(name for name in names if not os.path.lexists(name)))
