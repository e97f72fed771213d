"""spaCy's own binary format, for `spacy train`."""

from collections.abc import Iterable
from pathlib import Path

from spacy.tokens import DocBin

from ..gold_docs import labelled_doc
from .entry import Entry, Job


def write_docbin(entries: Iterable[Entry], path: Path, job: Job) -> None:
    docs = DocBin()
    for entry in entries:
        doc = labelled_doc(entry.record, job.nlp)
        spans = list(filter(None, (doc.char_span(*mention) for mention in entry.mentions)))
        job.losses["spans cut a token, and were left out."] += len(entry.mentions) - len(spans)
        if overlaps := len(spans) - len(doc.ents):
            job.losses['spans overlap others, and are only in doc.spans["sc"].'] += overlaps
            doc.spans["sc"] = spans
        docs.add(doc)
    docs.to_disk(path)
