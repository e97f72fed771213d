"""The scorer that `spacy evaluate` and `spacy train` use."""

from collections.abc import Callable, Iterable
from typing import Any

import spacy
from spacy.training import Example

from ..corpus.metrics import score_mentions
from ..corpus.record import Mention, mentions_of
from .gold import LEFT_OUT, gold_spans, unlabelled_tokens

SCORE_WEIGHTS = {"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None}


@spacy.registry.scorers("spacy_tallor.entity_scorer.v1")
def make_entity_scorer() -> Callable[..., dict[str, Any]]:
    return score_entities


def score_entities(
    examples: Iterable[Example], *, spans_key: str, annotate_ents: bool = True, **_: Any
) -> dict[str, Any]:
    """Score `doc.ents` by offsets and label, leaving out guesses where the gold is missing.

    annotate_ents (bool): False scores the span group, for a component that sets no entities.
    """
    compared = []
    for example in examples:
        missing = unlabelled_tokens(example.reference, spans_key)
        doc = example.predicted
        guesses = doc.ents if annotate_ents else doc.spans.get(spans_key, ())
        left_out = [Mention(*mention) for mention in example.reference.user_data.get(LEFT_OUT, ())]
        for start, end, _label in left_out:
            # Their words have no tags, so that they are not learned, yet their gold is known.
            if span := example.reference.char_span(start, end, alignment_mode="expand"):
                missing[span.start : span.end] = False
        if missing.any():
            sources = example.alignment.x2y
            guesses = [s for s in guesses if not missing[sources[s.start : s.end]].all()]
        gold = gold_spans(example.reference, spans_key)
        compared.append((mentions_of(guesses), (*mentions_of(gold), *left_out)))
    scores = score_mentions(compared)
    per_type = {
        label: {"p": counts.precision, "r": counts.recall, "f": counts.f1}
        for label, counts in scores.by_label.items()
    }
    total = scores.total
    return {
        "ents_p": total.precision,
        "ents_r": total.recall,
        "ents_f": total.f1,
        "ents_per_type": per_type,
    }
