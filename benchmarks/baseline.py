"""What spaCy offers for this job: label the text with `entity_ruler`, and train `ner` on that."""

import random

import spacy
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch

from spacy_tallor.corpus.record import mentions_of

from .runs import Bench, print_row

_EPOCHS = 3


def measure_baseline(bench: Bench) -> None:
    fix_random_seed(0)
    labeller, nlp = (spacy.blank(bench.corpus.lang) for _ in range(2))
    ruler = labeller.add_pipe("entity_ruler", config={"phrase_matcher_attr": "LOWER"})
    ruler.add_patterns(
        [{"label": seed.label, "pattern": seed.condition.value} for seed in bench.corpus.seeds()]
    )
    examples = []
    for record in bench.train:
        spans = mentions_of(labeller(record.tokenize(labeller)).ents)
        examples.append(Example.from_dict(record.tokenize(nlp), {"entities": list(spans)}))
    nlp.add_pipe("ner")
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(_EPOCHS):
        for batch in minibatch(random.sample(examples, len(examples)), 4):
            nlp.update(batch, drop=0.1, sgd=optimizer)
    docs = nlp.pipe(record.tokenize(nlp) for record in bench.gold)
    print_row("entity_ruler, then ner", bench.score([mentions_of(doc.ents) for doc in docs]))
