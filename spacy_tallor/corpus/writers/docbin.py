"""spaCy's own binary format, for `spacy train`."""

from collections.abc import Iterable

from spacy.tokens import DocBin

from ..gold_docs import labelled_doc
from .entry import Entry, Job


def render_docbin(entries: Iterable[Entry], job: Job) -> bytes:
    docs = DocBin()
    for entry in entries:
        doc = labelled_doc(entry.record, job.nlp)
        spans = list(filter(None, (doc.char_span(*mention) for mention in entry.mentions)))
        job.losses["spans cut a token, and were left out."] += len(entry.mentions) - len(spans)
        if overlaps := len(spans) - len(doc.ents):
            job.losses['spans overlap others, and are only in doc.spans["sc"].'] += overlaps
            doc.spans["sc"] = spans
        docs.add(doc)
    return docs.to_bytes()


def join_docbins(parts: Iterable[bytes]) -> bytes:
    """One DocBin from at least one."""
    docbins = (DocBin().from_bytes(part) for part in parts)
    whole = next(docbins)
    for docbin in docbins:
        whole.merge(docbin)
    return whole.to_bytes()
