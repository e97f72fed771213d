"""Choose the predicates by which a condition is looked up, so that few spans are tried."""

from ..conditions import (
    DEPENDENCY_REL,
    EXACT_STRING,
    FORM_KINDS,
    POS_TAG,
    POST_NGRAM,
    PRE_NGRAM,
    TOKEN_STRING,
    And,
    Condition,
    Or,
    Predicate,
)

# Up to two predicates that hold of one span. No predicate at all stands for every span.
Cue = tuple[Predicate, ...]

# The kinds that make a cue, from those that fewest spans meet.
_CUE_KINDS = [
    (TOKEN_STRING,),
    (PRE_NGRAM, POST_NGRAM),
    (PRE_NGRAM, DEPENDENCY_REL),
    (PRE_NGRAM, POS_TAG),
    (POST_NGRAM, POS_TAG),
    (DEPENDENCY_REL, POS_TAG),
    (PRE_NGRAM,),
    (POST_NGRAM,),
    (DEPENDENCY_REL,),
    # After the contexts, which also lead to the parts of a long match.
    *((kind,) for kind in FORM_KINDS),
    (POS_TAG,),
    (),
]


def find_cues(condition: Condition) -> tuple[list[Cue], bool]:
    """Cues of which every match meets one, and whether all that meets one is a match."""
    if isinstance(condition, Predicate):
        if condition.kind == EXACT_STRING:
            return [(Predicate(TOKEN_STRING, condition.value),)], False
        return [(condition,)], True
    if isinstance(condition, Or):
        parts = [find_cues(operand) for operand in condition.operands]
        return [cue for cues, _ in parts for cue in cues], all(exact for _, exact in parts)
    if not isinstance(condition, And):
        return [()], False
    by_kind = {o.kind: o for o in condition.operands if isinstance(o, Predicate)}
    pairs = [
        [tuple(by_kind[kind] for kind in kinds)]
        for kinds in _CUE_KINDS
        if len(kinds) == 2 and kinds[0] in by_kind and kinds[1] in by_kind
    ]
    if pairs and len(condition.operands) == 2:
        return pairs[0], True
    return min(pairs + [find_cues(o)[0] for o in condition.operands], key=_breadth), False


def _breadth(cues: list[Cue]) -> int:
    return max(_CUE_KINDS.index(tuple(predicate.kind for predicate in cue)) for cue in cues)
