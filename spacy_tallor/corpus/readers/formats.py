"""Tell a file's format from its name and its opening lines."""

import re
from collections.abc import Sequence
from pathlib import Path

from ...errors import InputError
from ..lines import Line, looks_like_object
from ..source import option
from .conll_layout import looks_like_conll
from .conllu import looks_like_conllu
from .pubtator import PASSAGE

FORMATS = (
    "text",
    "paragraphs",
    "html",
    "jsonl",
    "json",
    "csv",
    "tsv",
    "conll",
    "conllu",
    "pubtator",
    "brat",
    "docbin",
)
SUFFIXES = {
    ".ann": "brat",
    ".bio": "conll",
    ".conll": "conll",
    ".conllu": "conllu",
    ".csv": "csv",
    ".htm": "html",
    ".html": "html",
    ".iob": "conll",
    ".iob2": "conll",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".pubtator": "pubtator",
    ".spacy": "docbin",
    ".tsv": "tsv",
    ".xhtml": "html",
}
_UNREAD_SUFFIXES = {".doc", ".docx", ".ods", ".parquet", ".pdf", ".xls", ".xlsx", ".zip"}
_PAGE = re.compile(r"<!doctype html|<html[\s>]", re.IGNORECASE)
_CHARACTERS_TO_SNIFF = 10_000


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def named_format(path: Path, asked: str | None) -> str | None:
    """The format that is settled before any line is read, if there is one."""
    if asked:
        return asked
    if (suffix := suffix_of(path)) in _UNREAD_SUFFIXES:
        raise InputError(
            f"{path}: Cannot read a {suffix} file as a corpus. Save it as CSV or as plain text."
        )
    return SUFFIXES[suffix] if suffix in (".spacy", ".ann") else None


def detect_format(path: Path, opening: Sequence[Line], text_column: str | None) -> str:
    """opening (Sequence[Line]): The first lines that are not blank, and at least one."""
    named = SUFFIXES.get(suffix_of(path))
    first = opening[0].text.strip()
    if named == "html" or (not named and _PAGE.match(first)):
        return "html"
    if named in ("json", "jsonl") or looks_like_object(first) or _opens_json(opening):
        # A value that goes on over several lines, or a list of them, needs the whole file.
        return "json" if re.match(r"\[|\{[^}]*$", first) else "jsonl"
    opening = [line._replace(text=line.text[:_CHARACTERS_TO_SNIFF]) for line in opening]
    if any(PASSAGE.match(line.text.strip()) for line in opening) and named != "csv":
        return "pubtator"
    if text_column is not None and named in (None, "csv", "tsv"):
        return named or "csv"
    if named == "conllu" or looks_like_conllu(opening):
        return "conllu"
    if named == "conll" or looks_like_conll(opening):
        return "conll"
    if named:
        return named
    names = [
        name.strip('" ').lower() for name in re.split(r"[\t,;](?! )", first[:_CHARACTERS_TO_SNIFF])
    ]
    if len(names) > 1 and "text" in names:
        return "tsv" if "\t" in first else "csv"
    return "text"


def _opens_json(opening: Sequence[Line]) -> bool:
    return looks_like_object("".join(line.text[:100] for line in opening[:3]))


def check_format(name: str | None) -> str | None:
    if name is not None and name.lower() not in FORMATS:
        raise InputError(
            f"There is no format {name!r}. Choose one of {', '.join(FORMATS)}, with "
            f"{option('format', 'NAME')}."
        )
    return name and name.lower()
