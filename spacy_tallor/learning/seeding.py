"""Bring the seeds, the feedback and the names in labelled sentences together for one corpus."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from spacy.language import Language

from ..corpus.feedback import Feedback, read_feedback
from ..progress import Reporter
from ..rules import Or, Predicate, Rule
from ..rules.conditions import TOKEN_STRING
from ..rules.plurals import with_singulars
from ..rules.proposal import RULE_KINDS, possible_kinds
from ..rules.requirements import check_annotations
from ..spans import pairs
from ..vetoes import Vetoes, span_key
from ..words import Words
from .parsing import entity_pipes
from .rule_learning import RuleIndex
from .seed_checks import check_occurrence


@dataclass(frozen=True)
class Seeding:
    """What the user has said, in terms of one corpus.

    given (list[Rule]): The seeds and the accepted items, which are always believed.
    derived (list[Rule]): Names from the labelled sentences, which a teacher may overrule.
    """

    index: RuleIndex
    given: list[Rule]
    derived: list[Rule]
    rejected: list[Rule]

    @property
    def rules(self) -> list[Rule]:
        return self.given + self.derived

    def vetoes(self) -> Vetoes:
        """The rejected terms, in every form in which the corpus has them."""
        keys = defaultdict(set)
        for rule in self.rejected:
            if terms := _terms(rule):
                [spans] = self.index.match([rule.condition])
                keys[rule.label] |= {span_key(self.index.words, *span) for span in pairs(spans)}
                keys[rule.label] |= {term.key for term in terms}
        return {label: sorted(terms) for label, terms in keys.items()}


def apply_feedback(seeds: Sequence[Rule], feedback: Feedback) -> Feedback:
    """The seeds, as the first round of feedback, with the later rounds on top."""
    # The report shows a seed in the plural as that term or its singular.
    parts = [Rule(term, rule.label) for rule in feedback.rejected for term in _terms(rule)]
    return read_feedback(Feedback(tuple(seeds), ()), Feedback((), tuple(parts)), feedback)


def sow(
    decided: Feedback,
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

    given = list(dict.fromkeys(matchable(decided.accepted)))
    rejected = [rule for rule in decided.rejected if rule.label in index.labels]
    settled = {rule.condition for rule in decided.accepted}
    derived = [rule for rule in derived if rule.condition not in settled and rule not in rejected]
    check_occurrence(given, index, taught, reporter)
    _warn_of_kinds(index.words, reporter)
    return Seeding(index, given, derived, matchable(rejected))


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
