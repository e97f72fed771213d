"""Cut a stream of records into pieces of work."""

from collections.abc import Iterable, Iterator

from .record import Record

_CHARACTERS = 64_000
_RECORDS = 1_000


def in_chunks(records: Iterable[Record]) -> Iterator[list[Record]]:
    """The cuts depend on the records alone, so a model sees the same batches wherever it runs."""
    chunk, characters = [], 0
    for record in records:
        chunk.append(record)
        characters += len(record.text)
        if characters >= _CHARACTERS or len(chunk) == _RECORDS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
