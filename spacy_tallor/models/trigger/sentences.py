"""Cut words into sentences, and batch those with what the trigger networks learn from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...text.spans import LabelledSpans, locate, members, pack, unpack, widths
from ...text.triggers import TriggerKind, find_triggers
from ...text.words import Ints, Mask, Words
from ..span.batches import word_shapes
from .crf import to_tags

Task = Literal["match", "recognize", "predict"]

_MAX_SENTENCE_WORDS = 128
# Sentences are batched by their length times a random factor of up to this.
_LENGTH_NOISE = 1.5


@dataclass(frozen=True)
class Instances:
    """One instance for each entity that has triggers, and one for each sentence with none.

    sentences (Ints): The position of each instance's sentence in the batch.
    entities (Ints): The position of each instance's entity among all entities, or -1.
    triggers (Mask): Instances by positions in the sentence.
    tags (Ints): The tag of each of the batch's rows.
    """

    sentences: Ints
    entities: Ints
    triggers: Mask
    tags: Ints


@dataclass(frozen=True)
class SentenceBatch:
    """Sentences laid end to end.

    members (Ints): The position of each sentence among all sentences.
    rows (Ints): The words.
    shapes (Ints): The `word_shapes` of those words.
    lengths (Ints): The number of rows of each sentence.
    """

    members: Ints
    rows: Ints
    shapes: Ints
    lengths: Ints
    instances: Instances | None = None


class Sentences:
    """Sentences by punctuation alone, so that they are the same with and without a parser.

    spans (Ints): The sentences.
    of_word (Ints): The sentence of each word.
    """

    def __init__(self, words: Words) -> None:
        self._shapes = word_shapes(words)
        may_open = np.array(words.spaced, dtype=bool) & (words.column("IS_LOWER") == 0)
        starts = np.flatnonzero(words.opens_segment | words.after_stop & may_open)
        positions = members(pack(0, np.diff(starts, append=len(words))))
        opens = positions % _MAX_SENTENCE_WORDS == 0
        starts = np.flatnonzero(opens)
        self.spans = pack(starts, np.append(starts, len(words))[1:])
        self.of_word = np.cumsum(opens) - 1

    def __len__(self) -> int:
        return len(self.spans)

    def batches(
        self, size: int, chosen: Ints | None = None, shuffler: np.random.Generator | None = None
    ) -> Iterator[SentenceBatch]:
        """Batch all sentences, or the chosen ones, by length, with about `size` words in each."""
        chosen = np.arange(len(self)) if chosen is None else chosen
        lengths = widths(self.spans[chosen])
        noise = shuffler.uniform(1, _LENGTH_NOISE, len(chosen)) if shuffler else 1
        order = np.argsort(lengths * noise, kind="stable")
        numbers = np.cumsum(lengths[order]) // size
        groups = np.split(chosen[order], np.flatnonzero(np.diff(numbers)) + 1)
        if shuffler:
            shuffler.shuffle(groups)
        for group in filter(len, groups):
            rows = members(self.spans[group])
            yield SentenceBatch(group, rows, self._shapes[rows], widths(self.spans[group]))


class Lessons:
    """Sentences with their tags and their entities' triggers.

    triggered (Ints): The sentences in which some entity has a trigger.
    """

    def __init__(
        self, words: Words, entities: LabelledSpans, unlabelled: Mask, kind: TriggerKind
    ) -> None:
        self.words, self.entities = words, entities.longest_first()
        self.sentences = sentences = Sentences(words)
        self._tags = to_tags(self.entities, unlabelled)
        self._owners = sentences.of_word[unpack(self.entities.spans)[0]]
        found = find_triggers(words, self.entities.spans, kind).tocoo()
        near = sentences.of_word[found.col] == self._owners[found.row]
        # Each code packs an entity and one of its triggers.
        self._pairs = np.sort(pack(found.row[near], found.col[near]))
        self._with_triggers = np.unique(found.row[near]).astype(np.int64)
        self.triggered = np.unique(self._owners[self._with_triggers])

    def batches(
        self, task: Task, size: int, shuffler: np.random.Generator | None = None, most: int = 0
    ) -> Iterator[SentenceBatch]:
        """most (int): Batch only this many of the sentences that have triggers, if it is not 0."""
        chosen = self.triggered if task == "match" else None
        if most and shuffler:
            chosen = shuffler.permutation(self.triggered)[:most]
        owners = self._owners[self._with_triggers]
        for batch in self.sentences.batches(size, chosen, shuffler):
            runs = pack(*(owners.searchsorted(batch.members + end) for end in (0, 1)))
            sentences = np.repeat(np.arange(len(runs)), widths(runs).clip(min=1))
            entities = np.full(len(sentences), -1)
            entities[widths(runs)[sentences] > 0] = self._with_triggers[members(runs)]
            starts = unpack(self.sentences.spans[batch.members[sentences]])[0]
            wanted = pack(entities[:, None], starts[:, None] + np.arange(batch.lengths.max()))
            triggers = locate(self._pairs, wanted.ravel()).reshape(wanted.shape) >= 0
            instances = Instances(sentences, entities, triggers, self._tags[batch.rows])
            yield SentenceBatch(batch.members, batch.rows, batch.shapes, batch.lengths, instances)

    def trigger_words(self, entity: int) -> list[str]:
        run = slice(*self._pairs.searchsorted(pack([entity, entity + 1], 0)))
        return [self.words.text[row] for row in unpack(self._pairs[run])[1].tolist()]
