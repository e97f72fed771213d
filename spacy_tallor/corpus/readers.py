"""Choose the reader for a corpus."""

from collections.abc import Iterable, Iterator
from itertools import chain
from os import PathLike
from pathlib import Path

from spacy.tokens import Doc

from ..errors import InputError, located
from .conll import looks_like_conll, read_conll
from .docbin import read_docbin
from .jsonl import read_jsonl
from .lines import Line, looks_like_object, read_lines
from .pubtator import PASSAGE, read_pubtator
from .record import Record, as_records
from .source import Source

Corpus = str | PathLike[str] | Iterable[str | Doc | Record]

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_CONLL_SUFFIXES = {".bio", ".conll", ".iob"}
_UNREAD_SUFFIXES = {".ann", ".conllu", ".csv", ".tsv", ".xlsx"}
_LINES_TO_SNIFF = 20


def read_corpus(corpus: Corpus) -> Iterator[Record]:
    """Stream the records of a corpus.

    corpus (Corpus): The path of a plain text, JSONL, PubTator, CoNLL or DocBin file, or an
        iterable of strings or Docs.
    """
    records = _read_file(corpus) if isinstance(corpus, str | PathLike) else as_records(corpus)
    has_text = False
    for record in records:
        has_text = has_text or bool(record.text.strip())
        yield record
    if not has_text:
        raise InputError(f"{_name(corpus)} is empty: it holds no text.")


def read_labelled(corpus: Corpus) -> list[Record]:
    """Read a corpus that is to serve as gold data."""
    records = list(read_corpus(corpus))
    if not any(record.mentions for record in records):
        raise InputError(
            f'{_name(corpus)} has no labels. Expected "spans" in JSONL, mention lines in '
            "PubTator, tags in CoNLL, or doc.ents in a DocBin."
        )
    return records


def _name(corpus: Corpus) -> str:
    return str(corpus) if isinstance(corpus, str | PathLike) else "The corpus"


def _read_file(corpus: str | PathLike[str]) -> Iterator[Record]:
    source = corpus if isinstance(corpus, Source) else Source(corpus)
    path = Path(source)
    if path.is_dir():
        raise InputError(f"{path}: This is a folder. Give one file that holds all the documents.")
    if not path.exists():
        raise InputError(f"{path}: There is no such file.")
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix == ".spacy":
        return read_docbin(path)
    lines = read_lines(path, source.encoding)
    opening = _opening(lines)
    texts = [line.text.strip() for line in opening if line.text.strip()]
    lines = chain(opening, lines)
    if not texts:
        return iter(())
    if suffix in _JSON_SUFFIXES or looks_like_object(texts[0]):
        return read_jsonl(lines)
    if any(map(PASSAGE.match, texts)):
        return read_pubtator(lines)
    if suffix in _CONLL_SUFFIXES or looks_like_conll(texts):
        return read_conll(lines)
    if suffix in _UNREAD_SUFFIXES:
        raise InputError(
            f"{path}: Cannot read a {suffix} file as a corpus. Use plain text with a document "
            "on each line, JSONL, PubTator, a DocBin, or CoNLL columns with the word first and "
            "the tag last, split by tabs or spaces."
        )
    return _read_text(lines)


def _opening(lines: Iterator[Line]) -> list[Line]:
    """Take lines until enough of them hold text to tell the format by."""
    opening, filled = [], 0
    for line in lines:
        opening.append(line)
        filled += bool(line.text.strip())
        if filled == _LINES_TO_SNIFF:
            break
    return opening


def _read_text(lines: Iterable[Line]) -> Iterator[Record]:
    for line in lines:
        if line.text.strip():
            with located(line.place):
                record = Record(line.text)
            yield record
