"""The Thinc model of `dep_trigger_ner`: token vectors from any layer, then the two networks."""

from collections.abc import Callable, Sequence
from functools import partial

import spacy
import torch
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ...errors import InputError
from ...text.words import Words
from ..headed import apply_head, build_headed
from .networks import Output, TriggerNetworks
from .sentences import SentenceBatch, Task


@spacy.registry.architectures("spacy_tallor.DepTrigger.v1")
def build_trigger_model(
    tok2vec: Model[list[Doc], list[Floats2d]],
    width: int = 128,
    merged: bool = False,
    margin: float = 1.0,
    retrieved: int = 3,
    learn_rate_factor: float = 1.0,
) -> Model:
    """Map words, batches of their sentences and a task to the networks' output for each batch.

    tok2vec (Model): Gives each token a vector, which both networks read.
    width (int): The size of a word's state in each network. It must be even.
    merged (bool): Give the networks one BiLSTM encoder, and not one each.
    margin (float): The squared distance, of at most 4, to keep a pattern from other sentences.
    retrieved (int): How many prototypes are averaged for a sentence.
    learn_rate_factor (float): The networks' learning rate, as a multiple of the optimizer's.
    """
    if width < 2 or width % 2 or retrieved < 1:
        raise InputError("dep_trigger_ner needs an even `width`, and `retrieved` of 1 or more.")
    make_head = partial(
        TriggerNetworks, width=width, merged=merged, margin=float(margin), retrieved=retrieved
    )
    return build_headed("dep_trigger_ner", _forward, tok2vec, make_head, learn_rate_factor)


def _forward(
    model: Model, inputs: tuple[Words, Sequence[SentenceBatch], Task], is_train: bool
) -> tuple[list[Output], Callable]:
    words, batches, task = inputs
    outputs, backprop = apply_head(model, words, batches, is_train, task)

    def backprop_losses(weight: float) -> None:
        losses = [output.values for output in outputs]
        backprop(losses, [torch.full_like(loss, weight) for loss in losses])

    return outputs, backprop_losses
