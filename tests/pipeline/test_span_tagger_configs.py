import json
from pathlib import Path

import pytest
import spacy
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training.initialize import init_nlp
from toy_tagger import GOLD, MARKED, TEXTS, entities, make_example, make_examples

from spacy_tallor.errors import InputError
from spacy_tallor.models.encoder.word_encoder import hf_objects
from spacy_tallor.models.headed import get_head

CONFIGS = Path(__file__).parents[2] / "configs"
OWN, LISTENER = "span_tagger.cfg", "span_tagger_listener.cfg"
GRAD_FACTOR = "components.span_tagger.model.tok2vec.grad_factor"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    nlp = spacy.blank("en")
    examples = [*make_examples(nlp), make_example(nlp, ""), make_example(nlp, " \n")]
    examples.append(make_example(nlp, " ".join(MARKED * 2)))
    path = tmp_path_factory.mktemp("corpus") / "toy.spacy"
    DocBin(docs=[example.reference for example in examples]).to_disk(path)
    return path


@pytest.fixture(scope="module")
def overrides(corpus, tiny_encoder):
    paths = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    return {
        OWN: {**paths, "components.span_tagger.model.tok2vec.name": tiny_encoder},
        LISTENER: {
            **paths,
            "components.transformer.model.name": tiny_encoder,
            "training.optimizer.learn_rate.warmup_steps": 0,
        },
    }


@pytest.fixture(scope="module")
def trained(overrides, tmp_path_factory):
    """The best pipeline that `spacy train` saves from each config."""
    folder = tmp_path_factory.mktemp("trained")
    short = {"training.max_steps": 150, "training.eval_frequency": 75}
    for config, settings in overrides.items():
        train(CONFIGS / config, folder / config, overrides=settings | short)
    return {config: folder / config / "model-best" for config in overrides}


@pytest.mark.parametrize("config", [OWN, LISTENER])
def test_spacy_train_and_evaluate(trained, corpus, config, tmp_path):
    evaluate(str(trained[config]), corpus, tmp_path / "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert scores["ents_f"] == 1
    assert set(scores["ents_per_type"]) == {"ANIMAL", "PLANT"}
    nlp = spacy.load(trained[config])
    assert nlp.meta["performance"]["ents_f"] == 1
    assert entities(nlp.pipe(["", *TEXTS, " \n"])) == [[], *GOLD, []]
    assert entities(map(nlp, ["", " \n"])) == [[], []]
    long = nlp(" ".join(TEXTS * 20))
    assert "barn owl" in {span.text for span in long.ents if span.start > 800}


def test_a_listener_needs_its_transformer(trained):
    source = spacy.load(trained[LISTENER])
    nlp = spacy.blank("en")
    nlp.add_pipe("span_tagger", source=source)
    with pytest.raises(InputError, match="`transformer` that has not run"):
        nlp(TEXTS[0])
    nlp.add_pipe("transformer", source=source, first=True)
    assert entities(nlp.pipe(TEXTS)) == GOLD


def test_a_listener_can_take_a_copy_of_its_transformer(trained):
    nlp = spacy.load(trained[LISTENER])
    nlp.replace_listeners("transformer", "span_tagger", ["model.tok2vec"])
    nlp.remove_pipe("transformer")
    assert entities(nlp.pipe(TEXTS)) == GOLD


@pytest.mark.parametrize(
    ("config", "settings", "encoder_rate"),
    [
        (OWN, {}, 0),
        (OWN, {GRAD_FACTOR: 1}, 3e-5),
        (LISTENER, {}, 5e-5),
        (LISTENER, {GRAD_FACTOR: 0}, 0),
    ],
)
def test_encoder_and_head_learn_at_their_own_rates(overrides, config, settings, encoder_rate):
    nlp = init_nlp(spacy.util.load_config(CONFIGS / config, overrides[config] | settings))
    model = nlp.get_pipe("span_tagger").model
    if config == OWN:
        encoder = hf_objects(model.get_ref("tok2vec")).transformer
    else:
        encoder = nlp.get_pipe("transformer").model.transformer
    modules = [encoder, get_head(model)]
    before = [[weight.detach().clone() for weight in module.parameters()] for module in modules]
    # As `spacy train` does it. Adam's first step is as long as its learning rate.
    optimizer = nlp.create_optimizer()
    nlp.update(make_examples(nlp), sgd=False)
    for _, component in nlp.pipeline:
        component.finish_update(optimizer)
    steps = [
        max((new - old).abs().max().item() for new, old in zip(m.parameters(), olds, strict=True))
        for m, olds in zip(modules, before, strict=True)
    ]
    assert steps == pytest.approx([encoder_rate, 1e-3], rel=0.05)
