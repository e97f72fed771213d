"""Two habits of names that vectors miss: they stand bare, and they shrink to initials."""

from collections import Counter

import numpy as np

from ..text.spans import LabelledSpans, pairs, unpack, widths
from ..text.words import Floats, Mask
from .likeness import SeedTerms
from .terms import Terms

_DETERMINER_PENALTY = 0.6
_MODIFIER_PENALTY = 0.45
_MIN_LONG_FORMS = 3


def generality(terms: Terms, seeds: SeedTerms) -> Floats:
    """Terms by labels: how much more than the seeds a term takes determiners and modifiers.

    A class's own name, such as "drug" or "sauce", lies in the midst of its members. It differs
    from them in being used as "this drug" or "tomato sauce".
    """
    starts, _ = unpack(terms.spans)
    opens, closes = terms.phrase_edges
    determined = np.isin(terms.words.pos, ["det"])[starts - 1] & closes
    # The priors are a usual name's rates, so that a rare term is not judged by one mention.
    determiners = (terms.total(determined) + 0.2) / (terms.total(opens & closes) + 1)
    modifiers = (terms.total(~opens) + 0.3) / (terms.counts + 1)

    def excess(rates: np.ndarray) -> np.ndarray:
        return (rates[:, None] - rates @ seeds.weights).clip(min=0)

    return _DETERMINER_PENALTY * excess(determiners) + _MODIFIER_PENALTY * excess(modifiers)


def read_initials(names: LabelledSpans, proper: Mask, terms: Terms) -> LabelledSpans:
    """Judge initials such as "U.N." like the commonest proper name that they spell, if any."""
    text, sizes, ids = terms.words.text, widths(names.spans), terms.id_of(names.spans)
    long_forms = np.flatnonzero((sizes > 1) & proper[names.labels] & (names.scores > 0))
    positions = dict(zip(ids[long_forms].tolist(), long_forms.tolist(), strict=True))
    spans = pairs(names.spans)
    meanings: dict[str, int] = {}
    for term, count in Counter(ids[long_forms].tolist()).most_common():
        if count >= _MIN_LONG_FORMS:
            initials = "".join(word[0] for word in text[slice(*spans[positions[term]])])
            meanings.setdefault(initials, positions[term])
    sources = [
        meanings.get(text[start].replace(".", ""), position) if end - start == 1 else position
        for position, (start, end) in enumerate(spans)
    ]
    return names[np.array(sources, dtype=np.int64)].moved_to(names.spans)
