"""Bring the seeds, the feedback and the names in labelled sentences together for one corpus."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from spacy.language import Language
from spacy.tokens import Doc

from ...corpus.feedback import Decision, Feedback, add_up
from ...lexicon.corrections import Answer
from ...progress import Reporter
from ...rules import And, Not, Rule
from ...rules.conditions import conjuncts, is_naming, terms_of
from ...rules.inflections import spell_out
from ...rules.listing import ListedMentions, Listing
from ...rules.plurals import with_singulars
from ...rules.proposal import RULE_KINDS, possible_kinds
from ...rules.requirements import check_annotations
from ...rules.shapes import shared_shapes
from ...runtime.loading import entity_pipes
from ...text.spans import LabelledSpans
from ...text.words import Words
from ..rule_learning import RuleIndex
from .checks import check_conflicts, check_occurrence
from .letter_case import LetterCase

Analyser = Callable[[list[str]], Iterable[Doc]]


@dataclass(frozen=True)
class Told:
    """What the user has said, with letter case settled for one corpus.

    decided (Feedback): The seeds, with the feedback on top.
    """

    seeds: list[Rule]
    feedback: Feedback
    decided: Feedback
    case: LetterCase


@dataclass(frozen=True)
class Seeding:
    """What the user has said, in terms of one corpus.

    given (list[Rule]): The seeds and the accepted items, which are always believed.
    derived (list[Rule]): Names from the labelled sentences, which a teacher may overrule, and the
        Shapes that the given terms share.
    anchors (list[Rule]): Those of both that define the labels for the lexicon.
    as_typed (dict[Rule, Rule]): Each given rule as it was before a singular was added to it.
    listing (Listing): The given and the rejected rules that name a term or a form, and the Shapes.
    """

    index: RuleIndex
    given: list[Rule]
    derived: list[Rule]
    anchors: list[Rule]
    rejected: list[Rule]
    as_typed: dict[Rule, Rule]
    listing: Listing

    @property
    def rules(self) -> list[Rule]:
        return self.given + self.derived

    @cached_property
    def listed(self) -> ListedMentions:
        return self.listing.find(self.index.words, self.index.labels, lemmas=True)

    def mentions(self) -> LabelledSpans:
        """Where the anchors and the accepted terms stand."""
        terms = [rule for rule in self.given if terms_of(rule.condition) and not rule.iteration]
        return self.index.vote(list(dict.fromkeys([*self.anchors, *terms])))

    def answers(self) -> list[Answer]:
        """The terms that were accepted or rejected, apart from the anchors."""
        anchors, index = set(self.anchors), self.index
        return [
            Answer(index.match([rule.condition])[0], index.labels.index(rule.label), accepted)
            for rules, accepted in ((self.rejected, False), (self.given, True))
            for rule in rules
            if terms_of(rule.condition) and rule not in anchors
        ]

    def listing_for_tagger(self, reporter: Reporter) -> Listing:
        """A tagger has only tokens, so it gets each term in every form that the corpus has."""
        parts = self.listing.accepted, self.listing.rejected, self.listing.excluded
        for rule in (rule for part in parts[:2] for rule in part if _needs_grammar(rule)):
            reporter.warn(
                f"The tagger learns from {rule}, but cannot enforce it, as it has no tags or parse."
            )
        plain = ([rule for rule in part if not _needs_grammar(rule)] for part in parts)
        return Listing(*(spell_out(rules, self.index.words) for rules in plain))


def analyser(base: Language) -> Analyser:
    return lambda terms: base.pipe(terms, disable=entity_pipes(base))


def listed_terms(rules: Iterable[Rule]) -> Iterator[str]:
    return (t.value for rule in rules for part in conjuncts(rule.condition) for t in terms_of(part))


def settle_case(
    seeds: Sequence[Rule], decisions: Sequence[Decision], words: Words, base: Language
) -> Told:
    """A decision on "who" is none on "WHO" if case counts, so settle that before they add up."""
    accepted = [*seeds, *(rule for rule, accepts in decisions if accepts)]
    others = [rule for rule, accepts in decisions if not accepts]
    case = LetterCase(accepted, others, words, analyser(base))
    seeds = list(map(case.respell, seeds))
    check_conflicts(seeds)
    feedback = add_up((case.respell(rule), accepts) for rule, accepts in decisions)
    decided = add_up([*((seed, True) for seed in seeds), *feedback.decisions()])
    return Told(seeds, feedback, decided, case)


def sow(
    told: Told,
    derived: Sequence[Rule],
    index: RuleIndex,
    taught: set[str],
    base: Language,
    reporter: Reporter,
    *,
    shapes: bool = True,
) -> Seeding:
    """
    taught (set[str]): The labels of the labelled sentences, which need no seed.
    shapes (bool): Add the Shapes that each label's terms share.
    """
    decided = told.decided
    forms = dict(zip(decided.accepted, _matchable(decided.accepted, index, base), strict=True))
    as_typed = {form: rule for rule, form in forms.items()}
    given = list(as_typed)
    rejected = [rule for rule in decided.rejected if rule.label in index.labels]
    settled = {rule.condition for rule in decided.accepted}
    derived = [rule for rule in derived if rule.condition not in settled and rule not in rejected]
    induced = _induce(decided.accepted, derived, rejected, index) if shapes else []
    check_occurrence(given, index, taught, reporter, induced)
    _warn_of_kinds(index.words, reporter)
    # A learned rule's stray matches would blur what the typed seeds have in common.
    anchors = [forms[seed] for seed in told.seeds if seed in forms and not seed.iteration] + derived
    unanchored = set(index.labels) - {index.labels[i] for i in index.vote(anchors).labels}
    for label in sorted(unanchored):
        own = [rule for rule in (*given, *induced) if rule.label == label]
        anchors += [r for r in own if terms_of(r.condition) and len(index.vote([r]))] or own
    rejected = told.case.narrow(rejected, _matchable(rejected, index, base), given)
    index.match([rule.condition for rule in rejected])  # In one pass, and not one for each.
    accepted = list(filter(_names_term, given))
    # To reject a form is to drop the rule. Some of what it matches may still be names.
    barred = [r for r in rejected if _names_term(r) and not _is_form(r)]
    excluded = [r for rule in accepted for r in (*_exceptions(rule), *told.case.ordinary(rule))]
    listing = Listing(accepted + induced, barred, excluded)
    return Seeding(index, given, [*derived, *induced], anchors, rejected, as_typed, listing)


def _induce(
    given: Sequence[Rule], derived: Sequence[Rule], rejected: Sequence[Rule], index: RuleIndex
) -> list[Rule]:
    """The Shapes of the typed terms, but for those on which the user has already decided."""
    terms: dict[str, list[str]] = defaultdict(list)
    typed: dict[str, list[str]] = defaultdict(list)
    for rule in (*given, *derived):
        terms[rule.label] += (term.value for term in terms_of(rule.condition))
    for rule in (rule for rule in given if not rule.iteration):
        typed[rule.label] += (term.value for term in terms_of(rule.condition))
    found = {
        shape: label
        for label, own in typed.items()
        for shape in shared_shapes(
            own, [t for other in terms if other != label for t in terms[other]]
        )
    }
    decided = [rule for rule in (*given, *rejected) if _is_form(rule)]
    # More seeds may respell a Shape, so one that has the same matches counts as decided too.
    rows = index.match([*found, *(rule.condition for rule in decided)])
    known = {spans.tobytes() for spans in rows[len(found) :] if len(spans)}
    conditions = {rule.condition for rule in decided}
    return [
        Rule(shape, label, iteration=1, support=len(spans))
        for (shape, label), spans in zip(found.items(), rows, strict=False)
        if shape not in conditions and spans.tobytes() not in known
    ]


def _matchable(rules: Sequence[Rule], index: RuleIndex, base: Language) -> list[Rule]:
    """Add singulars. "Windows" may only look like a plural, so its singular must occur."""
    check_annotations(rules, index.words)
    forms = with_singulars(rules, analyser(base))
    index.match([rule.condition for rule in (*rules, *forms)])

    def is_sure(rule: Rule, form: Rule) -> bool:
        narrow, wide = index.match([rule.condition, form.condition])
        return (rule.term or "").islower() or len(wide) > len(narrow)

    return [form if is_sure(rule, form) else rule for rule, form in zip(rules, forms, strict=True)]


def _names_term(rule: Rule) -> bool:
    """Whether a rule is about some terms or forms, in any context or in a given one."""
    return any(map(is_naming, conjuncts(rule.condition)))


def _is_form(rule: Rule) -> bool:
    return is_naming(rule.condition) and not terms_of(rule.condition)


def _needs_grammar(rule: Rule) -> bool:
    return bool(rule.requires - {"LEMMA"})


def _exceptions(rule: Rule) -> list[Rule]:
    """The mentions of a rule's term that its `not` rules out."""
    parts = conjuncts(rule.condition)
    negated = [part.operand for part in parts if isinstance(part, Not)]
    return [Rule(And((term, n)), rule.label) for n in negated for term in filter(is_naming, parts)]


def _warn_of_kinds(words: Words, reporter: Reporter) -> None:
    if len(kinds := possible_kinds(words)) < len(RULE_KINDS):
        reporter.warn(
            "The text has no parse, so the only kinds of rule that can be learned are: "
            f"{'; '.join(map(' and '.join, kinds))}. For all kinds, install a spaCy pipeline for "
            "the language with `python -m spacy download`, or name one as the base."
        )
