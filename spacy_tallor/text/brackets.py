"""Mend names that a tokenizer cuts off from one of their brackets, as "TiO(2" from ")"."""

from .spans import LabelledSpans, pack, pairs
from .words import Words


def close_brackets(words: Words, entities: LabelledSpans) -> LabelledSpans:
    """Widen each entity with an unpaired bracket over the partner that touches it."""
    spans = None
    for position, (start, end) in enumerate(pairs(entities.spans)):
        name = "".join(words.text[start:end])
        if name.isalnum():
            continue
        for opening, closing in ("()", "[]"):
            unclosed = name.count(opening) - name.count(closing)
            if unclosed > 0 and words.text[end : end + 1] == [closing] and not words.spaced[end]:
                end += 1
            elif unclosed < 0 and not words.spaced[start] and words.text[start - 1] == opening:
                start -= 1
            else:
                continue
            spans = entities.spans.copy() if spans is None else spans
            spans[position] = pack(start, end)
    return entities if spans is None else entities.moved_to(spans).longest_first()
