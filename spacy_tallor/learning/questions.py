"""Choose what to ask the user: the terms and rules whose answer would change most labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit, logit

from ..lexicon.lexicon import Lexicon
from ..report.findings import Item, Question
from ..rules import Rule
from ..text.spans import LabelledSpans, count_in, covered, pairs, unpack
from ..text.words import Words
from .seeds.seeding import Seeding

_MAX_QUESTIONS = 300
_MAX_CANDIDATES = 1000
_OVERLAP_POWER = 4
# A name that fills one document says less about new text than one that is in many.
_DOCUMENT_WEIGHT = 0.3
# The chance that a learned rule is wrong where the lexicon does not bear it out.
_RULE_DOUBT = 0.2


def choose_questions(
    entities: LabelledSpans, learned: Sequence[Item], seeding: Seeding, lexicon: Lexicon
) -> list[Question]:
    """The best first. Nothing that the user has settled is asked again."""
    ranked = [*_about_terms(entities, seeding, lexicon), *_about_rules(learned, seeding, lexicon)]
    ranked.sort(key=lambda pair: -pair[0])
    settled = seeding.index.vote(seeding.given)
    seen, open_ones = {rule.id for rule in [*seeding.as_typed.values(), *seeding.rejected]}, []
    for stake, item, tagged in ranked:
        if item.rule.id not in seen and (settled.labels_of(item.spans) < 0).any():
            seen.add(item.rule.id)
            open_ones.append((stake, item, tagged))
            if len(open_ones) == _MAX_CANDIDATES:
                break
    if not open_ones:
        return []
    # One weekday's answer tells for the others, so their stakes fall once it has been asked.
    stakes = np.array([stake for stake, _, _ in open_ones])
    vectors = lexicon.profile.space.describe_each([item.spans for _, item, _ in open_ones])
    questions = []
    for _ in range(min(len(open_ones), _MAX_QUESTIONS)):
        best = int(stakes.argmax())
        _, item, tagged = open_ones[best]
        questions.append(Question(item, max(round(stakes[best]), 1), tagged))
        stakes *= 1 - (vectors @ vectors[best]).clip(0, 0.99) ** _OVERLAP_POWER
        stakes[best] = -np.inf
    return questions


def _about_terms(
    entities: LabelledSpans, seeding: Seeding, lexicon: Lexicon
) -> Iterator[tuple[float, Item, bool]]:
    """Tagged names that may be wrong, and phrases that the tagger may have missed."""
    words, labels, judged = seeding.index.words, seeding.index.labels, lexicon.judged
    margins = judged.scores_of(entities.spans)
    missed = judged[count_in(judged.spans, covered(entities.spans, len(words))) == 0]
    missed = seeding.listed.allow(missed)
    for found, tagged in ((entities, True), (missed, False)):
        for rows in group_by_name(words, found):
            spans, score = found.spans[rows], found.scores[rows].mean()
            if tagged:
                doubt = expit(0.3 - 3 * margins[rows].mean() - 0.55 * logit(min(score, 0.999)))
            else:
                doubt = expit(-0.4 + 6 * min(score, 0.1))
            documents = len(set(words.doc[unpack(spans)[0]].tolist()))
            stake = doubt * len(rows) ** (1 - _DOCUMENT_WEIGHT) * documents**_DOCUMENT_WEIGHT
            rule = Rule.for_term(usual_spelling(words, spans), labels[found.labels[rows[0]]])
            yield float(stake), Item(rule, spans), tagged


def _about_rules(
    learned: Sequence[Item], seeding: Seeding, lexicon: Lexicon
) -> Iterator[tuple[float, Item, bool]]:
    names = lexicon.names
    for item in (item for item in learned if not item.rule.term):
        label = seeding.index.labels.index(item.rule.label)
        disputed = np.count_nonzero(names.labels_of(item.spans) != label)
        yield _RULE_DOUBT * disputed, item, True


def group_by_name(words: Words, found: LabelledSpans) -> list[list[int]]:
    """The positions of the spans that share their label and words, in the singular."""
    groups = defaultdict(list)
    for position, (start, end) in enumerate(pairs(found.spans)):
        groups[found.labels[position], *words.singular[start:end]].append(position)
    return list(groups.values())


def usual_spelling(words: Words, spans: np.ndarray) -> str:
    spellings = Counter(words.spell(words.text, *span) for span in pairs(spans))
    return spellings.most_common(1)[0][0]
