"""The Thinc model of `span_tagger`: token vectors from any layer, then a head."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import spacy
import torch
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ...text.words import Ints, Words
from ..headed import apply_head, build_headed, device_of, to_array, to_tensor
from .batches import SpanBatcher
from .heads import HEADS

SpanModel = Model[tuple[Words, Ints], Floats2d]

_BATCH_WORDS = 2048


@spacy.registry.architectures("spacy_tallor.SpanTagger.v1")
def build_span_model(
    tok2vec: Model[list[Doc], list[Floats2d]],
    head: Literal["projection", "convolution", "recurrent"] = "projection",
    width: int = 64,
    max_width: int = 8,
    learn_rate_factor: float = 1.0,
) -> Model:
    """Map words and sorted spans to logits, with one column for no entity and then the labels.

    tok2vec (Model): Gives each token a vector: a `WordEncoder`, a listener or any other.
    head (str): "projection", the paper's slower "recurrent", or "convolution" for vectors
        that know nothing of their context, such as those of a `PieceEmbed`.
    width (int): The size of a span's hidden layer.
    max_width (int): The most words in a span.
    learn_rate_factor (float): The head's learning rate, as a multiple of the optimizer's.
    """
    make_head = partial(HEADS[head], width=width, max_width=max_width)
    return build_headed(
        "span_tagger", _forward, tok2vec, make_head, learn_rate_factor, max_width=max_width
    )


def _forward(
    model: SpanModel, words_and_spans: tuple[Words, Ints], is_train: bool
) -> tuple[Floats2d, Callable]:
    words, spans = words_and_spans
    batches = list(SpanBatcher(words, model.attrs["max_width"])(spans, _BATCH_WORDS))
    scores, backprop = apply_head(model, words, batches, is_train)
    logits = torch.zeros(len(spans), model.get_dim("nO"), device=device_of(model))
    for batch, part in zip(batches, scores, strict=True):
        logits[batch.members] = part.detach()

    def backprop_spans(d_logits: Floats2d) -> None:
        gradient = to_tensor(model, d_logits)
        backprop(scores, [gradient[batch.members] for batch in batches])

    return to_array(model, logits), backprop_spans
