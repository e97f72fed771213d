"""Terms that the user has rejected, which no tagger may give the rejected label."""

from collections.abc import Mapping, Sequence

import numpy as np

from .spans import LabelledSpans, pairs
from .words import Words, make_key

# For each label, the `make_key` of each rejected term.
Vetoes = Mapping[str, Sequence[str]]


def span_key(words: Words, start: int, end: int) -> str:
    return make_key(words.spell(words.text, start, end))


def drop_vetoed(
    words: Words, found: LabelledSpans, labels: Sequence[str], vetoes: Vetoes
) -> LabelledSpans:
    if not vetoes or not len(found):
        return found
    keys = {i: set(vetoes.get(labels[i], ())) for i in set(found.labels.tolist())}
    mentions = zip(pairs(found.spans), found.labels.tolist(), strict=True)
    return found[np.array([not keys[i] or span_key(words, *m) not in keys[i] for m, i in mentions])]
