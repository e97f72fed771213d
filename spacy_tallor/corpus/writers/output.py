"""Choose the writer for a file, and report what the format could not hold.

A file is rendered in parts, which any process can do, and one process joins them.
"""

import gzip
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from io import StringIO, TextIOWrapper
from pathlib import Path
from typing import Any, TextIO

import srsly
from spacy.language import Language

from ...errors import InputError
from ...progress import Reporter
from ...storage.destination import Destination
from ..readers.formats import SUFFIXES, suffix_of
from .conll import write_conll
from .docbin import join_docbins, render_docbin
from .entry import Entry, Job
from .jsonl import write_rows
from .label_studio import join_tasks, label_studio_task
from .prodigy import prodigy_task
from .table import join_table, table_row

# The formats whose parts hold a line of JSON for each entry.
_ROW_MAKERS: dict[str, Callable[[Entry, Job], dict[str, Any]]] = {
    "jsonl": lambda entry, _: entry.to_row(),
    "csv": table_row,
    "tsv": table_row,
    "prodigy": prodigy_task,
    "label-studio": label_studio_task,
}
# The formats that are more than their parts' lines, one after another.
_JOINERS: dict[str, Callable[[Iterable[str], TextIO], None]] = {
    "csv": join_table,
    "tsv": partial(join_table, separator="\t"),
    "label-studio": join_tasks,
}
# A field may hold half an emoji, which this spells as JSON does.
_ENCODING = ("utf-8", "backslashreplace")
_FORMATS = ("docbin", "conll", *_ROW_MAKERS)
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


def render_part(entries: Sequence[Entry], nlp: Language, to: str) -> bytes:
    """Some entries in a format that `choose_format` gave, with their number and their losses."""
    job = Job(nlp)
    if to == "docbin":
        content = render_docbin(entries, job)
    else:
        text = StringIO()
        if to == "conll":
            write_conll(entries, text, job)
        else:
            write_rows((_ROW_MAKERS[to](entry, job) for entry in entries), text)
        content = text.getvalue().encode(*_ENCODING)
    return srsly.msgpack_dumps([len(entries), dict(job.losses), content])


def write_parts(parts: Iterable[bytes], output: Destination, to: str, reporter: Reporter) -> int:
    """Join what `render_part` gave, and return the number of entries."""
    count, losses = 0, Counter[str]()

    def contents() -> Iterator[bytes]:
        nonlocal count
        for part in parts:
            unpacked: Any = srsly.msgpack_loads(part)
            entries, lost, content = unpacked
            count += entries
            losses.update(lost)
            yield content

    if to == "docbin":
        with output.replacing() as draft:
            draft.write_bytes(join_docbins(contents()))
    else:
        texts = map(bytes.decode, contents())
        with writing_text(output) as file:
            if join := _JOINERS.get(to):
                join((line for text in texts for line in StringIO(text)), file)
            else:
                file.writelines(texts)
    for loss, number in (+losses).items():
        reporter.warn(f"{number:,} {loss}")
    return count


@contextmanager
def writing_text(output: Destination) -> Iterator[TextIO]:
    """Open a UTF-8 file, gzipped if its name says so, that replaces `output` once it is whole."""
    with output.replacing() as draft, draft.open("wb") as raw:
        is_packed = output.path.suffix.lower() == ".gz"
        # With no time in its header, the same content gives the same file.
        packing: Any = (
            gzip.GzipFile(output.path.name, "wb", fileobj=raw, mtime=0)
            if is_packed
            else nullcontext(raw)
        )
        with packing as packed, TextIOWrapper(packed, *_ENCODING, newline="") as file:
            yield file
