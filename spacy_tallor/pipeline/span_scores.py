"""`span._.score`, which reads the span groups, and so lasts wherever they do."""

from bisect import bisect_left
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup

# Marks a group as ours. Of two that hold a span, the higher is the one that set the entity.
PRECEDENCE = "tallor_precedence"


def register_score() -> None:
    """Called by components, since spaCy imports this plugin for pipelines that do not use it."""
    if not Span.has_extension("tallor_score"):
        Span.set_extension("tallor_score", getter=score_of)
    if not Span.has_extension("score"):
        # A library that finds the name taken may still assign to it.
        Span.set_extension("score", getter=_get_score, setter=_set_score)


def score_of(span: Span) -> float | None:
    """The score that one of our components gave these words with this label, or None."""
    for group in by_precedence(span.doc):
        scores = group.attrs.get("scores", ())
        if PRECEDENCE in group.attrs and len(scores) == len(group):
            position = _find(span, group)
            if position is not None:
                return scores[position]
    return None


def by_precedence(doc: Doc) -> list[SpanGroup]:
    return sorted(doc.spans.values(), key=precedence, reverse=True)


def precedence(group: SpanGroup) -> int:
    """It is stored for each span, since programs zip a group with all of its attrs."""
    return next(iter(group.attrs.get(PRECEDENCE, ())), 0)


def _find(span: Span, group: SpanGroup) -> int | None:
    """Our groups are sorted, so a long Doc needs no scan."""
    first = bisect_left(range(len(group)), span.start, key=lambda i: group[i].start)
    for position in range(first, len(group)):
        other = group[position]
        if other.start != span.start:
            break
        if (other.end, other.label) == (span.end, span.label):
            return position
    return None


def _get_score(span: Span) -> object:
    return span.doc.user_data.get(_key(span), score_of(span))


def _set_score(span: Span, value: object) -> None:
    span.doc.user_data[_key(span)] = value


def _key(span: Span) -> Any:
    """The shape that spaCy gives its own keys, so that `Doc.from_docs` moves it."""
    return "._.", "score", span.start_char, span.end_char
