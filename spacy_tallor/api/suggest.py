"""From one or two examples of each label to a list of seeds to prune."""

import csv
from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields
from pathlib import Path

import numpy as np
from spacy.language import Language

from ..corpus import Corpus, Seeds, read_corpus, read_seeds
from ..corpus.formulas import escape_formula
from ..errors import InputError
from ..learning.judging import judge_corpus
from ..learning.questions import group_by_name, usual_spelling
from ..learning.rule_learning import RuleIndex
from ..learning.seeds.seeding import listed_terms, settle_case, sow
from ..lexicon.term_space import TermSpace
from ..progress import Reporter
from ..runtime.encoding import Encoders
from ..runtime.loading import choose_base
from ..runtime.parsing import parse_records
from ..settings import Config, load_settings
from ..storage.files import replacing
from ..text.spans import LabelledSpans, pairs
from ..text.tokenizer import with_name_tokenizer
from ..text.words import Ints, Words

_CONTEXT_WORDS = 8
# A margin counts up to here, so that near copies of the examples do not fill the list.
_ENOUGH_MARGIN = 0.2
_FREQUENCY_WEIGHT = 0.06
_VARIETY_WEIGHT = 0.15


@dataclass(frozen=True)
class Suggestion:
    """A seed, with the number of its mentions and one of them, which stands in [brackets]."""

    label: str
    term: str
    mentions: int
    context: str


def suggest(
    texts: Corpus,
    seeds: Seeds,
    *,
    count: int = 15,
    output: str | Path | None = None,
    lang: str | None = None,
    base: str | Path | Language | None = None,
    config: Config = None,
    reporter: Reporter | None = None,
) -> list[Suggestion]:
    """List each label's examples, and then frequent and varied terms that are like them.

    seeds (Seeds): One or two terms for each label.
    count (int): How many terms to add for each label.
    output (str | Path | None): A new seeds file to write, with tabs, or commas if it ends in .csv.

    The other arguments are those of `bootstrap`, which then finds the text encoded in the cache.
    """
    reporter = reporter or Reporter()
    rules = read_seeds(seeds)
    for rule in (rule for rule in rules if not rule.term):
        raise InputError(f"`suggest` starts from terms, and {rule} is a rule.")
    if count < 1:
        raise InputError(f"The count must be 1 or more, not {count}.")
    if output is not None and Path(output).exists():
        raise InputError(f"{output} exists, and may hold seeds that you chose. Name a new file.")
    records = list(read_corpus(texts, reporter=reporter))
    parser = with_name_tokenizer(choose_base(base, lang), listed_terms(rules))
    settings = load_settings(str(parser.lang), config)
    words = parse_records(records, parser, settings.loop.max_words, reporter)
    index = RuleIndex(words, sorted({rule.label for rule in rules}), settings.tagger.max_width)
    seeding = sow(settle_case(rules, [], words, parser), [], index, set(), parser, reporter)
    lexicon = judge_corpus(seeding, Encoders(settings, reporter), settings)
    matches = index.vote(seeding.given)
    judged = lexicon.judged[matches.labels_of(lexicon.judged.spans) < 0]
    names, found = _names(words, judged), []
    for label, name in enumerate(index.labels):
        for rule in (rule for rule in rules if rule.label == name):
            found.append(_describe(words, name, str(rule.term), index.match([rule.condition])[0]))
        groups = [rows for rows in names if judged.labels[rows[0]] == label]
        for spans in _choose(judged, groups, count, lexicon.profile.space):
            found.append(_describe(words, name, usual_spelling(words, spans), spans))
    if output is not None:
        _write(Path(output), found)
    return found


def _names(words: Words, judged: LabelledSpans) -> list[list[int]]:
    """The positions of each term's spans. One with several labels has those of its commonest."""
    commonest = {}
    for rows in sorted(group_by_name(words, judged), key=len):
        [(start, end)] = pairs(judged.spans[rows[:1]])
        commonest[tuple(words.singular[start:end])] = rows
    return list(commonest.values())


def _choose(
    judged: LabelledSpans, groups: list[list[int]], count: int, space: TermSpace
) -> Iterator[Ints]:
    """Take the best name again and again, and each time mark down those that are like it."""
    if not groups:
        return
    sizes = np.array(list(map(len, groups)))
    vectors = space.describe_each([judged.spans[rows] for rows in groups])
    margins = np.array([judged.scores[rows].mean() for rows in groups])
    merits = margins.clip(max=_ENOUGH_MARGIN) + _FREQUENCY_WEIGHT * np.log(sizes)
    nearest = np.zeros(len(groups))
    for _ in range(min(count, len(groups))):
        best = int(np.argmax(merits - _VARIETY_WEIGHT * nearest))
        yield judged.spans[groups[best]]
        merits[best], nearest = -np.inf, np.maximum(nearest, vectors @ vectors[best])


def _describe(words: Words, label: str, term: str, spans: Ints) -> Suggestion:
    if not len(spans):
        return Suggestion(label, term, 0, "")
    span = words.span(*pairs(spans)[len(spans) // 2])
    before = span.doc[max(span.start - _CONTEXT_WORDS, 0) : span.start]
    after = span.doc[span.end : span.end + _CONTEXT_WORDS]
    context = f"{before.text_with_ws}[{span.text}]{span[-1].whitespace_}{after.text}"
    return Suggestion(label, term, len(spans), " ".join(context.split()))


def _write(path: Path, suggestions: list[Suggestion]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter="," if path.suffix.lower() == ".csv" else "\t")
        writer.writerow(field.name for field in fields(Suggestion))
        writer.writerows([escape_formula(str(cell)) for cell in astuple(s)] for s in suggestions)
