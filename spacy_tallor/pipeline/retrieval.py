"""Show the prototypes that a sentence retrieved, by words of that sentence alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..models.trigger.sentences import Sentences
from ..text.spans import pairs, unpack
from ..text.words import Ints, Words

_SHOWN_WORDS = 3


@dataclass(frozen=True)
class Retrieval:
    """
    nearest (Ints): For each sentence, its prototypes from the nearest down.
    shares (np.ndarray): For each word, what it adds to its sentence's likeness to each of those.
    """

    words: Words
    sentences: Sentences
    nearest: Ints
    shares: np.ndarray

    def describe(self, spans: Ints, labels: list[str]) -> list[list[dict[str, Any]]]:
        """labels (list[str]): The label of each prototype."""
        owners = self.sentences.of_word[unpack(spans)[0]]
        is_word, described = self.words.column("IS_PUNCT") == 0, []
        for owner, (first, last) in zip(owners, pairs(self.sentences.spans[owners]), strict=True):
            rows = first + np.flatnonzero(is_word[first:last])
            best = np.argsort(-self.shares[rows], axis=0, kind="stable")[:_SHOWN_WORDS]
            columns = np.sort(rows[best], axis=0).T.tolist()
            described.append(
                [
                    {"label": labels[prototype], "words": [self.words.text[i] for i in column]}
                    for prototype, column in zip(self.nearest[owner], columns, strict=True)
                ]
            )
        return described
