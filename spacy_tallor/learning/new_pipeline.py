"""The pipeline that a bootstrap trains: the base's tokenizer and a `span_tagger`."""

from collections.abc import Sequence

import spacy
import torch
from spacy.language import Language
from spacy.training import Example

from ..errors import InputError
from ..pipeline.span_tagger import SpanTagger
from .fine_tuning import HEAD_PACE
from .settings import Settings


def new_pipeline(
    base: Language, labels: Sequence[str], settings: Settings
) -> tuple[Language, SpanTagger]:
    tokenizer = base.config["nlp"]["tokenizer"]
    meta = {"name": "tallor", "description": f"Tags {', '.join(labels)}. Made by spacy_tallor."}
    nlp = spacy.blank(str(base.lang), config={"nlp": {"tokenizer": tokenizer}}, meta=meta)
    if type(nlp.tokenizer) is not type(base.tokenizer):
        raise InputError(
            "The base pipeline's tokenizer cannot be saved with the tagger. Register it, and name "
            "it under [nlp.tokenizer] in the base's config."
        )
    if hasattr(base.tokenizer, "to_bytes") and hasattr(nlp.tokenizer, "from_bytes"):
        nlp.tokenizer.from_bytes(base.tokenizer.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    model = {
        "@architectures": "spacy_tallor.SpanTagger.v1",
        **settings.tagger.model_dump(include={"head", "width", "max_width"}),
        "tok2vec": {
            "@architectures": "spacy_tallor.WordEncoder.v1",
            **settings.encoder.model_dump(),
            "grad_factor": float(settings.fine_tuning.when != "never"),
            "learn_rate_factor": 1 / HEAD_PACE,
        },
    }
    config = {"model": model, "abbreviations": settings.tagger.abbreviations}
    tagger = nlp.add_pipe("span_tagger", config=config)
    assert isinstance(tagger, SpanTagger)
    torch.manual_seed(settings.loop.seed)
    tagger.initialize(lambda: [Example.from_dict(nlp.make_doc("a"), {})], labels=list(labels))
    return nlp, tagger
