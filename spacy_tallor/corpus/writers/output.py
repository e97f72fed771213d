"""Choose the writer for a file, and report what the format could not hold."""

import gzip
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import Any, TextIO

from spacy.language import Language

from ...errors import InputError
from ...files import replacing
from ...progress import Reporter
from ..formats import SUFFIXES, suffix_of
from .conll import write_conll
from .docbin import write_docbin
from .entry import Entry, Job
from .jsonl import write_jsonl
from .label_studio import write_label_studio
from .prodigy import write_prodigy
from .table import write_table

_TEXT_WRITERS: dict[str, Callable[[Iterable[Entry], TextIO, Job], None]] = {
    "jsonl": write_jsonl,
    "conll": write_conll,
    "csv": write_table,
    "tsv": partial(write_table, separator="\t"),
    "prodigy": write_prodigy,
    "label-studio": write_label_studio,
}
_FORMATS = ("docbin", *_TEXT_WRITERS)
_BY_SUFFIX = {suffix: name for suffix, name in SUFFIXES.items() if name in _FORMATS}
_NEVER_WRITTEN = {".ann", ".conllu", ".ods", ".parquet", ".pubtator", ".xls", ".xlsx", ".xml"}


def choose_format(output: Path, to: str | None, default: str | None = None) -> str:
    """The format that is named, or else that of the suffix, or else the default."""
    suffix = suffix_of(output)
    if to is not None:
        chosen: str | None = to.lower().replace("_", "-")
        if chosen not in _FORMATS:
            raise InputError(f"Cannot write {to!r}. Choose one of {', '.join(_FORMATS)}.")
    else:
        chosen = _BY_SUFFIX.get(suffix, None if suffix in _NEVER_WRITTEN else default)
    if chosen is None:
        raise InputError(
            f"{output}: The name gives no format to write. End the name in .jsonl, .spacy, .conll, "
            ".csv or .tsv, or name a format with --to, such as prodigy or label-studio."
        )
    if chosen == "docbin" and output.suffix.lower() == ".gz":
        raise InputError(f"{output}: A DocBin is compressed already. End the name in .spacy.")
    return chosen


def write_corpus(
    entries: Iterable[Entry], output: Path, to: str, nlp: Language, reporter: Reporter | None
) -> int:
    """Write entries in a format that `choose_format` gave, and return their number."""
    job, count = Job(nlp), 0

    def counted() -> Iterator[Entry]:
        nonlocal count
        for entry in entries:
            count += 1
            yield entry

    if to == "docbin":
        with replacing(output) as draft:
            write_docbin(counted(), draft, job)
    else:
        with writing_text(output) as file:
            _TEXT_WRITERS[to](counted(), file, job)
    for loss, number in (+job.losses).items():
        (reporter or Reporter()).warn(f"{number:,} {loss}")
    return count


@contextmanager
def writing_text(output: Path) -> Iterator[TextIO]:
    """Open a UTF-8 file, gzipped if its name says so, that replaces `output` once it is whole."""
    with replacing(output) as draft, draft.open("wb") as raw:
        is_packed = output.suffix.lower() == ".gz"
        packing: Any = (
            gzip.GzipFile(output.name, "wb", fileobj=raw) if is_packed else nullcontext(raw)
        )
        # A field may hold half an emoji, which this spells as JSON does.
        with packing as packed, TextIOWrapper(packed, "utf-8", "backslashreplace", "") as file:
            yield file
