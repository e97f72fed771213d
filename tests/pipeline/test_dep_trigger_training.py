"""The two stages of `dep_trigger_ner`, through its own `update`."""

import pytest
import torch
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam
from toy_tagger import (
    GOLD,
    TEXTS,
    configured,
    entities,
    make_example,
    make_examples,
    named,
    train,
    untrained,
)

from spacy_tallor.errors import InputError
from spacy_tallor.models.encoder.word_encoder import hf_objects
from spacy_tallor.models.headed import get_head

NAME = "dep_trigger_ner"
MATCH = {"match_encoder", "self_attention"}
RECOGNITION = {"encoder", "keys", "query", "energy", "output", "attended_output", "transitions"}


@pytest.fixture
def new(tiny_encoder):
    def new(model=None, **settings):
        return untrained(tiny_encoder, model, NAME, **settings)

    return new


def table(nlp):
    tagger = nlp.get_pipe(NAME)
    assert len(tagger.prototypes) == len(get_head(tagger.model).prototypes)
    return [f"{row['label']}: {' '.join(row['words'])}" for row in tagger.prototypes]


def weights(nlp):
    model = nlp.get_pipe(NAME).model
    transformer = hf_objects(model.get_ref("tok2vec")).transformer
    found = [*get_head(model).named_parameters(), *transformer.named_parameters("transformer")]
    return {name: weight.detach().clone() for name, weight in found}


@pytest.mark.parametrize(
    ("model", "first", "second"),
    [
        ({}, MATCH, RECOGNITION),
        ({"merged": True}, {"encoder", "self_attention"}, RECOGNITION),
        ({"tok2vec": {"grad_factor": 1}}, MATCH | {"transformer"}, RECOGNITION | {"transformer"}),
    ],
    ids=["separate", "merged", "fine-tuned"],
)
def test_each_stage_moves_only_its_own_network(new, model, first, second):
    nlp = train(new(model, match_steps=3), steps=0)
    # Momentum and weight decay would both go on moving a network that was not really frozen.
    optimizer = Adam(0.01, L2=0.1)
    for expected, rows in [(first, 0), (second, 8)]:
        before = weights(nlp)
        for _ in range(3):
            nlp.update(make_examples(nlp), sgd=optimizer, drop=0.2)
        moved = [key for key, now in weights(nlp).items() if not torch.equal(now, before[key])]
        assert {key.partition(".")[0] for key in moved} == expected
        assert len(table(nlp)) == rows


@pytest.mark.parametrize("merged", [False, True])
def test_a_sentence_retrieves_its_own_triggers(new, merged):
    nlp = train(new({"merged": merged, "retrieved": 1}, match_steps=40), steps=41 + 40 * merged)
    tagger = nlp.get_pipe(NAME)
    tagger.threshold = 0
    if merged:
        assert entities(nlp.pipe(TEXTS[:5])) == GOLD[:5]
    for text, label in [(TEXTS[2], "ANIMAL"), (TEXTS[3], "PLANT")]:
        [retrieved], *_ = nlp(text).spans["tallor"].attrs["triggers"]
        assert merged or retrieved["label"] == label


@pytest.mark.parametrize(
    ("kind", "row"),
    [
        ("primary", "ANIMAL: a under"),
        ("secondary", "ANIMAL: saw the"),
        ("both", "ANIMAL: saw a under the"),
        ("none", None),
    ],
)
def test_each_kind_of_trigger_fills_the_table_and_learns(new, kind, row):
    nlp = new(triggers=kind)
    train(nlp, steps=45)
    assert entities(nlp.pipe(TEXTS)) == GOLD
    assert row in table(nlp) if row else table(nlp) == []
    shown = nlp(TEXTS[0]).spans["tallor"].attrs["triggers"]
    assert list(map(len, shown)) == ([3, 3] if row else [0, 0])


def test_editing_the_triggers_of_a_doc_leaves_the_table_alone(pipelines):
    nlp = pipelines[NAME]
    before = table(nlp)
    nlp(TEXTS[0]).spans["tallor"].attrs["triggers"][0][0]["words"].clear()
    assert table(nlp) == before


def test_the_table_has_a_limit_and_a_new_initialization_empties_it(new, monkeypatch):
    monkeypatch.setattr("spacy_tallor.pipeline.dep_trigger_ner.MAX_PROTOTYPES", 3)
    nlp = train(new(match_steps=1), steps=3)
    assert len(table(nlp)) == 3
    assert table(train(nlp, steps=1)) == []


def test_a_loaded_tagger_goes_on_in_the_second_stage(pipelines):
    nlp = configured(pipelines[NAME])
    before = weights(nlp)
    nlp.update(make_examples(nlp), sgd=Adam(0.01))
    moved = {key for key, now in weights(nlp).items() if not torch.equal(now, before[key])}
    assert {key.partition(".")[0] for key in moved} == RECOGNITION
    rows = table(nlp)
    nlp.update(make_examples(nlp), sgd=Adam(0.01))
    assert table(nlp) == rows


def test_sentences_with_no_entity_or_no_trigger_teach(new):
    nlp = new()
    marked = ["A [robin|ANIMAL] sat there.", "[Oak|PLANT].", "A shed stood there."]
    train(nlp, [make_example(nlp, sentence) for sentence in marked], steps=40)
    assert table(nlp) == ["ANIMAL: A sat there"]
    found = entities(nlp.pipe(["A robin sat there.", "Oak.", "A shed stood there."]))
    assert found == [[("robin", "ANIMAL")], [("Oak", "PLANT")], []]


def test_it_learns_though_no_entity_has_a_trigger(new):
    nlp = new()
    train(nlp, [make_example(nlp, marked) for marked in ["[Oak|PLANT].", "No."]], steps=30)
    assert (table(nlp), entities(nlp.pipe(["Oak.", "No."]))) == ([], [[("Oak", "PLANT")], []])


def test_a_large_update_may_begin_with_sentences_that_have_no_triggers(new):
    nlp = new(match_steps=0)
    marked = ["No. " * 1100, "We saw a [hedgehog|ANIMAL] under the shed."]
    train(nlp, [make_example(nlp, text) for text in marked], steps=1)
    assert table(nlp) == ["ANIMAL: saw a under the"]


def test_of_overlapping_gold_the_longer_is_learned(new):
    nlp = new(match_steps=0)
    example = make_example(nlp, "The [barn owl|ANIMAL] flew", "tallor")
    example.reference.spans["tallor"].append(example.reference.char_span(4, 8, "PLACE"))
    assert table(train(nlp, [example], steps=1)) == ["ANIMAL: The flew"]


def test_the_references_parse_is_aligned_to_other_tokens(new):
    nlp = new(match_steps=0, triggers="primary")
    words, tags = ["Owls", "hunt", "in", "oak", "wood"], ["B-ANIMAL", *"OOOO"]
    parse = {"heads": [1, 1, 1, 4, 2], "deps": ["nsubj", "ROOT", "prep", "compound", "pobj"]}
    reference = Doc(nlp.vocab, words, [True] * 3 + [False] * 2, ents=tags, **parse)
    example = Example(nlp.make_doc("Owls hunt in oakwood"), reference)
    assert table(train(nlp, [example], steps=1)) == ["ANIMAL: hunt"]


def test_only_triggers_need_a_parse(new):
    nlp = new(triggers="none")
    examples = [make_example(nlp, "A [robin|ANIMAL] sat.", parsed=False)]
    assert named(train(nlp, examples, steps=30)("A robin sat.").ents) == [("robin", "ANIMAL")]
    with pytest.raises(InputError, match=r"needs a parse.*`base`.*annotating_components.*none"):
        train(new(), examples)


@pytest.mark.parametrize("model", [{"width": 5}, {"retrieved": 0}])
def test_a_faulty_model_is_refused(new, model):
    with pytest.raises(InputError, match=f"`{next(iter(model))}`"):
        new(model)
