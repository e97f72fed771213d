"""The `span_tagger` component."""

from collections.abc import Callable, Iterable

import torch
from spacy.language import Language
from spacy.training import Example
from thinc.api import Config, Model
from thinc.types import Floats2d

from ..models.headed import to_array, to_tensor
from ..models.span.targets import best_labels, is_known, span_loss, span_targets
from ..text.spans import LabelledSpans, enumerate_spans
from ..text.words import Ints, Words
from .doc_writing import ASSIGNS
from .entity_tagger import SETTINGS, EntityTagger
from .gold import align_gold
from .scorer import SCORE_WEIGHTS

DEFAULT_MODEL = """
[model]
@architectures = "spacy_tallor.SpanTagger.v1"

[model.tok2vec]
@architectures = "spacy_tallor.WordEncoder.v1"
name = "sentence-transformers/all-mpnet-base-v2"
layers = [6]
"""


@Language.factory(
    "span_tagger",
    assigns=ASSIGNS,
    default_config={"model": Config().from_str(DEFAULT_MODEL)["model"], **SETTINGS},
    default_score_weights=SCORE_WEIGHTS,
)
def make_span_tagger(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str,
    threshold: float,
    abbreviations: bool,
    annotate_ents: bool,
    overwrite: bool,
    scorer: Callable | None,
) -> "SpanTagger":
    return SpanTagger(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        threshold=threshold,
        abbreviations=abbreviations,
        annotate_ents=annotate_ents,
        overwrite=overwrite,
        scorer=scorer,
    )


class SpanTagger(EntityTagger):
    """Score every short span of a Doc, and keep the best that do not overlap.

    It needs only tokens. It writes `doc.spans[spans_key]`, with a probability for each span in
    the group's `attrs["scores"]`, and adds the spans to `doc.ents`. It trains on
    `doc.spans[spans_key]` or else on `doc.ents`, and learns nothing from missing tags.

    EXAMPLE:
        nlp = spacy.load("en_core_web_sm")
        nlp.add_pipe("span_tagger", source=spacy.load("training/bootstrap/pipeline"))
    """

    format_version = 3

    def guess(self, words: Words, floor: float) -> LabelledSpans:
        candidates, ops = self.candidates(words), self.model.ops
        logits = self.model.predict((words, candidates))
        return best_labels(candidates, ops.to_numpy(ops.softmax(logits, inplace=True)), floor)

    def candidates(self, words: Words) -> Ints:
        return enumerate_spans(words.segment, self.model.attrs["max_width"])

    def _learn(self, words: Words, examples: list[Example]) -> float:
        candidates = self.candidates(words)
        logits, backprop = self.model.begin_update((words, candidates))
        loss, d_logits = self.get_loss(examples, (words, candidates, logits))
        backprop(d_logits)
        return loss

    def get_loss(
        self, examples: Iterable[Example], scores: tuple[Words, Ints, Floats2d]
    ) -> tuple[float, Floats2d]:
        """Cross-entropy for each word, summed over the spans whose class is known."""
        words, candidates, logits = scores
        entities, unlabelled = align_gold(words, list(examples), self.spans_key, self.labels)
        targets = span_targets(candidates, entities, len(self.labels))
        targets *= is_known(candidates, entities, unlabelled)[:, None]
        with torch.enable_grad():
            inputs = to_tensor(self.model, logits).requires_grad_()
            loss = span_loss(inputs, targets, len(words))
            [gradient] = torch.autograd.grad(loss, inputs)
        return loss.item(), to_array(self.model, gradient)
