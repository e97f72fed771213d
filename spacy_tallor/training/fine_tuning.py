"""Train the encoder too, through the component's own `update`."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from thinc.api import Adam

from ..pipeline.doc_writing import to_spans
from ..pipeline.entity_tagger import EntityTagger
from ..progress import Reporter
from ..settings import Settings
from ..text.spans import LabelledSpans, covered, pack, unpack
from ..text.words import Mask, Words
from .descent import one_cycle
from .labels import Labels

# The head, which is small and has no pretraining to lose, learns this much faster.
HEAD_PACE = 10
_BATCH_WORDS = 512
_MAX_GRADIENT = 5.0
_PASSAGE_WORDS = 80


def fine_tune(
    tagger: EntityTagger,
    labels: Labels,
    settings: Settings,
    rng: np.random.Generator,
    reporter: Reporter,
) -> None:
    examples = list(_examples(labels.words, labels.entities, labels.unknown, tagger.labels))
    batches = [
        batch
        for _ in range(settings.fine_tuning.epochs)
        for batch in minibatch_by_words(
            [examples[i] for i in rng.permutation(len(examples))], _BATCH_WORDS
        )
    ]
    optimizer = Adam(grad_clip=_MAX_GRADIENT, use_averages=False)
    for step, batch in enumerate(reporter.track(batches, "Fine-tuning", len(batches))):
        pace = one_cycle((step + 0.5) / len(batches))
        optimizer.learn_rate = settings.fine_tuning.learn_rate * HEAD_PACE * pace
        tagger.update(batch, drop=settings.tagger.dropout, sgd=optimizer)


def _examples(
    words: Words, entities: LabelledSpans, doubtful: Mask, labels: tuple[str, ...]
) -> Iterator[Example]:
    """Label passages, in which doubtful words have no tag."""
    unknown = doubtful & ~covered(entities.spans, len(words))
    for start, end in _passages(words, entities):
        tokens = words.span(start, end)
        texts, spaces = [t.text for t in tokens], [bool(t.whitespace_) for t in tokens]
        passage, reference = Doc(tokens.vocab, texts, spaces), Doc(tokens.vocab, texts, spaces)
        if tokens[0].has_dep():
            inside = range(tokens.start, tokens.end)
            heads = [(t.head.i if t.head.i in inside else t.i) - tokens.start for t in tokens]
            pos, deps = [t.pos_ for t in tokens], [t.dep_ for t in tokens]
            passage = Doc(tokens.vocab, texts, spaces, pos=pos, heads=heads, deps=deps)
        part = entities[slice(*entities.spans.searchsorted(pack([start, end], 0)))]
        spans = [
            Span(reference, span.start - tokens.start, span.end - tokens.start, span.label_)
            for span in to_spans(words, part, labels)
        ]
        missing = words.token[start:end][unknown[start:end]] - tokens.start
        reference.set_ents(spans, missing=[reference[i : i + 1] for i in missing.tolist()])
        yield Example(passage, reference)


def _passages(words: Words, entities: LabelledSpans) -> Iterator[tuple[int, int]]:
    """Cut Docs between entities, and at a sentence if one is near, so that steps stay small."""
    starts, ends = unpack(entities.spans)
    may_cut = ~covered(pack(starts + 1, ends), len(words))
    for start, doc_end in pairwise(words.doc_starts.tolist()):
        for end in range(start + 1, doc_end + 1):
            if end == doc_end or (
                may_cut[end] and end - start >= _PASSAGE_WORDS * (2 - words.opens_sentence[end])
            ):
                yield start, end
                start = end
