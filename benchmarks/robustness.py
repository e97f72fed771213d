"""Worse seeds. Gold mentions of train stand in for the user who picks them."""

import random
from collections import Counter
from collections.abc import Iterator

from spacy_tallor import Rule

from .runs import Bench, print_row


def measure_robustness(bench: Bench) -> None:
    print_row("Seeds", "P", "R", "F1")
    for name, seeds in _seed_sets(bench):
        print_row(name, bench.run(seeds=seeds).counts)


def _seed_sets(bench: Bench) -> Iterator[tuple[str, list[Rule]]]:
    given = bench.corpus.seeds()
    labels = sorted({seed.label for seed in given})

    def first(rules: list[Rule], count: int) -> list[Rule]:
        return [r for label in labels for r in [r for r in rules if r.label == label][:count]]

    yield "Five of each label", first(given, 5)
    mentions = [
        Rule.for_term(record.text[m.start : m.end], m.label)
        for record in bench.labelled
        for m in record.mentions or ()
    ]
    random.Random(0).shuffle(mentions)
    # A term that has two labels keeps one.
    drawn = {rule.condition: rule for rule in mentions}
    yield "Ten of each, from random mentions", first(list(drawn.values()), 10)
    words = Counter(t.lower_ for r in bench.train for t in r.tokenize(bench.base) if t.is_alpha)
    named = " ".join(rule.term for rule in drawn.values()).lower()
    taken = bench.base.Defaults.stop_words
    ordinary = next(w for w, _ in words.most_common() if w not in taken and w not in named)
    yield f"One more that is no name ({ordinary})", [*given, Rule.for_term(ordinary, labels[0])]
