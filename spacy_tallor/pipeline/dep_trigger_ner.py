"""The `dep_trigger_ner` component."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Config, Model

from ..errors import InputError
from ..models.headed import get_head
from ..models.trigger.crf import find_entities
from ..models.trigger.sentences import Lessons, SentenceBatch, Sentences, Task
from ..text.consistency import harmonize
from ..text.spans import LabelledSpans, pairs
from ..text.triggers import TriggerKind
from ..text.words import Words
from .doc_writing import ASSIGNS, by_doc
from .entity_tagger import SETTINGS, EntityTagger
from .gold import align_gold, parsed_doc
from .retrieval import Retrieval
from .scorer import SCORE_WEIGHTS

DEFAULT_MODEL = """
[model]
@architectures = "spacy_tallor.DepTrigger.v1"

[model.tok2vec]
@architectures = "spacy_tallor.WordEncoder.v1"
name = "FacebookAI/roberta-base"
layers = [2, 4, 6, 8]
"""

MAX_PROTOTYPES = 5000
_BATCH_WORDS = 2048
# Less likely spans are never considered, whatever the threshold.
_FLOOR = 0.05


@Language.factory(
    "dep_trigger_ner",
    assigns=ASSIGNS,
    default_config={
        "model": Config().from_str(DEFAULT_MODEL)["model"],
        "triggers": "both",
        "match_steps": 50,
        "consistency": True,
        **SETTINGS,
    },
    default_score_weights=SCORE_WEIGHTS,
)
def make_dep_trigger_ner(
    nlp: Language,
    name: str,
    model: Model,
    triggers: TriggerKind,
    match_steps: int,
    consistency: bool,
    spans_key: str,
    threshold: float,
    abbreviations: bool,
    annotate_ents: bool,
    overwrite: bool,
    scorer: Callable | None,
) -> "DepTriggerNER":
    return DepTriggerNER(
        nlp.vocab,
        model,
        name,
        triggers=triggers,
        match_steps=match_steps,
        consistency=consistency,
        spans_key=spans_key,
        threshold=threshold,
        abbreviations=abbreviations,
        annotate_ents=annotate_ents,
        overwrite=overwrite,
        scorer=scorer,
    )


class DepTriggerNER(EntityTagger):
    """Tag with a CRF that attends to words like the triggers of similar training sentences.

    A trigger is a word near an entity in the parse. Only training needs a parse. The component
    writes `doc.spans[spans_key]` and `doc.ents`. In the group's `attrs`, "scores" has each span's
    probability, and "triggers" the prototypes that its sentence retrieved.

    EXAMPLE:
        group = spacy.load("training/few/pipeline")("Ana was born in Lima.").spans["tallor"]
        print(group[0], group.attrs["scores"][0], group.attrs["triggers"][0])
    """

    format_version = 2

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "dep_trigger_ner",
        *,
        triggers: TriggerKind,
        match_steps: int,
        consistency: bool,
        **settings: Any,
    ) -> None:
        """
        triggers (str): "primary" for one hop, "secondary" for two, "both" or "none".
        match_steps (int): How many updates train the match network before it is frozen.
        consistency (bool): Let the mentions of a name in one Doc share their labels and scores.
        """
        super().__init__(vocab, model, name, **settings)
        self.triggers = triggers
        self.match_steps = int(match_steps)
        self.consistency = consistency
        self.cfg["updates"] = 0
        self._set_table([])

    @property
    def prototypes(self) -> list[dict[str, Any]]:
        """For each row of the prototype table, the "label" of an entity and its trigger "words".

        The words are not saved, so a loaded component has none.
        """
        rows = enumerate(self.cfg["prototypes"])
        return [{"label": label, "words": [*self._trigger_words.get(i, ())]} for i, label in rows]

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        super().initialize(get_examples, nlp=nlp, labels=labels)
        self.cfg["updates"] = 0
        self._set_table([])

    def predict(self, docs: Iterable[Doc]) -> tuple[Words, LabelledSpans, list[list[dict]]]:
        """RETURNS: The words, their entities, and the prototypes that each entity retrieved."""
        self.require_ready()
        words = Words(docs)
        if not len(words):
            return words, LabelledSpans.certain(), []
        guesses, retrieval = self._read(words)
        found = self.decode(words, guesses)
        return words, found, retrieval.describe(found.spans, self.cfg["prototypes"])

    def guess(self, words: Words, floor: float) -> LabelledSpans:
        guesses, _ = self._read(words)
        return guesses[guesses.scores >= floor]

    def set_annotations(self, docs: Iterable[Doc], scores: Any) -> None:
        words, found, retrieved = scores
        super().set_annotations(words.docs, (words, found))
        for doc, part in zip(words.docs, by_doc(words, found), strict=True):
            doc.spans[self.spans_key].attrs["triggers"] = retrieved[part]

    @property
    def steps_to_match(self) -> int:
        """How many more updates train the match network, before the recognition network learns."""
        return 0 if self.triggers == "none" else max(self.match_steps - self.cfg["updates"], 0)

    def begin_step(self) -> Task:
        """Count an update, and say which network it trains."""
        task: Task = "match" if self.steps_to_match else "recognize"
        if self.cfg["updates"] == self.match_steps:
            # Thinc's optimizer goes on moving any weight that has a gradient, even one of zeros.
            get_head(self.model).zero_grad()
        self.cfg["updates"] += 1
        return task

    def remember(
        self, lessons: Lessons, batches: Sequence[SentenceBatch], patterns: Sequence[torch.Tensor]
    ) -> None:
        """Put each instance's pattern in the prototype table, in place of its earlier one."""
        head, labels = get_head(self.model), self.cfg["prototypes"]
        entities = (e for b in batches if b.instances for e in b.instances.entities if e >= 0)
        changes = {}
        for entity, pattern in zip(entities, (p for part in patterns for p in part), strict=True):
            key, label = _identify(lessons, entity), self.labels[lessons.entities.labels[entity]]
            row = self._rows.get(key, len(labels))
            if row < MAX_PROTOTYPES:
                labels[row : row + 1] = [label]
                self._rows[key], self._trigger_words[row] = row, lessons.trigger_words(entity)
                changes[row] = pattern
        if changes:
            vectors = head.prototypes.new_empty(len(labels), head.prototypes.shape[1])
            vectors[: len(head.prototypes)] = head.prototypes
            vectors[list(changes)] = torch.stack(list(changes.values()))
            head.prototypes = vectors

    def forget(self) -> None:
        """Empty the prototype table."""
        head = get_head(self.model)
        head.prototypes = head.prototypes[:0]
        self._set_table([])

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> Self:
        super().from_disk(path, exclude=exclude)
        self._set_table(self.cfg["prototypes"])
        return self

    def from_bytes(self, bytes_data: bytes, *, exclude: Sequence[str] = ()) -> Self:
        super().from_bytes(bytes_data, exclude=exclude)
        self._set_table(self.cfg["prototypes"])
        return self

    def _set_table(self, labels: list[str] | dict[str, dict[str, Any]]) -> None:
        """Only the labels go in `cfg`. The rest tells of the training text, and is never saved."""
        if isinstance(labels, dict):  # Format version 1.
            labels = [row["label"] for row in labels.values()]
        self.cfg["prototypes"] = labels
        self._rows: dict[bytes, int] = {}
        self._trigger_words: dict[int, list[str]] = {}

    def _read(self, words: Words) -> tuple[LabelledSpans, Retrieval]:
        """The likely spans, and what each sentence retrieved."""
        sentences = Sentences(words)
        batches = list(sentences.batches(_BATCH_WORDS))
        outputs = self.model.predict((words, batches, "predict"))
        parts = zip(*outputs, strict=True)
        emissions, nearest, shares = (torch.cat(part).numpy(force=True) for part in parts)
        order = np.argsort(np.concatenate([batch.rows for batch in batches]))
        emissions, shares = emissions[order], shares[order]
        nearest = nearest[np.argsort(np.concatenate([batch.members for batch in batches]))]
        transitions = get_head(self.model).transitions.numpy(force=True)
        # The chain runs over segments, so a wrong sentence end cannot cut a name.
        lengths = np.diff(words.segment_starts)
        guesses = find_entities(emissions, transitions, lengths, _FLOOR)
        if self.consistency:
            guesses = harmonize(words, guesses)
        return guesses, Retrieval(words, sentences, nearest, shares)

    def _learn(self, words: Words, examples: list[Example]) -> float:
        entities, unlabelled = align_gold(words, examples, self.spans_key, self.labels)
        parsed = words if self.triggers == "none" else self._parsed(examples)
        lessons = Lessons(parsed, entities, unlabelled, self.triggers)
        task = self.begin_step()
        batches = list(lessons.batches(task, _BATCH_WORDS))
        outputs, backprop = self.model.begin_update((words, batches, task))
        backprop(1 / len(words))
        if task == "recognize":
            self.remember(lessons, batches, [output.extra for output in outputs])
        return sum(output.values.item() for output in outputs) / len(words)

    def _parsed(self, examples: list[Example]) -> Words:
        words = Words(map(parsed_doc, examples))
        if not words.has("DEP"):
            raise InputError(
                f"{self.name} needs a parse to train. Read the data with spacy_tallor.Corpus.v1 "
                "and its `base`, or list a parser in [training.annotating_components], or set "
                f'`triggers` of {self.name} to "none".'
            )
        return words


def _identify(lessons: Lessons, entity: int) -> bytes:
    """A name for a training instance that is the same in every epoch."""
    [(start, end)] = pairs(lessons.entities.spans[[entity]])
    [(first, last)] = pairs(lessons.sentences.spans[lessons.sentences.of_word[[start]]])
    instance = lessons.words.text[first:last], start - first, end - first
    return hashlib.sha256(repr(instance).encode()).digest()
