"""Run a pipeline over records, a chunk at a time, in memory that does not grow."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import RLock
from typing import Any, Generic, TypeVar

from spacy.language import Language
from spacy.pipeline import Lemmatizer
from spacy.tokens import Doc
from spacy.util import load_model_from_config

from ..corpus import Mention, Record
from ..corpus.chunks import in_chunks
from ..corpus.record import mentions_of, pack_tokens, unpack_tokens
from ..corpus.writers import Entry, without_summary
from ..devices import on_gpu
from ..errors import InputError
from ..pipeline.doc_writing import check_threshold
from ..pipeline.entity_tagger import EntityTagger
from ..pipeline.rule_labeler import RuleLabeler
from ..pipeline.span_scores import by_precedence
from .fingerprint import settings_of
from .loading import entity_pipes

Result = TypeVar("Result")
# Each record's text, fields and tokens. A Doc would take its whole vocabulary to the worker.
Chunk = list[tuple[str, Mapping[str, Any], bytes | None]]

# The tokenizer caches nothing in a memory zone, so the common words must come in before it.
_STRINGS_TO_KEEP = 100_000
# Two threads that changed one threshold at once would restore each other's.
_changing_thresholds = RLock()


def check_tags_entities(nlp: Language) -> None:
    if not entity_pipes(nlp):
        raise InputError(f"The pipeline has no component that tags entities: {nlp.pipe_names}.")


def annotate(nlp: Language, records: Iterable[Record]) -> Iterator[Doc]:
    """A Doc for each record, from the same batches as in `tag`."""
    check_tags_entities(nlp)
    batches = ([record.tokenize(nlp) for record in chunk] for chunk in in_chunks(records))
    return (doc for docs in batches for doc in nlp.pipe(docs, batch_size=len(docs)))


def to_chunks(records: Iterable[Record]) -> Iterator[Chunk]:
    for chunk in in_chunks(map(without_summary, records)):
        yield [(r.text, r.fields, None if r.doc is None else pack_tokens(r.doc)) for r in chunk]


class ChunkTagger(Generic[Result]):
    """The job of tokenizing and tagging a chunk.

    finish (Callable): Turns the entries into a result that holds no Doc, as those do not last.
    borrowed (bool): The pipeline is the caller's, who may keep Docs of it or use it meanwhile.
    threshold (float | None): Replaces that of our components while a chunk is tagged.
    """

    def __init__(
        self,
        nlp: Language,
        finish: Callable[[list[Entry], Language], Result],
        *,
        borrowed: bool,
        threshold: float | None = None,
    ) -> None:
        if threshold is not None:
            threshold = check_threshold(threshold, "tag")
            if not _scoring_pipes(nlp):
                raise InputError(
                    "A threshold needs a span_tagger, dep_trigger_ner or rule_labeler, and the "
                    f"pipeline has {nlp.pipe_names}. Leave it out."
                )
        self._threshold = threshold
        self._nlp = nlp
        self._finish = finish
        self._borrowed = borrowed
        self._most_strings = len(nlp.vocab.strings) + _STRINGS_TO_KEEP

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _borrowed=False)
        if on_gpu():
            # A model stays on the device that was in use when it was built.
            sent = self._nlp
            self._nlp = load_model_from_config(sent.config, disable=sent.disabled)
            self._nlp.from_bytes(sent.to_bytes())
            self._nlp.max_length = sent.max_length
            for name, pipe in sent.pipeline:
                getattr(self._nlp.get_pipe(name), "__dict__", {}).update(settings_of(pipe))

    def __call__(self, chunk: Chunk) -> Result:
        with self._forgetting_words(), _with_threshold(self._nlp, self._threshold):
            nlp = self._nlp
            docs = [
                nlp.make_doc(text) if tokens is None else unpack_tokens(tokens, nlp.vocab)
                for text, _, tokens in chunk
            ]
            tagged = zip(chunk, nlp.pipe(docs, batch_size=len(docs)), strict=True)
            return self._finish(
                [_entry(text, fields, doc) for (text, fields, _), doc in tagged], nlp
            )

    def _forgetting_words(self) -> AbstractContextManager:
        """Once the vocabulary has grown enough, drop each chunk's new words after it."""
        # A zone voids every Doc that is made during it, so it is only for a pipeline of our own.
        if self._borrowed or len(self._nlp.vocab.strings) < self._most_strings:
            return nullcontext()
        for _, pipe in self._nlp.pipeline:
            # Its cache knows nothing of zones.
            if isinstance(pipe, Lemmatizer) and len(pipe.cache) > _STRINGS_TO_KEEP:
                pipe.cache.clear()
        return self._nlp.memory_zone()


def _scoring_pipes(nlp: Language) -> list[EntityTagger | RuleLabeler]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, EntityTagger | RuleLabeler)]


@contextmanager
def _with_threshold(nlp: Language, threshold: float | None) -> Iterator[None]:
    if threshold is None:
        yield
        return
    with _changing_thresholds:
        earlier = [(pipe, pipe.threshold) for pipe in _scoring_pipes(nlp)]
        try:
            for pipe, _ in earlier:
                pipe.threshold = threshold
            yield
        finally:
            for pipe, own in earlier:
                pipe.threshold = own


def _entry(text: str, fields: Mapping[str, Any], doc: Doc) -> Entry:
    mentions, scores = mentions_of(doc.ents), scores_of(doc)
    return Entry(Record(text, mentions, fields, doc), {m: scores.get(m) for m in mentions})


def span_attrs(doc: Doc, name: str) -> dict[Mention, Any]:
    """What the span groups' `attrs[name]` say of each of their spans."""
    return {
        mention: value
        for group in reversed(by_precedence(doc))
        for mention, value in zip(mentions_of(group), group.attrs.get(name, ()), strict=False)
    }


def scores_of(doc: Doc) -> dict[Mention, float]:
    return {mention: round(float(score), 4) for mention, score in span_attrs(doc, "scores").items()}
