"""Labelled sentences as something to learn from."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ..corpus import Record, count_left_out, labelled_doc
from ..errors import InputError
from ..pipeline.gold import align_gold
from ..progress import Reporter
from ..rules import Rule
from ..spans import pairs
from .head_training import Labels
from .parsing import parse_records
from .rule_learning import RuleIndex
from .settings import Settings

# More would add little to the lexicon, and each must be probed.
_MAX_SEEDS = 40


def label_names(records: Sequence[Record]) -> set[str]:
    return {mention.label for record in records for mention in record.mentions or ()}


def prepare(
    records: Sequence[Record],
    names: Sequence[str],
    base: Language,
    settings: Settings,
    reporter: Reporter,
) -> Labels:
    """Parse the records, and put their gold on their words."""
    words = parse_records(records, base, settings.loop.max_words, reporter)
    references = [labelled_doc(record, base) for record in records]
    entities, unknown = align_gold(words, list(map(Example, words.docs, references)), "", names)
    if not len(entities):
        raise InputError("Every labelled span starts or ends inside a token. Check the offsets.")
    if left_out := sum(map(count_left_out, records, references)):
        reporter.warn(f"{left_out:,} labelled spans cut a token or overlap, and are not learned.")
    return Labels(words, entities, unknown)


def seeds_from(gold: Labels, names: Sequence[str]) -> list[Rule]:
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
