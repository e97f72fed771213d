import math

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from toy_tagger import GOLD, TEXTS, entities, make_example, make_examples, named, train, untrained

from spacy_tallor.text.words import Words


@pytest.mark.parametrize("head", ["projection", "recurrent"])
def test_each_head_overfits_and_reloads(tiny_encoder, head):
    nlp = train(untrained(tiny_encoder, {"head": head}), steps=100)
    assert nlp.get_pipe("span_tagger").labels == ("ANIMAL", "PLANT")
    assert entities(nlp.pipe(TEXTS)) == GOLD
    loaded = untrained("not/needed", {"head": head}).from_bytes(nlp.to_bytes())
    assert entities(loaded.pipe(TEXTS)) == GOLD


def loss_of(nlp, example):
    """The loss under even odds, and each span's target: None where it has no gradient."""
    tagger = nlp.get_pipe("span_tagger")
    words = Words([example.predicted])
    candidates = tagger.candidates(words)
    logits = np.zeros((len(candidates), 3), dtype=np.float32)
    loss, gradient = tagger.get_loss([example], (words, candidates, logits))
    return loss, [int(row.argmin()) if row.any() else None for row in gradient]


def test_the_loss_counts_only_known_spans(tiny_encoder):
    nlp = train(untrained(tiny_encoder), steps=0)
    loss, targets = loss_of(nlp, make_example(nlp, "[oak|PLANT] and [ash|_]"))
    # oak, oak and, oak and ash, and, and ash, ash
    assert targets == [2, 0, 0, 0, 0, None]
    assert loss == pytest.approx(5 * math.log(3) / 3)


def test_gold_is_aligned_to_other_tokens(tiny_encoder):
    nlp = train(untrained(tiny_encoder), steps=0)
    reference = Doc(
        nlp.vocab,
        words=["barn owl", "oak", "wood"],
        spaces=[True, False, False],
        ents=["B-ANIMAL", "B-PLANT", "O"],
    )
    _, targets = loss_of(nlp, Example(nlp.make_doc("barn owl oakwood"), reference))
    # barn, barn owl, barn owl oakwood, owl, owl oakwood, oakwood
    assert targets == [0, 1, 0, 0, 0, None]


def test_trains_inside_another_pipeline_without_changing_it(tiny_encoder):
    nlp = spacy.load("en_core_web_sm")
    neighbours = nlp.pipe_names

    def weights():
        return [nlp.get_pipe(name).model.to_bytes() for name in ("tok2vec", "tagger", "ner")]

    before = weights()
    tagger = nlp.add_pipe("span_tagger", config={"model": {"tok2vec": {"name": tiny_encoder}}})
    examples = make_examples(nlp)
    spacy.util.fix_random_seed(0)
    tagger.initialize(lambda: examples, nlp=nlp)
    optimizer = nlp.create_optimizer()
    for _ in range(120):
        nlp.update(examples, sgd=optimizer, exclude=neighbours)
    assert [named(doc.spans["tallor"]) for doc in nlp.pipe(TEXTS)] == GOLD
    assert weights() == before
