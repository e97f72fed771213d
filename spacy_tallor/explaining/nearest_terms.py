"""Find the seeds and learned terms that a tagger's encoder puts nearest to some names."""

from collections.abc import Sequence

import numpy as np
from spacy.language import Language

from ..pipeline.entity_tagger import EntityTagger
from ..rules import Rule
from ..rules.conditions import terms_of
from ..runtime.loading import entity_pipes
from ..text.vectors import unit
from .explanation import NearTerm

_SHOWN = 3


def nearest_terms(
    nlp: Language, names: Sequence[str], rules: Sequence[Rule]
) -> dict[str, list[NearTerm]]:
    """Terms have no context, so each name is encoded without its own."""
    tagger = next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, EntityTagger)), None)
    terms = [(term.value, rule) for rule in rules for term in terms_of(rule.condition)]
    if tagger is None or not names or not terms:
        return {}
    vectors = _encode(nlp, tagger, [*names, *(term for term, _ in terms)])
    # All of an encoder's vectors share a large part, which would make any two look alike.
    vectors = unit(vectors - vectors[len(names) :].mean(axis=0))
    similarities = vectors[: len(names)] @ vectors[len(names) :].T
    return {name: _best(row, terms) for name, row in zip(names, similarities, strict=True)}


def _encode(nlp: Language, tagger: EntityTagger, texts: list[str]) -> np.ndarray:
    # The tagger may listen to an earlier component.
    later = nlp.pipe_names[nlp.pipe_names.index(tagger.name) :]
    skipped = [*later, *entity_pipes(nlp)]
    docs = list(nlp.pipe((" ".join(text.split()) or "_" for text in texts), disable=skipped))
    by_doc = tagger.model.get_ref("tok2vec").predict(docs)
    return np.stack([tagger.model.ops.to_numpy(tokens.mean(axis=0)) for tokens in by_doc])


def _best(similarities: np.ndarray, terms: list[tuple[str, Rule]]) -> list[NearTerm]:
    """A rule counts once, so that a plural and its singular do not fill the list."""
    best: dict[str, NearTerm] = {}
    for position in np.argsort(-similarities, kind="stable"):
        (term, rule), similarity = terms[position], round(float(similarities[position]), 4)
        best.setdefault(rule.id, NearTerm(term, rule.label, not rule.iteration, similarity))
        if len(best) == _SHOWN:
            break
    return list(best.values())
