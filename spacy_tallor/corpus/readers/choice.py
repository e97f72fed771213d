"""Read a corpus with the reader for its format."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ...errors import InputError
from ...progress import Reporter
from ..lines import read_lines, take_opening
from ..notes import Notes
from ..python_values import DataFrame
from ..record import Record
from ..source import Source, option
from .brat import brat_pair, read_brat
from .conll import read_conll
from .conllu import read_conllu
from .docbin import read_docbin
from .folder import corpus_files
from .formats import SUFFIXES, check_format, detect_format, named_format, suffix_of
from .json.files import read_json, read_jsonl
from .objects import read_objects
from .plain_text import read_plain, read_whole
from .pubtator import read_pubtator
from .table import read_table
from .web_page import visible_text

Corpus = (
    str
    | PathLike[str]
    | Iterable[str | Doc | Record | Mapping[str, Any] | Sequence[Any]]
    | Mapping[Any, Any]
    | DataFrame
)

_LINES_TO_SNIFF = 20


def read_corpus(corpus: Corpus, *, reporter: Reporter | None = None) -> Iterator[Record]:
    """Stream the records of a corpus.

    corpus (Corpus): The path of a file or a folder, a `Source`, a pandas DataFrame, a mapping
        of ids to texts, or an iterable of strings, Docs, dicts or (text, annotations) pairs.
    reporter (Reporter | None): Is warned, at the end, of whatever was passed over or changed.
    """
    notes = Notes()
    has_text = False
    records = (
        _read_path(corpus, notes)
        if isinstance(corpus, str | PathLike)
        else read_objects(corpus, notes)
    )
    for record in records:
        has_text = has_text or bool(record.text.strip())
        yield record
    notes.report(reporter)
    if not has_text:
        raise InputError(f"{_name(corpus)} is empty: it holds no text.")


def read_labelled(corpus: Corpus, *, reporter: Reporter | None = None) -> list[Record]:
    """Read the records of a corpus that can serve as gold data, and warn of the others."""
    records = list(read_corpus(corpus, reporter=reporter))
    if not any(record.mentions for record in records):
        raise InputError(
            f'{_name(corpus)} has no labels. Expected "spans" in JSONL or a table, an annotation '
            "tool's export, mention lines in PubTator, tags in CoNLL, or doc.ents in a DocBin."
        )
    labelled = [record for record in records if record.mentions is not None]
    if left_out := len(records) - len(labelled):
        (reporter or Reporter()).warn(
            f"{_name(corpus)}: {left_out:,} of {len(records):,} documents are unlabelled, and are "
            'not used as gold. One with no entities needs "spans": [].'
        )
    return labelled


def _name(corpus: Corpus) -> str:
    return str(corpus) if isinstance(corpus, str | PathLike) else "The corpus"


def _read_path(corpus: str | PathLike[str], notes: Notes) -> Iterator[Record]:
    source = corpus if isinstance(corpus, Source) else Source(corpus)
    source = replace(source, format=check_format(source.format))
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path}: There is no such file.")
    if not path.is_dir():
        yield from _read_file(path, source, None, notes)
        return
    for file in corpus_files(path, source.format, notes):
        text, annotations = brat_pair(file)
        is_brat = source.format in (None, "brat") and file in (text, annotations)
        if is_brat and annotations.exists():
            if file == text or not text.exists():
                yield from _read_file(annotations, source, path, notes)
        elif source.format == "brat":
            yield from _read_file(file, replace(source, format="text"), path, notes)
        elif suffix_of(file) != ".ann":
            yield from _read_file(file, source, path, notes)


def _identifier(path: Path, folder: Path | None) -> str:
    name = path.relative_to(folder or path.parent).as_posix()
    return re.sub(r"(?i)(\.txt)?(\.gz)?$", "", name)


def _read_file(path: Path, source: Source, folder: Path | None, notes: Notes) -> Iterable[Record]:
    """folder (Path | None): The corpus that the file is part of, in which a text is a document."""
    format = named_format(path, source.format)
    if format == "docbin":
        return read_docbin(path, notes)
    if format == "brat":
        text, annotations = brat_pair(path)
        return [read_brat(text, annotations, _identifier(text, folder), source.encoding, notes)]
    lines = read_lines(path, source.encoding)
    opening = take_opening(lines, _LINES_TO_SNIFF, lambda line: bool(line.text.strip()))
    filled = [line for line in opening if line.text.strip()]
    lines = chain(opening, lines)
    found = (format or detect_format(path, filled, source.text_column)) if filled else "text"
    fields = {"id": _identifier(path, folder)}
    match found:
        case "text" if folder and (filled or suffix_of(path) not in SUFFIXES):
            return [Record(read_whole(path, source.encoding), fields=fields)]
        case "paragraphs" if folder:
            return (replace(one, fields={**fields}) for one in read_plain(lines, format, notes))
        case "text" | "paragraphs":
            return read_plain(lines, format, notes)
        case "html":
            return [Record(visible_text(lines), fields=fields)]
        case "jsonl":
            records = read_jsonl(lines, source.text_column, notes)
        case "json":
            records = read_json(lines, source.text_column, notes)
        case "pubtator":
            records = read_pubtator(lines)
        case "conll":
            records = read_conll(lines, notes)
        case "conllu":
            records = read_conllu(lines, notes)
        case _:
            records = read_table(lines, source.text_column, found == "tsv", notes)
    return records if format or suffix_of(path) in SUFFIXES else _guessed(records, found)


def _guessed(records: Iterator[Record], format: str) -> Iterator[Record]:
    try:
        yield from records
    except InputError as error:
        raise InputError(
            f"{error} The file looks like {format}. If it is not, name its format, such as text, "
            f"with {option('format', 'NAME')}."
        ) from None
