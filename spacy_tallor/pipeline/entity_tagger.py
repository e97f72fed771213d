"""What the two trainable components share."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..errors import InputError
from ..models.headed import device_of, get_head
from ..progress import logger
from ..rules import Rule
from ..rules.listing import Listing
from ..storage.privacy import keep_private
from ..text.abbreviations import find_abbreviations
from ..text.brackets import close_brackets
from ..text.spans import LabelledSpans
from ..text.words import Words
from .checked_pipe import CheckedPipe
from .doc_writing import add_entities, by_doc, check_threshold, set_span_group, to_spans
from .gold import count_inside_tokens, gold_spans
from .placement import check_placement, make_forks_safe
from .span_scores import register_score

# The default config of both factories, but for the model.
SETTINGS: dict[str, Any] = {
    "spans_key": "tallor",
    "threshold": 0.5,
    "abbreviations": True,
    "annotate_ents": True,
    "overwrite": False,
    "scorer": {"@scorers": "spacy_tallor.entity_scorer.v1"},
}

# Bounds the memory that word vectors take, whatever the pipeline's batch size.
_MAX_BATCH_TOKENS = 20_000


class EntityTagger(CheckedPipe):
    """Labels, annotation, scores and saving. A subclass gives `guess` and `_learn`."""

    format_version: ClassVar[int]

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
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
        make_forks_safe()
        register_score()
        self._maker = os.getpid()
        self.vocab = vocab
        self.model = model
        self.name = name
        self.spans_key = spans_key
        self.threshold = check_threshold(threshold, name)
        self.abbreviations = abbreviations
        self.annotate_ents = annotate_ents
        self.overwrite = overwrite
        self.scorer = scorer
        self.cfg: dict[str, Any] = {"labels": [], "listed": {}, "version": self.format_version}
        self._listing: Listing | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def listing(self) -> Listing:
        """The names that the user listed or rejected. They are saved with the component."""
        if self._listing is None:
            self._listing = Listing.from_stored(self.cfg["listed"])
        return self._listing

    @listing.setter
    def listing(self, listing: Listing) -> None:
        self._listing, self.cfg["listed"] = listing, listing.to_stored()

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
        validate_get_examples(get_examples, f"{self.name}.initialize")
        if labels is None:
            references = (example.reference for example in get_examples())
            labels = sorted({s.label_ for d in references for s in gold_spans(d, self.spans_key)})
        labels = list(dict.fromkeys([*self.labels, *labels]))
        if not labels:
            raise InputError(
                f"{self.name} found no gold in doc.spans[{self.spans_key!r}], or in doc.ents of "
                "Docs without that group. Set the component's `spans_key` to the gold's group."
            )
        if cut := sum(count_inside_tokens(example, self.spans_key) for example in get_examples()):
            logger.warning(
                f"{self.name} cannot learn gold spans that start or end inside a token: {cut:,}. "
                "Check their offsets, or change the tokenizer."
            )
        self.model.set_dim("nO", len(labels) + 1, force=True)
        self.model.initialize(X=[example.predicted for example in islice(get_examples(), 10)])
        if nlp is not None:
            keep_private(nlp, self.name)
        self.cfg["labels"] = labels
        for label in labels:
            self.vocab.strings.add(label)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            for part in _split_by_tokens(docs):
                yield from super().pipe(part, batch_size=len(part))

    def predict(self, docs: Iterable[Doc]) -> Any:
        self.require_ready()
        words = Words(docs)
        return words, self.find(words)

    def find(self, words: Words) -> LabelledSpans:
        if not len(words):
            return LabelledSpans.certain()
        return self.decode(words, self.guess(words, self.threshold))

    def guess(self, words: Words, floor: float) -> LabelledSpans:
        """The spans whose probability reaches `floor`, which may overlap."""
        raise NotImplementedError

    def decode(self, words: Words, guesses: LabelledSpans) -> LabelledSpans:
        """The listed names, and the guesses that reach the threshold, mended.

        The surer of two guesses that overlap wins.
        """
        listed = self.listing.find(words, self.labels)
        sure = listed.rank(guesses[guesses.scores >= self.threshold])
        found = listed.hold(close_brackets(words, sure.surest_first().union()))
        if self.abbreviations:
            found = listed.hold(find_abbreviations(words).spread(found, len(words)))
        return found

    def set_annotations(self, docs: Iterable[Doc], scores: tuple[Words, LabelledSpans]) -> None:
        words, found = scores
        for doc, part in zip(docs, by_doc(words, found), strict=True):
            spans = to_spans(words, found[part], self.labels)
            set_span_group(doc, self.spans_key, spans, scores=found.scores[part].tolist())
            if self.annotate_ents:
                add_entities(doc, spans, overwrite=self.overwrite, key=self.spans_key)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self.require_ready()
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{self.name}.update")
        words = Words(example.predicted for example in examples)
        if not len(words):
            return losses
        set_dropout_rate(self.model, drop)
        losses[self.name] += self._learn(words, examples)
        if sgd is not None:
            self.finish_update(sgd)
        return losses

    def _learn(self, words: Words, examples: list[Example]) -> float:
        """Add the examples' gradient to the model's, and return their loss."""
        raise NotImplementedError

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        settings = {"spans_key": self.spans_key, "annotate_ents": self.annotate_ents}
        return self.scorer(examples, **settings | kwargs) if self.scorer else {}

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> Self:
        super().from_disk(path, exclude=[*exclude, "model"])
        self._check_version()
        return super().from_disk(path, exclude=[*exclude, "cfg", "vocab"])

    def from_bytes(self, bytes_data: bytes, *, exclude: Sequence[str] = ()) -> Self:
        super().from_bytes(bytes_data, exclude=[*exclude, "model"])
        self._check_version()
        return super().from_bytes(bytes_data, exclude=[*exclude, "cfg", "vocab"])

    def _check_version(self) -> None:
        if self.cfg["version"] not in range(1, self.format_version + 1):
            raise InputError(
                f"{self.name} was saved in format version {self.cfg['version']}, and this release "
                f"reads up to version {self.format_version}. Upgrade spacy_tallor."
            )
        self._listing, self.cfg["version"] = None, self.format_version
        # Earlier formats hold only rejected terms.
        if vetoes := self.cfg.pop("vetoes", None):
            rules = [Rule.for_term(term, label) for label in vetoes for term in vetoes[label]]
            self.listing = Listing(rejected=rules)

    def require_ready(self) -> None:
        if get_head(self.model) is None:
            raise InputError(
                f"{self.name} is untrained. Add a trained one with nlp.add_pipe("
                f"{self.model.name!r}, source=trained), or call its `initialize` with examples and "
                "train it."
            )
        check_placement(self.name, device_of(self.model), self._maker)


def _split_by_tokens(docs: list[Doc]) -> Iterator[list[Doc]]:
    numbers = np.cumsum([len(doc) for doc in docs]) // _MAX_BATCH_TOKENS
    for _, group in groupby(zip(numbers, docs, strict=True), key=lambda pair: pair[0]):
        yield [doc for _, doc in group]
