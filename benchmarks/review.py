"""Simulated review: answer the report's questions from gold labels, and bootstrap again."""

import random
from collections import Counter
from collections.abc import Sequence
from statistics import mean

from spacy_tallor import Feedback, Reporter, Rule
from spacy_tallor.corpus import Record
from spacy_tallor.corpus.record import mentions_of
from spacy_tallor.rules import Matcher
from spacy_tallor.runtime.parsing import parse_corpus
from spacy_tallor.text.spans import pairs
from spacy_tallor.text.words import Words

from .runs import Bench, print_row

QUESTIONS = 50
_MAX_WIDTH = 8


class Oracle:
    """Gives a term or rule the label that most of its matches have in gold, if any."""

    def __init__(self, records: Sequence[Record], bench: Bench) -> None:
        self._records = records
        docs = [record.tokenize(bench.base) for record in records]
        self._words = Words(parse_corpus(docs, bench.base, Reporter()))

    def answer(self, questions: Sequence[Rule]) -> Feedback:
        """A question that matches nothing in the gold text is left open."""
        accepted, rejected = [], []
        found = Matcher([rule.condition for rule in questions], _MAX_WIDTH)(self._words)
        for position, spans in found.items():
            rule = questions[position]
            votes = Counter(self._label(*span) for span in pairs(spans))
            # "failure" in "renal failure" says nothing of whether "failure" is a name.
            del votes[None]
            label = max(votes, key=votes.get, default="")
            if label != rule.label:
                rejected.append(rule)
            if label:
                accepted.append(Rule(rule.condition, label))
        return Feedback(tuple(accepted), tuple(rejected))

    def _label(self, start: int, end: int) -> str | None:
        """The gold label, or "" for no entity, or None for a part of a longer one."""
        [match] = mentions_of([self._words.span(start, end)])
        gold = self._records[self._words.doc[start]].mentions
        around = [m for m in gold if m.start <= match.start and match.end <= m.end]
        exact = [m.label for m in around if m[:2] == match[:2]]
        return exact[0] if exact else None if around else ""


def measure_review(bench: Bench, repeats: int) -> None:
    oracle = Oracle(bench.labelled, bench)
    rows = []
    print_row("Before", "Top questions", "Random questions", "Accepted", "Rejected")
    for seed in range(repeats):
        config = {"loop": {"seed": seed}}
        before = bench.run(config)
        every = before.result.questions
        draws = every[:QUESTIONS], random.Random(seed).sample(every, QUESTIONS)
        answers = [oracle.answer(questions) for questions in draws]
        runs = [before, *(bench.run(config, feedback=feedback) for feedback in answers)]
        rows.append([100 * run.counts.f1 for run in runs])
        print_row(*rows[-1], len(answers[0].accepted), len(answers[0].rejected))
    print_row(*map(mean, zip(*rows, strict=True)), "", "")
