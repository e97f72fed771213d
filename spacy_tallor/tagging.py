"""Apply a pipeline to a corpus."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from os import PathLike
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .corpus import Corpus, Mention, Record, read_corpus
from .corpus.record import mentions_of
from .corpus.writers import Entry, choose_format, without_summary, write_corpus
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
    for entry in _predict(pipeline, texts, _count(texts), reporter):
        yield entry.to_row()


def tag_to_file(
    pipeline: Pipeline,
    texts: Corpus,
    output: str | Path,
    *,
    to: str | None = None,
    reporter: Reporter | None = None,
) -> int:
    """Write what `tag` finds to a file, and return the number of documents.

    to (str | None): A format, as for `convert`. By default the suffix of `output` tells it, and
        JSONL serves where it does not.
    """
    output = Path(output)
    to = choose_format(output, to, default="jsonl")
    total = _count(texts)
    nlp = load_pipeline(pipeline)
    return write_corpus(_predict(nlp, texts, total, reporter), output, to, nlp, reporter)


class _Silent(Reporter):
    def warn(self, message: str) -> None:
        """The second reading gives the same warnings."""


def _count(texts: Corpus) -> int | None:
    """Counting a file's documents shows a fault on its last line before any work is done."""
    if not isinstance(texts, str | PathLike):
        return None
    return sum(1 for _ in read_corpus(texts, reporter=_Silent()))


def _predict(
    pipeline: Pipeline, texts: Corpus, total: int | None, reporter: Reporter | None
) -> Iterator[Entry]:
    for record, doc in annotate(pipeline, read_corpus(texts, reporter=reporter), total, reporter):
        mentions, scores = mentions_of(doc.ents), scores_of(doc)
        tagged = replace(without_summary(record), mentions=mentions, doc=doc)
        yield Entry(tagged, {mention: scores.get(mention) for mention in mentions})


def annotate(
    pipeline: Pipeline, records: Iterable[Record], total: int | None, reporter: Reporter | None
) -> Iterator[tuple[Record, Doc]]:
    nlp = load_pipeline(pipeline)
    if not entity_pipes(nlp):
        raise InputError(f"The pipeline has no component that tags entities: {nlp.pipe_names}.")
    records, pending = tee(records)
    docs = nlp.pipe((record.tokenize(nlp) for record in pending), batch_size=_BATCH_DOCS)
    return zip(records, (reporter or Reporter()).track(docs, "Tagging", total), strict=True)


def span_attrs(doc: Doc, name: str) -> dict[Mention, Any]:
    """What the span groups' `attrs[name]` say of each of their spans."""
    return {
        mention: value
        for group in doc.spans.values()
        for mention, value in zip(mentions_of(group), group.attrs.get(name, ()), strict=False)
    }


def scores_of(doc: Doc) -> dict[Mention, float]:
    return {mention: round(float(score), 4) for mention, score in span_attrs(doc, "scores").items()}
