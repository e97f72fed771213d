"""What spaCy offers for this job: its `ner`, trained on labels or on an `entity_ruler`'s."""

import random
from collections.abc import Sequence
from dataclasses import replace

import spacy
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch

from spacy_tallor.corpus import Record, labelled_doc
from spacy_tallor.corpus.metrics import Counts
from spacy_tallor.corpus.record import mentions_of

from .runs import Bench, print_row

_EPOCHS = 3


def measure_baseline(bench: Bench) -> None:
    labeller = spacy.blank(bench.corpus.lang)
    ruler = labeller.add_pipe("entity_ruler", config={"phrase_matcher_attr": "LOWER"})
    ruler.add_patterns(
        [{"label": seed.label, "pattern": seed.condition.value} for seed in bench.corpus.seeds()]
    )
    records = [
        replace(record, mentions=mentions_of(labeller(record.tokenize(labeller)).ents))
        for record in bench.train
    ]
    print_row("entity_ruler, then ner", score_ner(bench, records, _EPOCHS, batch_size=4))


def score_ner(bench: Bench, records: Sequence[Record], epochs: int, batch_size: int = 8) -> Counts:
    fix_random_seed(0)
    nlp = spacy.blank(bench.corpus.lang)
    examples = [Example(record.tokenize(nlp), labelled_doc(record, nlp)) for record in records]
    nlp.add_pipe("ner")
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(epochs):
        for batch in minibatch(random.sample(examples, len(examples)), batch_size):
            nlp.update(batch, drop=0.1, sgd=optimizer)
    return bench.score(bench.tag(nlp))
