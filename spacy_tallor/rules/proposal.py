"""Propose the rules that would match a span, as in appendix A.1 of TaLLoR."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

from ..text.spans import LabelledSpans, pairs
from ..text.words import Words
from .conditions import (
    DEPENDENCY_REL,
    POS_TAG,
    POST_NGRAM,
    PRE_NGRAM,
    REQUIRED_ANNOTATION,
    TOKEN_STRING,
    And,
    Condition,
    Predicate,
)
from .matching.context_index import governor_chains
from .shapes import possible_shapes

MAX_NGRAM = 3
RULE_KINDS = (
    (TOKEN_STRING,),
    (PRE_NGRAM, POST_NGRAM),
    (PRE_NGRAM, POS_TAG),
    (POS_TAG, POST_NGRAM),
    (DEPENDENCY_REL, POS_TAG),
)


def possible_kinds(words: Words) -> list[tuple[str, ...]]:
    """The kinds of rule for which the text has the annotations."""
    lacking = {kind for kind, needed in REQUIRED_ANNOTATION.items() if not words.has(needed)}
    return [kinds for kinds in RULE_KINDS if lacking.isdisjoint(kinds)]


def describe(words: Words, start: int, end: int) -> dict[str, list[str]]:
    """For each kind of predicate, the values that hold of a span, shortest first."""
    first, last = words.bounds[words.doc[start] : words.doc[start] + 2]
    befores = range(start - 1, max(start - MAX_NGRAM, first) - 1, -1)
    afters = range(end + 1, min(end + MAX_NGRAM, last) + 1)
    return {
        TOKEN_STRING: [words.spell(words.singular, start, end)],
        PRE_NGRAM: [words.spell(words.lemma, before, start) for before in befores],
        POST_NGRAM: [words.spell(words.lemma, end, after) for after in afters],
        POS_TAG: [" ".join(words.pos[start:end]).upper()] if all(words.pos[start:end]) else [],
        DEPENDENCY_REL: list(governor_chains(words.head, words.lemma, end - 1)),
    }


def propose(words: Words, entities: LabelledSpans, min_support: int) -> Iterator[Condition]:
    """The conditions that hold of enough entities of one label, the simpler of a span's first."""
    rule_kinds = possible_kinds(words)
    tallies: Counter[tuple[tuple[str, ...], tuple[str, ...], int]] = Counter()
    for (start, end), label in zip(pairs(entities.spans), entities.labels.tolist(), strict=True):
        values = describe(words, start, end)
        for kinds in rule_kinds:
            tallies.update((kinds, v, label) for v in product(*(values[kind] for kind in kinds)))
    for (kinds, chosen, _), support in tallies.items():
        if support >= min_support:
            operands = tuple(map(Predicate, kinds, chosen))
            yield And(operands) if len(operands) > 1 else operands[0]


def propose_shapes(words: Words, entities: LabelledSpans) -> list[Condition]:
    """The Shapes that several names of one label share. The paper has no such kind."""
    names = defaultdict(list)
    for span, label in zip(pairs(entities.spans), entities.labels.tolist(), strict=True):
        names[label].append(words.spell(words.text, *span))
    return list(dict.fromkeys(shape for own in names.values() for shape in possible_shapes(own)))
