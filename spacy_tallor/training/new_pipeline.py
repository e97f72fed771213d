"""The pipeline that a run trains: the base's tokenizer and a tagger."""

from collections.abc import Sequence
from typing import Any, Literal

import spacy
import torch
from spacy.language import Language
from spacy.training import Example

from ..errors import InputError
from ..models.encoder.piece_embed import ARCHITECTURE, take_pieces
from ..pipeline.entity_tagger import SETTINGS, EntityTagger
from ..pipeline.span_tagger import SpanTagger
from ..progress import Reporter
from ..settings import DistillSettings, Settings
from ..text.spans import LabelledSpans, widths
from ..text.tokenizer import tokenizer_config
from ..text.words import Words
from .fine_tuning import HEAD_PACE

Component = Literal["span_tagger", "dep_trigger_ner"]

_MOST_WORDS = 24


def new_pipeline(
    base: Language,
    labels: Sequence[str],
    component: Component,
    settings: Settings,
    *,
    labelled: bool,
) -> tuple[Language, EntityTagger]:
    """labelled (bool): Whether there are labelled sentences, for which another encoder is best."""
    nlp = blank_like(base, labels)
    config = _configure(component, settings)
    config["model"]["tok2vec"] = {
        "@architectures": "spacy_tallor.WordEncoder.v1",
        **(settings.labelled_encoder if labelled else settings.encoder).model_dump(),
        "grad_factor": float(settings.fine_tuning.when != "never"),
        "learn_rate_factor": 1 / HEAD_PACE,
        "int8": settings.tagger.int8,
        "half": True,
    }
    config["abbreviations"] = settings.tagger.abbreviations
    if component == "span_tagger" and not labelled:
        config["threshold"] = settings.tagger.threshold
    tagger = nlp.add_pipe(component, config=config)
    assert isinstance(tagger, EntityTagger)
    torch.manual_seed(settings.loop.seed)
    _initialize(tagger, nlp, labels)
    return nlp, tagger


def new_student(
    source: Language, teacher: EntityTagger, settings: DistillSettings
) -> tuple[Language, SpanTagger]:
    """A pipeline with the teacher's tokenizer, word pieces, labels, listing and settings."""
    nlp, encoder = blank_like(source, teacher.labels), teacher.model.get_ref("tok2vec")
    embed = {"name": encoder.attrs["settings"]().name, "width": settings.width}
    model = {
        "head": "convolution",
        "max_width": teacher.model.attrs.get("max_width", settings.max_width),
        "tok2vec": {"@architectures": ARCHITECTURE, **embed},
    }
    kept = {name: getattr(teacher, name) for name in SETTINGS if name != "scorer"}
    student = nlp.add_pipe("span_tagger", config={"model": model, **kept})
    assert isinstance(student, SpanTagger)
    take_pieces(student.model.get_ref("tok2vec"), encoder)
    _initialize(student, nlp, teacher.labels)
    student.listing = teacher.listing
    return nlp, student


def widen_to_seeds(settings: Settings, seeds: LabelledSpans) -> Settings:
    """Let `span_tagger` find names that are half as long again as the longest seed."""
    wanted = min(widths(seeds.spans).max(initial=0) * 3 // 2, _MOST_WORDS)
    if not settings.likeness.enabled or wanted <= settings.tagger.max_width:
        return settings
    tagger = settings.tagger.model_copy(update={"max_width": int(wanted)})
    return settings.model_copy(update={"tagger": tagger})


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


def blank_like(base: Language, labels: Sequence[str], name: str = "tallor") -> Language:
    tokenizer = tokenizer_config(base)
    meta = {"name": name, "description": f"Tags {', '.join(labels)}. Made by spacy_tallor."}
    nlp = spacy.blank(str(base.lang), config={"nlp": {"tokenizer": tokenizer}}, meta=meta)
    ours, theirs = (getattr(each.tokenizer, "base", each.tokenizer) for each in (nlp, base))
    if type(ours) is not type(theirs):
        raise InputError(
            "The base pipeline's tokenizer cannot be saved with the tagger. Register it, and name "
            "it under [nlp.tokenizer] in the base's config."
        )
    if hasattr(base.tokenizer, "to_bytes") and hasattr(nlp.tokenizer, "from_bytes"):
        nlp.tokenizer.from_bytes(base.tokenizer.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    return nlp


def _initialize(tagger: EntityTagger, nlp: Language, labels: Sequence[str]) -> None:
    examples = [Example.from_dict(nlp.make_doc("a"), {})]
    tagger.initialize(lambda: examples, nlp=nlp, labels=list(labels))


def _configure(component: Component, settings: Settings) -> dict[str, Any]:
    if component == "span_tagger":
        return {"model": settings.tagger.model_dump(include={"head", "width", "max_width"})}
    if component != "dep_trigger_ner":
        raise InputError(f"{component!r} is not a tagger. Use span_tagger or dep_trigger_ner.")
    model = settings.triggers.model_dump(include={"width", "merged", "margin", "retrieved"})
    steps = settings.triggers.match_steps
    return {"model": model, "triggers": settings.triggers.kind, "match_steps": steps}
