"""spaCy's own binary format."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ..errors import InputError, located
from .record import Record


def read_docbin(path: Path) -> Iterator[Record]:
    try:
        docs = DocBin().from_disk(path)
    except (ValueError, KeyError, TypeError, zlib.error):
        raise InputError(f"{path}: This is not a DocBin, or it is damaged.") from None
    for number, doc in enumerate(docs.get_docs(Vocab()), start=1):
        with located(f"{path}, document {number}"):
            record = Record.from_doc(doc)
        yield record
