"""Seeds from labelled sentences."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ...rules import Rule
from ...text.spans import pairs
from ...training.gold import Gold
from ..rule_learning import RuleIndex

# More would add little to the lexicon.
_MAX_SEEDS = 40


def seeds_from(gold: Gold, names: Sequence[str]) -> list[Rule]:
    """Each label's commonest names, of those that have that label in most of their uses."""
    words, entities = gold.words, gold.entities
    mentions = zip(pairs(entities.spans), entities.labels.tolist(), strict=True)
    counts = Counter(Rule.for_term(words.spell(words.text, *m), names[i]) for m, i in mentions)
    rules = [rule for rule, _ in counts.most_common()]
    matches = RuleIndex(words, names, 1).match([rule.condition for rule in rules])
    by_label = defaultdict(list)
    for rule, spans in zip(rules, matches, strict=True):
        if 2 * np.count_nonzero(entities.labels_of(spans) == names.index(rule.label)) > len(spans):
            by_label[rule.label].append(rule)
    return [rule for label in names for rule in by_label[label][:_MAX_SEEDS]]
