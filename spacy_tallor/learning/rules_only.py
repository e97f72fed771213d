"""Rules that stand in for a run's tagger, and need neither a network nor tags."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..rules import Matcher, Predicate, Rule
from ..rules.conditions import EXACT_STRING, TOKEN_STRING, any_of, terms_of
from ..rules.inflections import spell_out
from ..text.spans import LabelledSpans, members, pairs, unpack, widths
from ..text.words import Words, make_key
from .seeds.seeding import Seeding

# If this share of a label's mentions have capitals, its names are nothing without them.
_PROPER_SHARE = 0.8
# A longer word in capitals is more often a headline's than an acronym.
_LONGEST_ACRONYM = 5
_UNTAGGED = -1

# For each spelling of a name, how often it has each label, or none.
_Tallies = dict[str, Counter[int]]


def standalone_rules(
    seeding: Seeding, rules: Sequence[Rule], entities: LabelledSpans, iteration: int
) -> list[Rule]:
    """The run's rules that need only tokens, and then the names that its tagger found.

    entities (LabelledSpans): What the tagger finds in the corpus.
    iteration (int): The one to note in the rules of those names.
    """
    index, given = seeding.index, set(seeding.given)
    plain = [rule for rule in rules if rule.requires <= {"LEMMA"}]
    matches = index.match([rule.condition for rule in plain])
    # The tagger has the last word on a term that it has met, unless the user listed it.
    kept = [
        rule
        for rule, spans in zip(plain, matches, strict=True)
        if rule in given or not terms_of(rule.condition) or not len(spans)
    ]
    spelled = [
        replace(rule, condition=form.condition, lemmas=False)
        for rule, form in zip(kept, spell_out(kept, index.words), strict=True)
    ]
    names = found_names(index.words, entities, index.labels, iteration)
    return list({rule.id: rule for rule in (*spelled, *names)}.values())


def found_names(
    words: Words, entities: LabelledSpans, labels: Sequence[str], iteration: int
) -> list[Rule]:
    """A rule for each name that has one label in most of its mentions, the commonest first."""
    spellings = [words.spell(words.text, *span) for span in pairs(entities.spans)]
    sizes = np.bincount(entities.labels, minlength=len(labels))
    capitalised = np.bincount(entities.labels, [s != s.lower() for s in spellings], len(labels))
    proper = capitalised >= _PROPER_SHARE * sizes
    rules = []
    for tallies in _tally(words, entities, list(map(make_key, spellings))):
        by_label = defaultdict(list)
        for spelling, tally in tallies.items():
            by_label[_majority(tally)].append(spelling)
        for label, own in by_label.items():
            if label != _UNTAGGED:
                total = sum((tallies[spelling] for spelling in own), Counter[int]())
                terms = _terms(own, contested=len(by_label) > 1, proper=proper[label])
                agreement = round(total[label] / total.total(), 3)
                rules.append(
                    Rule(any_of(terms), labels[label], iteration, total.total(), agreement)
                )
    return sorted(rules, key=lambda rule: -(rule.support or 0))


def _tally(words: Words, entities: LabelledSpans, keys: list[str]) -> list[_Tallies]:
    """keys (list[str]): The key of each entity."""
    counts = Counter(keys)
    terms = [Predicate(TOKEN_STRING, key) for key in counts if key]
    spans, positions = Matcher(terms, 1).find(words, lemmas=False)
    labels = entities.labels_of(spans)
    # A name is not at stake inside a longer one that recurs, since that one will win.
    recurring = entities.spans[np.array([counts[key] > 1 for key in keys], dtype=bool)]
    covering_end = np.zeros(len(words), dtype=np.int64)
    covering_end[members(recurring)] = unpack(recurring)[1].repeat(widths(recurring))
    starts, ends = unpack(spans)
    free = (labels != _UNTAGGED) | (covering_end[starts] < ends)
    tallies: list[_Tallies] = [defaultdict(Counter) for _ in terms]
    columns = pairs(spans[free]), positions[free].tolist(), labels[free].tolist()
    for span, position, label in zip(*columns, strict=True):
        tallies[position][words.spell(words.text, *span)][label] += 1
    return tallies


def _majority(tally: Counter[int]) -> int:
    [(label, count)] = tally.most_common(1)
    return label if 2 * count > tally.total() else _UNTAGGED


def _terms(spellings: list[str], *, contested: bool, proper: bool) -> Iterator[Predicate]:
    """contested (bool): Whether some other spelling of the name has another label, or none."""
    first = spellings[0]
    acronym = all(map(str.isupper, spellings)) and len(first) <= _LONGEST_ACRONYM
    # A phrase or a headline's word is seldom mistaken for anything else.
    word = " " not in first and all(s != s.lower() for s in spellings) and not first.isupper()
    if contested or acronym or (proper and word):
        forms = spellings if contested else [*spellings, first.upper()]
        return (Predicate(EXACT_STRING, form) for form in forms)
    return iter([Predicate(TOKEN_STRING, first)])
