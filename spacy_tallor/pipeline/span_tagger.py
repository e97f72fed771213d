"""The `span_tagger` component."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Config, Model, Optimizer, set_dropout_rate
from thinc.types import Floats2d

from ..abbreviations import find_abbreviations
from ..brackets import close_brackets
from ..errors import InputError
from ..models.span_model import get_head
from ..models.targets import UNKNOWN, decode, span_targets
from ..spans import LabelledSpans, enumerate_spans
from ..words import Floats, Ints, Words
from .annotate import add_entities, by_doc, set_span_group, to_spans
from .gold import align_gold, gold_spans
from .scorer import SCORE_WEIGHTS

FORMAT_VERSION = 1

DEFAULT_MODEL = """
[model]
@architectures = "spacy_tallor.SpanTagger.v1"

[model.tok2vec]
@architectures = "spacy_tallor.WordEncoder.v1"
name = "sentence-transformers/all-mpnet-base-v2"
layers = [6]
"""

# Bounds the memory that word vectors take, whatever the pipeline's batch size.
_MAX_BATCH_TOKENS = 20_000


@Language.factory(
    "span_tagger",
    assigns=["doc.spans", "doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={
        "model": Config().from_str(DEFAULT_MODEL)["model"],
        "spans_key": "tallor",
        "threshold": 0.5,
        "abbreviations": True,
        "annotate_ents": True,
        "overwrite": False,
        "scorer": {"@scorers": "spacy_tallor.entity_scorer.v1"},
    },
    default_score_weights=SCORE_WEIGHTS,
)
def make_span_tagger(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str,
    threshold: float,
    abbreviations: bool,
    annotate_ents: bool,
    overwrite: bool,
    scorer: Callable | None,
) -> "SpanTagger":
    return SpanTagger(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        threshold=threshold,
        abbreviations=abbreviations,
        annotate_ents=annotate_ents,
        overwrite=overwrite,
        scorer=scorer,
    )


class SpanTagger(TrainablePipe):
    """Score every short span of a Doc, and keep the best that do not overlap.

    It needs only tokens. It writes `doc.spans[spans_key]`, with a probability for each span in
    the group's `attrs["scores"]`, and adds the spans to `doc.ents`. It trains on
    `doc.spans[spans_key]` or else on `doc.ents`, and learns nothing from missing tags.

    EXAMPLE:
        nlp = spacy.load("en_core_web_sm")
        nlp.add_pipe("span_tagger", source=spacy.load("training/bootstrap/pipeline"))
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "span_tagger",
        *,
        spans_key: str,
        threshold: float,
        abbreviations: bool,
        annotate_ents: bool,
        overwrite: bool,
        scorer: Callable | None,
    ) -> None:
        """
        spans_key (str): The span group to write, and to look for gold spans in.
        threshold (float): The lowest probability of an entity.
        abbreviations (bool): Give a short form that the Doc defines the label of its long form.
        annotate_ents (bool): Add the spans to `doc.ents`.
        overwrite (bool): Let them replace earlier entities that they overlap.
        """
        if not 0 <= float(threshold) <= 1:
            raise InputError(f"The `threshold` of {name} is {threshold}. Set it from 0 to 1.")
        _make_forks_safe()
        self.vocab = vocab
        self.model = model
        self.name = name
        self.spans_key = spans_key
        self.threshold = float(threshold)
        self.abbreviations = abbreviations
        self.annotate_ents = annotate_ents
        self.overwrite = overwrite
        self.scorer = scorer
        self.cfg: dict[str, Any] = {"labels": [], "version": FORMAT_VERSION}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def add_label(self, label: str) -> int:
        if label in self.labels:
            return 0
        if get_head(self.model) is not None:
            raise InputError(
                f"{self.name} has no output for {label!r}. Initialize it again with every label."
            )
        self.cfg["labels"].append(label)
        self.vocab.strings.add(label)
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Load the encoder and make a new head, for `labels` or for those of the examples."""
        validate_get_examples(get_examples, "SpanTagger.initialize")
        if labels is None:
            references = (example.reference for example in get_examples())
            labels = sorted({s.label_ for d in references for s in gold_spans(d, self.spans_key)})
        labels = list(dict.fromkeys([*self.labels, *labels]))
        if not labels:
            raise InputError(
                f"{self.name} found no gold in doc.spans[{self.spans_key!r}], or in doc.ents of "
                "Docs without that group. Set the component's `spans_key` to the gold's group."
            )
        self.model.set_dim("nO", len(labels) + 1, force=True)
        self.model.initialize(X=[example.predicted for example in islice(get_examples(), 10)])
        self.cfg["labels"] = labels
        for label in labels:
            self.vocab.strings.add(label)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            for part in _split_by_tokens(docs):
                yield from super().pipe(part, batch_size=len(part))

    def predict(self, docs: Iterable[Doc]) -> tuple[Words, LabelledSpans]:
        self._require_initialized()
        words = Words(docs)
        if not len(words):
            return words, LabelledSpans.certain()
        candidates = self.candidates(words)
        ops = self.model.ops
        probabilities = ops.to_numpy(ops.softmax(self.model.predict((words, candidates))))
        return words, self.decode(words, candidates, probabilities)

    def candidates(self, words: Words) -> Ints:
        return enumerate_spans(words.doc, self.model.attrs["max_width"])

    def decode(self, words: Words, candidates: Ints, probabilities: Floats) -> LabelledSpans:
        found = close_brackets(words, decode(candidates, probabilities, self.threshold))
        return find_abbreviations(words).spread(found, len(words)) if self.abbreviations else found

    def set_annotations(self, docs: Iterable[Doc], scores: tuple[Words, LabelledSpans]) -> None:
        words, found = scores
        for doc, part in zip(docs, by_doc(words, found), strict=True):
            spans = to_spans(words, found[part], self.labels)
            set_span_group(doc, self.spans_key, spans, scores=found.scores[part].tolist())
            if self.annotate_ents:
                add_entities(doc, spans, overwrite=self.overwrite)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self._require_initialized()
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "SpanTagger.update")
        words = Words(example.predicted for example in examples)
        if not len(words):
            return losses
        candidates = self.candidates(words)
        set_dropout_rate(self.model, drop)
        logits, backprop = self.model.begin_update((words, candidates))
        loss, d_logits = self.get_loss(examples, (words, candidates, logits))
        backprop(d_logits)
        if sgd is not None:
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def get_loss(
        self, examples: Iterable[Example], scores: tuple[Words, Ints, Floats2d]
    ) -> tuple[float, Floats2d]:
        """Cross-entropy for each word, summed over the spans whose class is known."""
        words, candidates, logits = scores
        entities, unlabelled = align_gold(words, list(examples), self.spans_key, self.labels)
        targets = span_targets(candidates, entities, unlabelled)
        known = np.flatnonzero(targets != UNKNOWN)
        ops = self.model.ops
        gradient = ops.to_numpy(ops.softmax(logits))
        loss = -np.log(gradient[known, targets[known]] + 1e-12).sum()
        gradient[known, targets[known]] -= 1
        gradient[targets == UNKNOWN] = 0
        return float(loss) / len(words), ops.asarray2f(gradient / len(words))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        settings = {"spans_key": self.spans_key, "annotate_ents": self.annotate_ents}
        return self.scorer(examples, **settings | kwargs) if self.scorer else {}

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> "SpanTagger":
        super().from_disk(path, exclude=[*exclude, "model"])
        self._check_version()
        return super().from_disk(path, exclude=[*exclude, "cfg", "vocab"])

    def from_bytes(self, bytes_data: bytes, *, exclude: Sequence[str] = ()) -> "SpanTagger":
        super().from_bytes(bytes_data, exclude=[*exclude, "model"])
        self._check_version()
        return super().from_bytes(bytes_data, exclude=[*exclude, "cfg", "vocab"])

    def _check_version(self) -> None:
        if self.cfg["version"] != FORMAT_VERSION:
            raise InputError(
                f"{self.name} was saved in format version {self.cfg['version']}, and this release "
                f"reads version {FORMAT_VERSION}. Upgrade spacy_tallor."
            )

    def _require_initialized(self) -> None:
        if get_head(self.model) is None:
            raise InputError(
                f"{self.name} is untrained. Add a trained one with nlp.add_pipe('span_tagger', "
                "source=trained), or call its `initialize` with examples and train it."
            )


@cache
def _make_forks_safe() -> None:
    """A forked worker would wait for ever on the parent's OpenMP threads, which it lacks.

    A hook covers a `transformer` too, which runs in the worker before this component does.
    """
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def _split_by_tokens(docs: list[Doc]) -> Iterator[list[Doc]]:
    numbers = np.cumsum([len(doc) for doc in docs]) // _MAX_BATCH_TOKENS
    for _, group in groupby(zip(numbers, docs, strict=True), key=lambda pair: pair[0]):
        yield [doc for _, doc in group]
