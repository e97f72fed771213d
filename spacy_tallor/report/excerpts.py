"""Short pieces of the corpus. They are cut here, so that the page needs no offsets."""

from collections import Counter
from typing import Any

import numpy as np
from spacy.tokens import Span

from ..text.spans import LabelledSpans, pairs, unpack
from ..text.words import Ints, Words

_CHARACTERS_PER_TOKEN = 7
_NAME_CHARACTERS = 120
_SPANS_FOR_EACH_EXAMPLE = 4
_SPANS_COUNTED = 500
_PASSAGES = 30
_PAUSES = " ,;:."
_PASSAGE_WORDS = 300
_PASSAGE_CHARACTERS = 5000


def examples(words: Words, spans: Ints, count: int, reach: int) -> list[tuple[str, str, str]]:
    """Varied matches from all over the corpus, with `reach` tokens on each side."""
    seen: Counter[str] = Counter()
    ranked: list[tuple[int, int, int, int]] = []
    for start, end in pairs(_spread(spans, count * _SPANS_FOR_EACH_EXAMPLE)):
        name = words.spell(words.lower, start, end)
        ranked.append((seen[name], len(ranked) % _SPANS_FOR_EACH_EXAMPLE, start, end))
        seen[name] += 1
    return [_in_context(words.span(start, end), reach) for *_, start, end in sorted(ranked)[:count]]


def common_names(words: Words, spans: Ints, count: int) -> list[str]:
    sample = pairs(_spread(spans, _SPANS_COUNTED))
    names = Counter(words.spell(words.text, start, end) for start, end in sample)
    return [_clip(name, _NAME_CHARACTERS) for name, _ in names.most_common(count)]


def passages(words: Words, entities: LabelledSpans) -> list[dict[str, Any]]:
    """Whole documents, or parts of long ones, at even steps through the corpus."""
    rows = _spread(np.arange(len(words)), _PASSAGES)
    starts = np.unique(rows - (rows - words.doc_starts[words.doc[rows]]) % _PASSAGE_WORDS)
    return [_passage(words, entities, start) for start in starts.tolist()]


def _passage(words: Words, entities: LabelledSpans, start: int) -> dict[str, Any]:
    index = int(words.doc[start])
    doc, (first, last) = words.docs[index], words.doc_starts[index : index + 2].tolist()
    end = min(last, start + _PASSAGE_WORDS)
    starts, ends = unpack(entities.spans)
    inside = entities[(starts < end) & (ends > start)].union().longest_first()
    bounds = [start, end, *(row for pair in pairs(inside.spans) for row in pair)]
    whole = words.span(min(bounds), max(bounds))
    parts: list[list[Any]] = []
    position, gap = whole.start, ""
    for rows, label, score in zip(pairs(inside.spans), inside.labels, inside.scores, strict=True):
        span = words.span(*rows)
        parts.append([gap + doc[position : span.start].text_with_ws])
        parts.append([span.text, int(label), round(float(score), 2)])
        position, gap = span.end, span[-1].whitespace_
    parts.append([gap + doc[position : whole.end].text])
    room = _PASSAGE_CHARACTERS
    for part in parts:
        part[0], room = _clip(part[0], room) if room > 0 else "", room - len(part[0])
    return {
        "number": index + 1,
        "partial": min(bounds) > first or max(bounds) < last or room < 0,
        "parts": [part for part in parts if part[0]],
    }


def _in_context(span: Span, reach: int) -> tuple[str, str, str]:
    doc, first, last = span.doc, max(0, span.start - reach), span.end + reach
    before = doc[first : span.start].text_with_ws
    after = span[-1].whitespace_ + doc[span.end : last].text
    before = "…" + before.lstrip(_PAUSES) if first else before
    after = after.rstrip(_PAUSES) + "…" if last < len(doc) else after
    room = reach * _CHARACTERS_PER_TOKEN
    return _clip(before[::-1], room)[::-1], _clip(span.text, _NAME_CHARACTERS), _clip(after, room)


def _clip(text: str, limit: int) -> str:
    """Cut between words, if there are several."""
    if len(text) <= limit:
        return text
    return (text[:limit].rpartition(" ")[0] or text[:limit]) + "…"


def _spread(values: Ints, count: int) -> Ints:
    return values[np.linspace(0, len(values), min(count, len(values)), endpoint=False, dtype=int)]
