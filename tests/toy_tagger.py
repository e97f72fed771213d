"""A few labelled sentences, and taggers that learn them by heart."""

import re
from collections.abc import Iterable
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam

TAGGERS = ["span_tagger", "dep_trigger_ner"]
MARKED = [
    "The [barn owl|ANIMAL] nests in an old [oak|PLANT].",
    "A [robin|ANIMAL] sat on the [silver birch|PLANT] all day.",
    "We saw a [hedgehog|ANIMAL] under the shed.",
    "The [oak|PLANT] is older than the barn.",
    "Last night the [barn owl|ANIMAL] took a [robin|ANIMAL].",
    "It was too dark to see.",
]
_MARK = re.compile(r"\[(.+?)\|(\w+)\]")
TEXTS = [_MARK.sub(r"\1", marked) for marked in MARKED]
GOLD = [_MARK.findall(marked) for marked in MARKED]


def make_example(
    nlp: Language, marked: str, key: str | None = None, *, parsed: bool = True
) -> Example:
    """Put the marks in `doc.ents`, or in the span group `key`. [Words|_] have missing tags.

    In the reference's parse each token hangs from the one before, so a hop is a step aside.
    """
    text = _MARK.sub(r"\1", marked)
    reference = nlp.make_doc(text)
    if parsed:
        words, spaces = [t.text for t in reference], [bool(t.whitespace_) for t in reference]
        heads = [max(i - 1, 0) for i in range(len(words))]
        reference = Doc(nlp.vocab, words, spaces, heads=heads, deps=["dep"] * len(words))
    spans, missing = [], []
    for match in _MARK.finditer(marked):
        start = len(_MARK.sub(r"\1", marked[: match.start()]))
        span = reference.char_span(start, start + len(match[1]), match[2])
        (missing if match[2] == "_" else spans).append(span)
    if key:
        reference.spans[key] = spans
    else:
        reference.set_ents(spans, missing=missing)
    return Example(nlp.make_doc(text), reference)


def make_examples(nlp: Language, key: str | None = None) -> list[Example]:
    return [make_example(nlp, marked, key) for marked in MARKED]


def untrained(
    encoder: str,
    model: dict[str, Any] | None = None,
    component: str = "span_tagger",
    **settings: Any,
) -> Language:
    nlp = spacy.blank("en")
    model = dict(model or {})
    model["tok2vec"] = {"name": encoder, **model.get("tok2vec", {})}
    if component == "dep_trigger_ner":
        model, settings = {"width": 32, **model}, {"match_steps": 5, **settings}
    nlp.add_pipe(component, config={"model": model, **settings})
    return nlp


def configured(nlp: Language, **settings: Any) -> Language:
    """A copy of a pipeline of one component, with other settings."""
    [(name, component)] = nlp.pipeline
    copy = spacy.blank("en")
    config = {**nlp.get_pipe_config(name), **settings}
    del config["factory"]
    copy.add_pipe(name, config=config).from_bytes(component.to_bytes())
    return copy


def train(nlp: Language, examples: list[Example] | None = None, steps: int = 60) -> Language:
    fix_random_seed(0)
    examples = examples or make_examples(nlp)
    optimizer = nlp.initialize(
        lambda: examples, sgd=Adam(0.01 if "dep_trigger_ner" in nlp.pipe_names else 0.003)
    )
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def named(spans: Iterable[Span]) -> list[tuple[str, str]]:
    return [(span.text, span.label_) for span in spans]


def entities(docs: Iterable[Doc]) -> list[list[tuple[str, str]]]:
    return [named(doc.ents) for doc in docs]


def scores(doc: Doc) -> list[float]:
    return list(doc.spans["tallor"].attrs["scores"])
