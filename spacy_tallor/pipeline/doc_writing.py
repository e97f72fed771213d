"""Write labelled spans to Docs."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import InputError
from ..text.spans import LabelledSpans, split_at, unpack
from ..text.words import Words
from .span_scores import PRECEDENCE, precedence, register_score

ASSIGNS = ["doc.spans", "doc.ents", "token.ent_iob", "token.ent_type"]

# From this many tokens on, an array marks those outside entities faster than `set_ents` does.
_LONG_DOC = 64
_OUTSIDE: Any = np.array([[2], [0]], dtype=np.uint64)


def check_threshold(threshold: float, component: str) -> float:
    if not 0 <= float(threshold) <= 1:
        raise InputError(f"The `threshold` of {component} is {threshold}. Set it from 0 to 1.")
    return float(threshold)


def by_doc(words: Words, found: LabelledSpans) -> Iterator[slice]:
    """For each Doc, its part of a sorted set of spans."""
    return split_at(found.spans, words.bounds)


def to_spans(words: Words, found: LabelledSpans, labels: Sequence[str]) -> list[Span]:
    if not len(found):
        return []
    numbers = found.labels.tolist()
    # A label has the same id in every Vocab, and a Span is made faster from the id.
    ids = {number: store.add(labels[number]) for number in set(numbers) for store in words.stores}
    starts, ends = unpack(found.spans)
    docs = map(words.docs.__getitem__, words.doc[starts].tolist())
    firsts, lasts = words.token[starts], words.token[ends - 1]
    return list(map(Span, docs, firsts.tolist(), (lasts + 1).tolist(), [ids[n] for n in numbers]))


def set_span_group(doc: Doc, key: str, spans: Sequence[Span], **attrs: list) -> None:
    """spans (Sequence[Span]): In the order of their starts."""
    register_score()
    attrs[PRECEDENCE] = [0] * len(spans)
    doc.spans[key] = SpanGroup(doc, name=key, spans=spans, attrs=attrs)


def add_entities(
    doc: Doc, spans: Sequence[Span], *, overwrite: bool, key: str | None = None
) -> None:
    """Add spans that do not overlap each other to `doc.ents`. A loser is dropped whole.

    key (str | None): The span group that has their scores.
    """
    if key is not None:
        rank = max(map(precedence, doc.spans.values())) + 1 if overwrite else 1
        doc.spans[key].attrs[PRECEDENCE] = [rank] * len(doc.spans[key])
    entities = list(spans)
    if earlier := doc.ents:
        winners, others = (spans, earlier) if overwrite else (earlier, spans)
        taken = {i for span in winners for i in range(span.start, span.end)}
        entities = [*winners, *(s for s in others if taken.isdisjoint(range(s.start, s.end)))]
    # `set_ents` would leave a loser's id on its tokens, for the winner to inherit.
    for span in spans if overwrite else ():
        for token in span:
            token.ent_id = 0
    if len(doc) < _LONG_DOC:
        doc.set_ents(entities, default="outside")
    else:
        doc.from_array([ENT_IOB, ENT_TYPE], _OUTSIDE.repeat(len(doc), axis=1).T)
        doc.set_ents(entities, default="unmodified")
