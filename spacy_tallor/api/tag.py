"""Apply a pipeline to a corpus."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language

from ..corpus import Corpus, read_corpus
from ..corpus.chunks import in_chunks
from ..corpus.writers import Entry, choose_format, render_part, write_parts
from ..progress import Reporter
from ..runtime.chunk_tagger import Chunk, ChunkTagger, check_tags_entities, to_chunks
from ..runtime.fingerprint import pipeline_fingerprint
from ..runtime.loading import Pipeline, load_pipeline
from ..runtime.workers import map_in_order, workers_use_gpu
from ..storage.destination import Destination
from ..storage.journal import journal_for
from .inputs import data_paths, pipeline_paths

# The fastest pipelines tag about this much in the time that a process takes to start.
_CHARACTERS_TO_REPAY_WORKER = 1_000_000


def tag(
    pipeline: Pipeline,
    texts: Corpus,
    *,
    threshold: float | None = None,
    reporter: Reporter | None = None,
) -> Iterator[dict[str, Any]]:
    """Yield `{"text", "spans": [{"start", "end", "label", "text", "score"}]}` for each document.

    pipeline (str | Path | Language): A pipeline, its name, its folder, or a bootstrap's output.
    texts (Corpus): The path of a corpus file, or an iterable of strings or Docs. A file's other
        fields, such as an id, are kept, and its own spans are not.
    threshold (float | None): The lowest score of an entity, in place of the pipeline's own.
    """
    reporter = reporter or Reporter()
    size, nlp = _measure(texts), _load(pipeline)
    job = ChunkTagger(nlp, _to_rows, borrowed=nlp is pipeline, threshold=threshold)
    chunks = to_chunks(read_corpus(texts, reporter=reporter))
    with closing(map_in_order(job, chunks, repays=size.repays)) as results:
        yield from chain.from_iterable(reporter.track(results, "Tagging", size.chunks))


def tag_to_file(
    pipeline: Pipeline,
    texts: Corpus,
    output: str | Path,
    *,
    to: str | None = None,
    threshold: float | None = None,
    force: bool = False,
    reporter: Reporter | None = None,
) -> int:
    """Write what `tag` finds to a file, and return the number of documents.

    If the call is interrupted, repeating it goes on from where it stopped.

    to (str | None): A format, as for `convert`. By default the suffix of `output` tells it, and
        JSONL serves where it does not.
    force (bool): Replace a file that tallor did not write, or that was edited since.
    """
    output, reporter = Path(output), reporter or Reporter()
    inputs = [*data_paths(texts), *pipeline_paths(pipeline)]
    destination = Destination(output, inputs, force=force)
    to = choose_format(output, to, default="jsonl")
    size, nlp = _measure(texts), _load(pipeline)
    job = ChunkTagger(
        nlp, partial(render_part, to=to), borrowed=nlp is pipeline, threshold=threshold
    )
    chunks = to_chunks(read_corpus(texts, reporter=reporter))
    opening = list(islice(chunks, 2))
    with ExitStack() as stack:
        journal = stack.enter_context(journal_for(output, reporter))

        def run(pending: Iterator[Chunk]) -> Iterator[bytes]:
            return stack.enter_context(closing(map_in_order(job, pending, repays=size.repays)))

        # One chunk has nothing to resume, and a large model's fingerprint takes seconds.
        if len(opening) > 1 and (fingerprint := pipeline_fingerprint(nlp)):
            key = partial(_key, (fingerprint, to, threshold, workers_use_gpu()))
            parts = journal.resume(chain(opening, chunks), key, run)
        else:
            parts = run(chain(opening, chunks))
        return write_parts(reporter.track(parts, "Tagging", size.chunks), destination, to, reporter)


class _Size(NamedTuple):
    """A corpus's number of chunks, and of the workers that it repays, if these are known."""

    chunks: int | None = None
    repays: int | None = None


class _Silent(Reporter):
    def warn(self, message: str) -> None:
        """The second reading gives the same warnings."""


def _measure(texts: Corpus) -> _Size:
    """Measuring a file shows a fault on its last line before any work is done."""
    if not isinstance(texts, str | PathLike):
        return _Size()
    chunks = characters = 0
    for chunk in in_chunks(read_corpus(texts, reporter=_Silent())):
        chunks += 1
        characters += sum(len(record.text) for record in chunk)
    return _Size(chunks, characters // _CHARACTERS_TO_REPAY_WORKER)


def _load(pipeline: Pipeline) -> Language:
    check_tags_entities(nlp := load_pipeline(pipeline))
    return nlp


def _to_rows(entries: list[Entry], nlp: Language) -> list[dict[str, Any]]:
    return [entry.to_row() for entry in entries]


def _key(setting: object, chunk: Chunk) -> bytes:
    # A field from Python need not be JSON, and equal values need not have equal pickles.
    return hashlib.sha256(repr((setting, chunk)).encode()).digest()
