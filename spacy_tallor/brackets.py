"""Mend names that a tokenizer cuts off from one of their brackets, as "TiO(2" from ")"."""

import numpy as np

from .spans import LabelledSpans, pack, pairs
from .words import Words


def close_brackets(words: Words, entities: LabelledSpans) -> LabelledSpans:
    """Widen each entity with an unpaired bracket over the partner that touches it."""
    spans = entities.spans.copy()
    for position, (start, end) in enumerate(pairs(spans)):
        name = "".join(words.text[start:end])
        for opening, closing in ("()", "[]"):
            unclosed = name.count(opening) - name.count(closing)
            if unclosed > 0 and words.text[end : end + 1] == [closing] and not words.spaced[end]:
                spans[position] = pack(start, end := end + 1)
            elif unclosed < 0 and not words.spaced[start] and words.text[start - 1] == opening:
                spans[position] = pack(start := start - 1, end)
    unchanged = np.array_equal(spans, entities.spans)
    return entities if unchanged else entities.moved_to(spans).longest_first()
