"""What capital letters say about names in this corpus."""

import numpy as np

from ..text.spans import covered, unpack, widths
from ..text.words import Mask
from .terms import Terms

# How far a capital is believed for a word that was only seen where any word would have one.
_UNSEEN_CREDIT = 0.6
_NAMED_RATE = 0.9


class Capitals:
    """rate (ndarray): For each term, the share of its telling mentions that have capitals.

    marked (Mask): The words whose capital is not due to a sentence's start or a headline.
    """

    def __init__(self, terms: Terms) -> None:
        words = terms.words
        capital = np.array([text[0].isupper() for text in words.text])
        shouted = (words.column("IS_UPPER") == 1) & (words.column("LENGTH") > 1)
        forced = words.opens_sentence | shouted & np.roll(shouted, 1)
        starts, ends = unpack(terms.spans)
        written, telling = capital[starts] & capital[ends - 1], ~forced[starts]
        n_telling = terms.total(telling)
        self.rate = np.where(
            n_telling > 0,
            terms.total(written & telling) / np.maximum(n_telling, 1),
            terms.total(written) / terms.counts * _UNSEEN_CREDIT,
        )
        # "NEW" in a headline is marked by "New York", though "new" alone is usually small.
        proven = (self.rate > 0.5) & ((n_telling > 0) | (widths(terms.examples) == 1))
        usual = covered(terms.spans[proven[terms.ids]], len(words))
        function_word = forced & (words.column("IS_STOP") == 1)
        self.marked = capital & terms.content & ~function_word & (usual | ~(forced | shouted))

    def expected(self, seed_weights: np.ndarray) -> Mask:
        """Which labels are proper names, given a weight for each term and label."""
        return self.rate @ seed_weights > _NAMED_RATE
