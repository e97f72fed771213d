"""Worse seeds and less text. Gold mentions of train stand in for the user who picks the seeds."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, zip_longest

from spacy_tallor import Rule

from .runs import Bench, print_row

_MIN_MENTIONS = 5


def measure_robustness(bench: Bench) -> None:
    print_row("Input", "P", "R", "F1")
    for name, seeds in _seed_sets(bench):
        print_row(name, bench.run(seeds=seeds).counts)
    fifth = bench.train[::5]
    print_row("A fifth of the corpus", bench.run(texts=fifth).counts)


def _seed_sets(bench: Bench) -> Iterator[tuple[str, list[Rule]]]:
    given = bench.corpus.seeds()
    labels = sorted({seed.label for seed in given})
    names = Counter(
        Rule.for_term(record.text[m.start : m.end].lower(), m.label)
        for record in bench.train
        for m in record.mentions or ()
    )
    meanings = Counter(rule.condition for rule in {*names, *given})
    frequent = [
        rule
        for rule, count in names.most_common()
        if count >= _MIN_MENTIONS and meanings[rule.condition] == 1 and rule not in given
    ]

    def balanced(rules: list[Rule], count: int) -> list[Rule]:
        groups = ([rule for rule in rules if rule.label == label] for label in labels)
        return list(filter(None, chain.from_iterable(zip_longest(*groups))))[:count]

    for count in (5, 10, 40):
        yield f"{count} seeds", balanced(given + frequent, count)
    for number in range(3):
        shuffled = random.Random(number).sample(frequent, len(frequent))
        yield f"20 other seeds, draw {number + 1}", balanced(shuffled, 20)
    yield "One seed with the wrong label", [replace(given[0], label=labels[-1]), *given[1:]]
    words = Counter(word for record in bench.train for word in record.text.split() if len(word) > 6)
    named = {word for rule in names for word in rule.condition.value.split()}
    ordinary = next(word for word, _ in words.most_common() if word not in named)
    yield f"One seed that is no name ({ordinary})", [*given, Rule.for_term(ordinary, labels[0])]
