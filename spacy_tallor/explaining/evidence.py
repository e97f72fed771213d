"""Gather the evidence on each entity that a pipeline finds in a text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol, runtime_checkable

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus import Seeds, read_seeds
from ..corpus.record import as_records, mentions_of
from ..pipeline.rule_labeler import RuleLabeler
from ..rules import Matcher, Rule
from ..rules.plurals import with_singulars
from ..runtime.chunk_tagger import annotate, scores_of, span_attrs
from ..runtime.loading import Pipeline, choose_base, entity_pipes, load_pipeline
from ..storage.run_folder import PIPELINE, RULES
from ..text.spans import pairs
from ..text.words import Words
from .explanation import ExplainedEntity, Explanation, WordedRule
from .nearest_terms import nearest_terms

_Matched = dict[tuple[int, int], list[WordedRule]]


@runtime_checkable
class Learned(Protocol):
    """A pipeline with its rules, such as `bootstrap` returns."""

    @property
    def nlp(self) -> Language: ...

    @property
    def rules(self) -> Sequence[Rule]: ...


def explain(
    pipeline: Pipeline | Learned,
    text: str | Doc,
    *,
    rules: Seeds | None = None,
    base: Pipeline | None = None,
) -> Explanation:
    """Give each entity's score and the rules that match it, or else the terms most like it.

    pipeline: A pipeline, its name, its folder, or a bootstrap's output folder or result.
    rules (Seeds | None): A rules file, or seeds in any form. The default is the bootstrap's
        rules and those of any `rule_labeler` in the pipeline.
    base (str | Path | Language | None): The pipeline that parses for the rules. The default is
        `pipeline` if it parses, or else spaCy's small one for the language if it is installed.

    EXAMPLE:
        print(explain("training/bootstrap", "A kestrel hovered over the bracken."))
    """
    [record] = as_records([text])
    nlp = load_pipeline(pipeline.nlp if isinstance(pipeline, Learned) else pipeline)
    [doc] = annotate(nlp, [record])
    learned = _learned_rules(pipeline, nlp) if rules is None else read_seeds(rules)
    own = _labeler_rules(nlp) if rules is None else []
    parsed = doc
    # A labeler's rules are checked on the Doc that it saw.
    if base is not None or (learned and not doc.has_annotation("DEP")):
        parser = choose_base(base, nlp.lang)
        parsed = _run(parser, [replace(record, doc=record.tokenize(nlp)).tokenize(parser)])[0]
    else:
        parser = nlp
    learned = with_singulars(learned, lambda terms: _run(parser, terms))
    known = list({rule.id: rule for rule in [*own, *learned]}.values())
    words = Words([parsed])
    lacking = {need for need in set().union(*(r.requires for r in known)) if not words.has(need)}
    checked = [rule for rule in known if not rule.requires & lacking]
    unchecked = [WordedRule.of(rule) for rule in known if rule.requires & lacking]
    entities = _entities(doc, _match(checked, words, max(map(len, doc.ents), default=1)))
    nearest = nearest_terms(nlp, sorted({e.text for e in entities if not e.rules}), known)
    entities = [e if e.rules else replace(e, nearest=nearest.get(e.text, [])) for e in entities]
    return Explanation(doc.text, entities, len(checked), unchecked)


def _learned_rules(pipeline: Pipeline | Learned, nlp: Language) -> list[Rule]:
    if isinstance(pipeline, Learned):
        return list(pipeline.rules)
    if nlp.path is None or (folder := nlp.path.resolve()).name != PIPELINE:
        return []
    path = folder.with_name(RULES)
    return read_seeds(path) if path.is_file() and path.read_bytes().strip() else []


def _labeler_rules(nlp: Language) -> list[Rule]:
    labelers = (pipe for _, pipe in nlp.pipeline if isinstance(pipe, RuleLabeler))
    return [rule for labeler in labelers for rule in labeler.rules]


def _run(parser: Language, texts: Sequence[str | Doc]) -> list[Doc]:
    return list(parser.pipe(texts, disable=entity_pipes(parser)))


def _match(rules: list[Rule], words: Words, max_width: int) -> _Matched:
    """The rules that match each span, by its character offsets."""
    matched: _Matched = defaultdict(list)
    for position, spans in Matcher([rule.condition for rule in rules], max_width)(words).items():
        worded = WordedRule.of(rules[position])
        for span in (words.span(start, end) for start, end in pairs(spans)):
            matched[span.start_char, span.end_char].append(worded)
    return matched


def _entities(doc: Doc, matched: _Matched) -> list[ExplainedEntity]:
    scores, triggers = scores_of(doc), span_attrs(doc, "triggers")
    entities = []
    for span, mention in zip(doc.ents, mentions_of(doc.ents), strict=True):
        fired = matched.get((mention.start, mention.end), [])
        entity = ExplainedEntity(
            span.text,
            *mention,
            score=scores.get(mention),
            rules=[rule for rule in fired if rule.label == mention.label],
            opposing=[rule for rule in fired if rule.label != mention.label],
            nearest=[],
            triggers=triggers.get(mention, []),
        )
        entities.append(entity)
    return entities
