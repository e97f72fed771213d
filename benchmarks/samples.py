"""Random samples of a corpus's sentences, with their gold."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from spacy.language import Language
from spacy.pipeline import Sentencizer

from spacy_tallor.corpus import Mention, Record


def split_sentences(records: Sequence[Record], base: Language) -> list[Record]:
    """A file's own sentences, or else the sentencizer's, but never cut inside a mention."""
    return [sentence for record in records for sentence in _split(record, base)]


def sample(sentences: Sequence[Record], percent: float, seed: int) -> list[Record]:
    return random.Random(seed).sample(sentences, round(len(sentences) * percent / 100))


def _split(record: Record, base: Language) -> Iterator[Record]:
    doc = record.tokenize(base)
    mentions, first = record.mentions or (), 0
    for sentence in (doc if record.doc else Sentencizer()(doc)).sents:
        span = doc[first : sentence.end - sentence[-1].is_space]
        start, end = span.start_char, span.end_char
        if any(mention.start < end < mention.end for mention in mentions):
            continue
        inside = [m for m in mentions if start <= m.start and m.end <= end]
        moved = tuple(Mention(m.start - start, m.end - start, m.label) for m in inside)
        tokens = span.as_doc() if record.doc else None
        yield replace(record, text=tokens.text if tokens else span.text, mentions=moved, doc=tokens)
        first = sentence.end
