"""Bring the seeds, the feedback and the names in labelled sentences together for one corpus."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spacy.language import Language

from ..corpus.feedback import Feedback, read_feedback
from ..progress import Reporter
from ..rules import And, Condition, Not, Or, Predicate, Rule
from ..rules.conditions import TOKEN_STRING
from ..rules.plurals import with_singulars
from ..rules.proposal import RULE_KINDS, possible_kinds
from ..rules.requirements import check_annotations
from ..spans import LabelledSpans, pairs
from ..vetoes import Vetoes, span_key
from ..words import Ints, Words
from .corrections import Answer
from .parsing import entity_pipes
from .rule_learning import RuleIndex
from .seed_checks import check_occurrence


@dataclass(frozen=True)
class Seeding:
    """What the user has said, in terms of one corpus.

    given (list[Rule]): The seeds and the accepted items, which are always believed.
    derived (list[Rule]): Names from the labelled sentences, which a teacher may overrule.
    anchors (list[Rule]): Those of both that define the labels for the lexicon.
    as_typed (dict[Rule, Rule]): Each given rule as it was before a singular was added to it.
    """

    index: RuleIndex
    given: list[Rule]
    derived: list[Rule]
    anchors: list[Rule]
    rejected: list[Rule]
    as_typed: dict[Rule, Rule]

    @property
    def rules(self) -> list[Rule]:
        return self.given + self.derived

    def answers(self) -> list[Answer]:
        """The terms that were accepted or rejected, apart from the anchors."""
        anchors = set(self.anchors)
        return [
            Answer(self._match(rule.condition), self.index.labels.index(rule.label), accepted)
            for rules, accepted in ((self.rejected, False), (self.given, True))
            for rule in rules
            if _terms(rule) and rule not in anchors
        ]

    def vetoes(self) -> Vetoes:
        """The rejected terms, in every form in which the corpus has them."""
        keys: dict[str, set[str]] = defaultdict(set)
        for rule in self.rejected:
            if terms := _terms(rule):
                spans = pairs(self._match(rule.condition))
                keys[rule.label] |= {span_key(self.index.words, *span) for span in spans}
                keys[rule.label] |= {term.key for term in terms}
        return {label: sorted(terms) for label, terms in keys.items()}

    @cached_property
    def negatives(self) -> LabelledSpans:
        """The mentions of a term that do not have a label, everywhere or in some context."""
        found = [(self._match(r.condition), r.label) for r in self.rejected if _names_term(r)]
        allowed = self.index.vote(self.given)
        for rule in filter(_names_term, self.given):
            for part in _conjuncts(rule):
                if _terms(Rule(part, rule.label)) and part != rule.condition:
                    found += [(self._excluded(rule, part, allowed), rule.label)]
        index = self.index.labels.index
        parts = [LabelledSpans.certain(s, np.full(len(s), index(label))) for s, label in found]
        return LabelledSpans.joined([LabelledSpans.certain(), *parts])

    def allow(self, found: LabelledSpans) -> LabelledSpans:
        """Drop the negatives."""
        negatives, kept = self.negatives, np.ones(len(found), dtype=bool)
        for label in np.unique(negatives.labels):
            theirs = negatives.spans[negatives.labels == label]
            kept &= (found.labels != label) | ~np.isin(found.spans, theirs)
        return found[kept]

    def _excluded(self, rule: Rule, term: Condition, allowed: LabelledSpans) -> Ints:
        """The mentions of a seed's term that its `not` rules out, and no other seed matches."""
        barred = [
            self._match(And((term, p.operand))) for p in _conjuncts(rule) if isinstance(p, Not)
        ]
        spans = np.concatenate([np.empty(0, np.int64), *barred])
        return spans[allowed.labels_of(spans) != self.index.labels.index(rule.label)]

    def _match(self, condition: Condition) -> Ints:
        return self.index.match([condition])[0]


def apply_feedback(seeds: Sequence[Rule], feedback: Feedback) -> Feedback:
    """The seeds, as the first round of feedback, with the later rounds on top."""
    return read_feedback(Feedback(tuple(seeds), ()), feedback)


def sow(
    seeds: Sequence[Rule],
    feedback: Feedback,
    derived: Sequence[Rule],
    index: RuleIndex,
    taught: set[str],
    base: Language,
    reporter: Reporter,
) -> Seeding:
    """taught (set[str]): The labels of the labelled sentences, which need no seed."""

    def matchable(rules: Sequence[Rule]) -> list[Rule]:
        check_annotations(rules, index.words)
        return with_singulars(rules, lambda terms: base.pipe(terms, disable=entity_pipes(base)))

    decided = apply_feedback(seeds, feedback)
    forms = dict(zip(decided.accepted, matchable(decided.accepted), strict=True))
    as_typed = {form: rule for rule, form in forms.items()}
    given = list(as_typed)
    rejected = [rule for rule in decided.rejected if rule.label in index.labels]
    settled = {rule.condition for rule in decided.accepted}
    derived = [rule for rule in derived if rule.condition not in settled and rule not in rejected]
    check_occurrence(given, index, taught, reporter)
    _warn_of_kinds(index.words, reporter)
    # A learned rule's stray matches would blur what the typed seeds have in common.
    anchors = [forms[seed] for seed in seeds if seed in forms and not seed.iteration] + derived
    unanchored = set(index.labels) - {index.labels[i] for i in index.vote(anchors).labels}
    for label in sorted(unanchored):
        own = [rule for rule in given if rule.label == label]
        anchors += [rule for rule in own if _terms(rule) and len(index.vote([rule]))] or own
    rejected = matchable(rejected)
    index.match([rule.condition for rule in rejected])  # In one pass, and not one for each.
    return Seeding(index, given, derived, anchors, rejected, as_typed)


def _conjuncts(rule: Rule) -> Sequence[Condition]:
    return rule.condition.operands if isinstance(rule.condition, And) else [rule.condition]


def _names_term(rule: Rule) -> bool:
    """Whether a rule is about some terms, in any context or in a given one."""
    return any(_terms(Rule(part, rule.label)) for part in _conjuncts(rule))


def _terms(rule: Rule) -> list[Predicate]:
    """The terms of a rule that is only a term, or a choice of terms."""
    parts = rule.condition.operands if isinstance(rule.condition, Or) else [rule.condition]
    terms = [part for part in parts if isinstance(part, Predicate) and part.kind == TOKEN_STRING]
    return terms if len(terms) == len(parts) else []


def _warn_of_kinds(words: Words, reporter: Reporter) -> None:
    if len(kinds := possible_kinds(words)) < len(RULE_KINDS):
        reporter.warn(
            "The text has no parse, so the only kinds of rule that can be learned are: "
            f"{'; '.join(map(' and '.join, kinds))}. For all kinds, install a spaCy pipeline for "
            "the language with `python -m spacy download`, or name one as the base."
        )
