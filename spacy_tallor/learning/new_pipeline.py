"""The pipeline that a run trains: the base's tokenizer and a tagger."""

from collections.abc import Sequence
from typing import Any, Literal

import spacy
import torch
from spacy.language import Language
from spacy.training import Example

from ..errors import InputError
from ..pipeline.entity_tagger import EntityTagger
from ..progress import Reporter
from ..words import Words
from .fine_tuning import HEAD_PACE
from .settings import Settings

Component = Literal["span_tagger", "dep_trigger_ner"]


def new_pipeline(
    base: Language,
    labels: Sequence[str],
    component: Component,
    settings: Settings,
    *,
    labelled: bool,
) -> tuple[Language, EntityTagger]:
    """labelled (bool): Whether there are labelled sentences, for which another encoder is best."""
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
    config = _configure(component, settings)
    config["model"]["tok2vec"] = {
        "@architectures": "spacy_tallor.WordEncoder.v1",
        **(settings.labelled_encoder if labelled else settings.encoder).model_dump(),
        "grad_factor": float(settings.fine_tuning.when != "never"),
        "learn_rate_factor": 1 / HEAD_PACE,
    }
    config["abbreviations"] = settings.tagger.abbreviations
    tagger = nlp.add_pipe(component, config=config)
    assert isinstance(tagger, EntityTagger)
    torch.manual_seed(settings.loop.seed)
    tagger.initialize(lambda: [Example.from_dict(nlp.make_doc("a"), {})], labels=list(labels))
    return nlp, tagger


def check_triggers(
    settings: Settings, component: Component, corpora: Sequence[Words], reporter: Reporter
) -> Settings:
    """Turn triggers off unless all the text has a parse."""
    needs_parse = component == "dep_trigger_ner" and settings.triggers.kind != "none"
    if not needs_parse or all(words.has("DEP") for words in corpora):
        return settings
    reporter.warn(
        "Some text has no parse, so the tagger learns without triggers. For triggers, install a "
        "spaCy pipeline for the language with `python -m spacy download`, or name a base."
    )
    return settings.model_copy(
        update={"triggers": settings.triggers.model_copy(update={"kind": "none"})}
    )


def _configure(component: Component, settings: Settings) -> dict[str, Any]:
    if component == "span_tagger":
        return {"model": settings.tagger.model_dump(include={"head", "width", "max_width"})}
    if component != "dep_trigger_ner":
        raise InputError(f"{component!r} is not a tagger. Use span_tagger or dep_trigger_ner.")
    model = settings.triggers.model_dump(include={"width", "merged", "margin", "retrieved"})
    steps = settings.triggers.match_steps
    return {"model": model, "triggers": settings.triggers.kind, "match_steps": steps}
