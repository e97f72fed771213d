"""What holds for the training of both taggers."""

from functools import partial

import pytest
from toy_tagger import make_example, make_examples, named, train, untrained

from spacy_tallor.errors import InputError


@pytest.fixture
def new(tiny_encoder, name):
    return partial(untrained, tiny_encoder, component=name)


def test_an_empty_span_group_hides_the_entities_beside_it(new, name):
    nlp = new()
    other = make_example(nlp, "It was dark on [Monday|DATE].")
    other.reference.spans["tallor"] = []
    train(nlp, [*make_examples(nlp, "tallor"), other], steps=1)
    assert nlp.get_pipe(name).labels == ("ANIMAL", "PLANT")


@pytest.mark.parametrize(("mark", "found"), [("[robin|_]", [("robin", "ANIMAL")]), ("robin", [])])
def test_a_missing_tag_is_not_a_negative(new, mark, found):
    nlp = new()
    marked = ["A [robin|ANIMAL] sat there.", *[f"A {mark} sat there."] * 4]
    train(nlp, [make_example(nlp, sentence) for sentence in marked])
    assert named(nlp("A robin sat there.").ents) == found


def test_empty_and_blank_examples_teach_nothing(new, name):
    nlp = train(new(), steps=0)
    blank = [make_example(nlp, text) for text in ["", " \n "]]
    assert nlp.update(blank) == {name: 0}
    alone = nlp.update(make_examples(nlp), sgd=False)[name]
    mixed = nlp.update([*blank, *make_examples(nlp), *blank], sgd=False)[name]
    assert mixed == pytest.approx(alone)


def test_a_new_label_needs_a_new_initialization(new, name):
    nlp = train(new(), steps=0)
    examples = [make_example(nlp, "It was dark on [Monday|DATE].")]
    with pytest.raises(InputError, match=r"'DATE'.*Initialize it again"):
        nlp.update(examples)
    with pytest.raises(InputError, match=r"'DATE'.*Initialize it again"):
        nlp.get_pipe(name).add_label("DATE")
    train(nlp, examples)
    assert nlp.get_pipe(name).labels == ("ANIMAL", "PLANT", "DATE")
    assert named(nlp("It was dark on Monday.").ents) == [("Monday", "DATE")]


def test_a_failed_initialization_leaves_it_untrained(name, tmp_path):
    nlp = untrained(str(tmp_path), component=name)
    with pytest.raises(InputError, match="Cannot load the encoder"):
        train(nlp)
    with pytest.raises(InputError, match="untrained"):
        nlp("A robin.")


def test_the_same_seed_gives_the_same_weights(new, name):
    first, second = (train(new(), steps=8) for _ in range(2))
    assert first.get_pipe(name).to_bytes() == second.get_pipe(name).to_bytes()
