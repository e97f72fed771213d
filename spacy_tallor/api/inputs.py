"""The files and folders behind the arguments of a command."""

from io import IOBase
from os import PathLike
from pathlib import Path

from spacy.language import Language
from spacy.util import get_package_path, is_package

from ..corpus.readers.brat import brat_pair
from ..storage.run_folder import DESCRIPTIONS, FEEDBACK, PIPELINE, pipeline_in


def data_paths(*sources: object) -> list[Path]:
    """Those of corpora or seeds. An open file has one, and data in memory has none."""
    names = (getattr(s, "name", None) if isinstance(s, IOBase) else s for s in sources)
    paths = [Path(name) for name in names if isinstance(name, str | PathLike)]
    pairs = {path: brat_pair(path) for path in paths if path.is_file()}
    read = (pair for path, pair in pairs.items() if path in pair and pair[1].exists())
    return [*paths, *(path for pair in read for path in pair)]


def pipeline_folder(pipeline: str | Path | Language | None) -> Path | None:
    """The folder that a pipeline is loaded from, or was."""
    if isinstance(pipeline, str) and pipeline.isidentifier() and is_package(pipeline):
        return get_package_path(pipeline)
    given = pipeline.path if isinstance(pipeline, Language) else pipeline
    return folder if given and (folder := pipeline_in(Path(given))).is_dir() else None


def pipeline_paths(pipeline: str | Path | Language | None) -> list[Path]:
    """A pipeline's folder, and the files that its run wrote beside it."""
    if (folder := pipeline_folder(pipeline)) is None:
        return []
    real = folder.resolve()
    beside = (*DESCRIPTIONS, FEEDBACK) if real.name == PIPELINE else ()
    return [folder, *map(real.with_name, beside)]
