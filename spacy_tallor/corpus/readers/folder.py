"""Choose the files of a folder that make up its corpus."""

import os
from pathlib import Path
from typing import NoReturn

from ...errors import InputError
from ..notes import Notes
from .formats import SUFFIXES, suffix_of

_TEXT_SUFFIXES = {".txt", ".text", ".md", ".ann"}
_PAGE_SUFFIXES = {suffix for suffix in SUFFIXES if SUFFIXES[suffix] == "html"}
_ABOUT_THE_FOLDER = {"readme", "license", "licence", "copying"}


def corpus_files(folder: Path, format: str | None, notes: Notes) -> list[Path]:
    """The texts and pages, or else the files of any format that we read, or else all, by name."""
    entries = sorted(_entries(folder))
    files = [
        path
        for path in entries
        if path.is_file() and path.name.lower().partition(".")[0] not in _ABOUT_THE_FOLDER
    ]
    asked = {suffix for suffix in SUFFIXES if SUFFIXES[suffix] == format != "brat"}
    documents = _TEXT_SUFFIXES if format else _TEXT_SUFFIXES | _PAGE_SUFFIXES
    for suffixes in (asked, documents, SUFFIXES):
        if fitting := [path for path in files if suffix_of(path) in suffixes]:
            files = fitting
            break
    for path in sorted(set(entries).difference(files)):
        notes.add(path, "Not read, as it is not one of the folder's documents.")
    return files


def _entries(folder: Path) -> list[Path]:
    """Everything below a folder but hidden names. Links to folders are listed, not followed."""
    entries = []
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        names += [name for name in folders if Path(parent, name).is_symlink()]
        entries += [Path(parent, name) for name in names if not name.startswith(".")]
    return entries


def _refuse(error: OSError) -> NoReturn:
    raise InputError(f"{error.filename}: Cannot read this folder: {error.strerror}.")
