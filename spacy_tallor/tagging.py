"""Apply a pipeline to a corpus."""

from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .corpus import Corpus, Record, read_corpus
from .corpus.record import mentions_of
from .errors import InputError
from .learning.parsing import entity_pipes, load_pipeline
from .progress import Reporter

Pipeline = str | Path | Language

_BATCH_DOCS = 256


def tag(
    pipeline: Pipeline, texts: Corpus, *, reporter: Reporter | None = None
) -> Iterator[dict[str, Any]]:
    """Yield `{"text", "spans": [{"start", "end", "label", "score"}]}` for each document.

    pipeline (str | Path | Language): A pipeline, its name, its folder, or a bootstrap's output.
    texts (Corpus): The path of a corpus file, or an iterable of strings or Docs. A file's other
        fields, such as an id, are kept, and its own spans are not.
    """
    # Counting a file's documents shows a fault on its last line before any work is done.
    total = sum(1 for _ in read_corpus(texts)) if isinstance(texts, str | Path) else None
    for record, doc in annotate(pipeline, read_corpus(texts), total, reporter):
        scores = {
            (span.start, span.end, span.label): round(score, 4)
            for group in doc.spans.values()
            for span, score in zip(group, group.attrs.get("scores", ()), strict=False)
        }
        spans = [
            {**mention._asdict(), "score": scores.get((entity.start, entity.end, entity.label))}
            for entity, mention in zip(doc.ents, mentions_of(doc.ents), strict=True)
        ]
        yield {"text": record.text, **record.fields, "spans": spans}


def annotate(
    pipeline: Pipeline, records: Iterable[Record], total: int | None, reporter: Reporter | None
) -> Iterator[tuple[Record, Doc]]:
    nlp = load_pipeline(pipeline)
    if not entity_pipes(nlp):
        raise InputError(f"The pipeline has no component that tags entities: {nlp.pipe_names}.")
    records, pending = tee(records)
    docs = nlp.pipe((record.tokenize(nlp) for record in pending), batch_size=_BATCH_DOCS)
    return zip(records, (reporter or Reporter()).track(docs, "Tagging", total), strict=True)
