"""Where the seeds stand in a corpus."""

import numpy as np

from ..text.spans import LabelledSpans, number_distinct, pairs, singles, unpack
from ..text.words import Floats, Words
from .terms import averaging

# More would add little, and a list of terms may have 100,000.
_MOST_OF_LABEL = 50


class SeedMentions:
    """A seed is one spelling among the matches. All of a label's count alike, however frequent.

    mentions (LabelledSpans): The matches of each label's commonest seeds, which do not overlap.
    owners (Ints): The seed of each mention.
    labels (Ints): The label of each seed.
    roles (dict[str, csr_array]): Seeds by words: averages over the words "inside" a seed's
        mentions, or over their "first" or "last" words, or those "before" or "after" them.
    """

    def __init__(self, words: Words, matches: LabelledSpans, n_labels: int) -> None:
        matches = matches.longest_first()
        spellings = (tuple(words.singular[start:end]) for start, end in pairs(matches.spans))
        seeds = number_distinct(zip(spellings, matches.labels.tolist(), strict=True))
        _, firsts, counts = np.unique(seeds, return_index=True, return_counts=True)
        ranked = np.argsort(-counts, kind="stable")
        labels = matches.labels[firsts]
        kept = [ranked[labels[ranked] == label][:_MOST_OF_LABEL] for label in range(n_labels)]
        chosen = np.isin(seeds, np.concatenate(kept))
        self.mentions = LabelledSpans.certain(matches.spans, matches.labels)[chosen]
        self.n_labels = n_labels
        distinct, self.owners = np.unique(seeds[chosen], return_inverse=True)
        self.labels = labels[distinct]
        self.one_hot = np.eye(n_labels, dtype=np.float32)[self.labels]
        self.counts = self.one_hot.sum(axis=0).clip(min=1)
        starts, ends = unpack(self.mentions.spans)
        places = {"first": starts, "last": ends - 1, "before": starts - 1, "after": ends}
        spans = {role: singles(rows.clip(0, len(words) - 1)) for role, rows in places.items()}
        spans["inside"] = self.mentions.spans
        self.roles = {role: averaging(s, self.owners, len(words)) for role, s in spans.items()}

    def mean(self, values: np.ndarray) -> Floats:
        """For each label, the mean of a value or a vector of each of its seeds."""
        return (self.one_hot / self.counts).T @ values

    def usual(self, values: np.ndarray) -> Floats:
        """For each label, the mean of a value of each word, inside its seeds."""
        return self.mean(self.roles["inside"] @ values.astype(np.float32))
