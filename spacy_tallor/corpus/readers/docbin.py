"""spaCy's own binary format."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ...errors import InputError, located
from ..notes import Notes
from ..record import Record, gold_key, mentions_of

_OPENING_BYTES = 1024


def read_docbin(path: Path, notes: Notes) -> Iterator[Record]:
    try:
        # Another kind of file shows in its first bytes, however large it is.
        with path.open("rb") as file:
            zlib.decompressobj().decompress(file.read(_OPENING_BYTES))
        docs = list(DocBin().from_disk(path).get_docs(Vocab()))
    except OSError as error:
        raise InputError(f"{path}: Cannot read this file: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, zlib.error):
        raise InputError(f"{path}: This is not a DocBin, or it is damaged.") from None
    key = gold_key(docs)
    for number, doc in enumerate(docs, start=1):
        place = f"{path}, document {number}"
        with located(place):
            record = Record.from_doc(doc, key)
        for name, group in doc.spans.items():
            if not set(mentions_of(group)).issubset(record.mentions or ()) and name != key:
                notes.add(place, f"doc.spans[{name!r}] is not read. Gold goes in doc.ents.")
        yield record
