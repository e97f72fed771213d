"""Parse a corpus once, and keep the parse in the cache."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from thinc.api import Model

from ..corpus import Record
from ..corpus.writers.docbin import join_docbins
from ..errors import InputError
from ..progress import Reporter
from ..text.words import Words
from .cache import Cache, digest
from .loading import entity_pipes
from .workers import map_in_order

_ATTRIBUTES = ["ORTH", "LEMMA", "POS", "TAG", "HEAD", "DEP", "SENT_START"]
_PARSE_BATCH_WORDS = 10_000
_BATCHES_TO_REPAY_WORKER = 10


def tokenize_records(records: Iterable[Record], base: Language, max_words: int) -> list[Doc]:
    docs, total = [], 0
    for record in records:
        docs.append(record.tokenize(base))
        if (total := total + len(docs[-1])) > max_words:
            raise InputError(
                f"The corpus passes the limit of {max_words:,} words in document {len(docs):,}. "
                "Learn from a sample of it, or raise `max_words` under [loop] in a config."
            )
    return docs


def parse_records(
    records: Iterable[Record], base: Language, max_words: int, reporter: Reporter
) -> Words:
    docs = tokenize_records(records, base, max_words)
    content = _fetch_parse(docs, base, reporter)
    docs.clear()  # So that the corpus is never in memory twice.
    return Words(_to_docs(content, base))


def parse_corpus(docs: Sequence[Doc], base: Language, reporter: Reporter) -> list[Doc]:
    """Docs with what `base` can say of their grammar. A parse that a Doc brings is kept."""
    return _to_docs(_fetch_parse(docs, base, reporter), base)


def _to_docs(content: bytes, base: Language) -> list[Doc]:
    return list(DocBin().from_bytes(content).get_docs(base.vocab))


def _fetch_parse(docs: Sequence[Doc], base: Language, reporter: Reporter) -> bytes:
    def parse() -> bytes:
        batches = list(_batches(docs))
        repays = len(batches) // _BATCHES_TO_REPAY_WORKER
        parts = map_in_order(partial(_parse_batch, base), batches, repays=repays)
        return join_docbins(reporter.track(parts, "Parsing", len(batches)))

    given = (doc.to_array([*_ATTRIBUTES, "SPACY"]) for doc in docs)
    name = f"parse-{digest(model_bytes(base, entity_pipes(base)), base.pipe_names, *given)}"
    return bytes(Cache().fetch(name, parse))


@dataclass
class _Batch:
    """Docs, which travel to a worker as bytes, and so without their whole vocabulary."""

    docs: list[Doc | bytes]

    def __getstate__(self) -> dict[str, list[bytes]]:
        return {"docs": [d.to_bytes() if isinstance(d, Doc) else d for d in self.docs]}


def _batches(docs: Sequence[Doc]) -> Iterator[_Batch]:
    """At least one run of Docs, each with a batch of those that need a parse."""
    size = max(_PARSE_BATCH_WORDS * len(docs) // max(sum(map(len, docs)), 1), 1)
    starts = [i for i, doc in enumerate(docs) if not doc.has_annotation("DEP")][size::size]
    return (_Batch(list(docs[start:end])) for start, end in pairwise([0, *starts, len(docs)]))


def _parse_batch(base: Language, batch: _Batch) -> bytes:
    # Copies, so that their tensors are freed with the batch.
    docs = [d.copy() if isinstance(d, Doc) else Doc(base.vocab).from_bytes(d) for d in batch.docs]
    wanted = [i for i, doc in enumerate(docs) if not doc.has_annotation("DEP")]
    unparsed = [docs[i] for i in wanted]
    parsed = base.pipe(unparsed, disable=entity_pipes(base), batch_size=max(len(wanted), 1))
    for i, doc in zip(wanted, parsed, strict=True):
        docs[i] = doc
    return DocBin(_ATTRIBUTES, docs=docs).to_bytes()


def model_bytes(base: Language, skipped: list[str]) -> bytes:
    content = base.to_bytes(exclude=["vocab", "meta.json", *skipped])
    if base.vocab.vectors.size:
        content += base.vocab.vectors.to_bytes(exclude=["strings"])
    models = (pipe.model for _, pipe in base.pipeline if hasattr(pipe, "model"))
    layers = (layer for model in models if isinstance(model, Model) for layer in model.walk())
    for shim in (shim for layer in layers for shim in layer.shims):
        # A loaded transformer is named after a temporary file, which differs in every run.
        if name := getattr(shim._model, "name_or_path", None):
            content = content.replace(name.encode(), b"")
    return content
