import math

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from toy_tagger import GOLD, TEXTS, entities, make_example, make_examples, named, train, untrained

from spacy_tallor.errors import InputError
from spacy_tallor.words import Words


@pytest.mark.parametrize("head", ["projection", "recurrent"])
def test_each_head_overfits_and_reloads(tiny_encoder, head):
    nlp = train(untrained(tiny_encoder, {"head": head}), steps=100)
    assert nlp.get_pipe("span_tagger").labels == ("ANIMAL", "PLANT")
    assert entities(nlp.pipe(TEXTS)) == GOLD
    loaded = untrained("not/needed", {"head": head}).from_bytes(nlp.to_bytes())
    assert entities(loaded.pipe(TEXTS)) == GOLD


@pytest.mark.parametrize("annotate_ents", [True, False])
def test_trains_and_scores_on_a_span_group(tiny_encoder, annotate_ents):
    nlp = untrained(tiny_encoder, spans_key="names", annotate_ents=annotate_ents)
    examples = make_examples(nlp, "names")
    docs = list(train(nlp, examples).pipe(TEXTS))
    assert [named(doc.spans["names"]) for doc in docs] == GOLD
    assert entities(docs) == (GOLD if annotate_ents else [[]] * len(TEXTS))
    assert nlp.evaluate(examples)["ents_f"] == 1


def test_an_empty_span_group_hides_the_entities_beside_it(tiny_encoder):
    nlp = untrained(tiny_encoder)
    other = make_example(nlp, "It was dark on [Monday|DATE].")
    other.reference.spans["tallor"] = []
    train(nlp, [*make_examples(nlp, "tallor"), other], steps=1)
    assert nlp.get_pipe("span_tagger").labels == ("ANIMAL", "PLANT")


def test_says_where_it_looked_for_gold(tiny_encoder):
    nlp = untrained(tiny_encoder)
    with pytest.raises(InputError, match=r"doc.spans\['tallor'\].*doc.ents.*spans_key"):
        train(nlp, make_examples(nlp, "sc"))


@pytest.mark.parametrize(("mark", "found"), [("[robin|_]", [("robin", "ANIMAL")]), ("robin", [])])
def test_a_missing_tag_is_not_a_negative(tiny_encoder, mark, found):
    nlp = untrained(tiny_encoder)
    marked = ["A [robin|ANIMAL] sat there.", *[f"A {mark} sat there."] * 4]
    train(nlp, [make_example(nlp, sentence) for sentence in marked])
    assert named(nlp("A robin sat there.").ents) == found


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


def test_empty_and_blank_examples_teach_nothing(tiny_encoder):
    nlp = train(untrained(tiny_encoder), steps=0)
    blank = [make_example(nlp, text) for text in ["", " \n "]]
    assert nlp.update(blank) == {"span_tagger": 0}
    alone = nlp.update(make_examples(nlp), sgd=False)["span_tagger"]
    mixed = nlp.update([*blank, *make_examples(nlp), *blank], sgd=False)["span_tagger"]
    assert mixed == pytest.approx(alone)


def test_a_new_label_needs_a_new_initialization(tiny_encoder):
    nlp = train(untrained(tiny_encoder), steps=0)
    examples = [make_example(nlp, "It was dark on [Monday|DATE].")]
    with pytest.raises(InputError, match=r"'DATE'.*Initialize it again"):
        nlp.update(examples)
    with pytest.raises(InputError, match=r"'DATE'.*Initialize it again"):
        nlp.get_pipe("span_tagger").add_label("DATE")
    train(nlp, examples)
    assert nlp.get_pipe("span_tagger").labels == ("ANIMAL", "PLANT", "DATE")
    assert named(nlp("It was dark on Monday.").ents) == [("Monday", "DATE")]


def test_an_untrained_tagger_says_what_to_do(tiny_encoder, tmp_path):
    nlp = untrained(tiny_encoder)
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        with pytest.raises(InputError, match=r"untrained.*source=trained"):
            pipeline("A robin.")
        with pytest.raises(InputError, match="untrained"):
            pipeline.update(make_examples(pipeline))


def test_a_failed_initialization_leaves_it_untrained(tmp_path):
    nlp = untrained(str(tmp_path))
    with pytest.raises(InputError, match="Cannot load the encoder"):
        train(nlp)
    with pytest.raises(InputError, match="untrained"):
        nlp("A robin.")


def test_the_same_seed_gives_the_same_weights(tiny_encoder):
    first, second = (train(untrained(tiny_encoder), steps=3) for _ in range(2))
    assert first.get_pipe("span_tagger").to_bytes() == second.get_pipe("span_tagger").to_bytes()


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
