"""Each test runs on a simulated GPU, and on a real one if there is one."""

from contextlib import contextmanager
from operator import eq

import pytest
import spacy
import torch
from simulated_gpu import DEVICE, simulated_gpu
from spacy.tokens import Span
from spacy.training import Example
from thinc.api import use_ops

from spacy_tallor import bootstrap, distill, train
from spacy_tallor.devices import use_gpu
from spacy_tallor.errors import InputError
from spacy_tallor.models.encoder.word_encoder import hf_objects
from spacy_tallor.models.headed import device_of

CHARACTERS = {
    "@architectures": "spacy_tallor.WordCharEmbed.v1",
    "words": {
        "@architectures": "spacy.MultiHashEmbed.v2",
        **{"width": 8, "attrs": ["LOWER"], "rows": [50], "include_static_vectors": False},
    },
}


@contextmanager
def real_gpu():
    with use_ops("numpy"):
        use_gpu(0)
        yield


@pytest.fixture(params=["simulated", "real"])
def gpu(request):
    if request.param == "simulated":
        return simulated_gpu
    try:
        with real_gpu():
            return real_gpu
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def labelled(texts):
    docs = list(spacy.blank("en").pipe(texts[:12]))
    for doc in docs:
        for token in doc[1:]:
            token.head, token.dep_ = token.nbor(-1), "dep"
        doc[0].dep_ = "ROOT"
        doc.ents = [Span(doc, 3, 4, "ANIMAL"), Span(doc, 7, 8, "PLANT")]
    return docs


def named(docs):
    return [[(span.text, span.label_) for span in doc.ents] for doc in docs]


@pytest.mark.parametrize("component", ["span_tagger", "dep_trigger_ner"])
def test_a_tagger_is_fine_tuned_on_a_gpu_and_opens_on_both(
    gpu, component, labelled, config, tmp_path
):
    schedule = {"epochs": 1, "min_steps": 60, "learn_rate": 0.03}
    brief = {"labelled": schedule, "fine_tuning": {"when": "end"}}
    texts = [*(doc.text for doc in labelled), ""]
    with gpu():
        options = {"base": spacy.blank("en"), "component": component, "config": [config, brief]}
        found = named(train(labelled, output=tmp_path, **options).pipe(texts))
        assert sum(map(eq, found, named(labelled))) >= 9
        loaded = spacy.load(tmp_path / "pipeline")
        model = loaded.get_pipe(component).model
        assert device_of(model).type != "cpu"
        assert hf_objects(model.get_ref("tok2vec")).transformer.device == device_of(model)
        assert named(loaded.pipe(texts)) == found
    # Another precision may tip a doubtful span.
    on_cpu = named(spacy.load(tmp_path / "pipeline").pipe(texts))
    assert sum(map(eq, on_cpu, found)) >= len(texts) - 1


def test_the_loop_its_teacher_and_distilling_run_on_a_gpu(gpu, texts, seeds, labelled, config):
    schedule = {"epochs": 1, "min_steps": 30}
    brief = {"tagger": schedule, "labelled": schedule, "loop": {"max_iterations": 1}}
    with gpu():
        options = {"labelled": labelled, "base": spacy.blank("en"), "config": [config, brief]}
        nlp = bootstrap(texts[:40], seeds, **options).nlp
        small = distill(nlp, texts[:40], config=config)
        assert device_of(small.get_pipe("span_tagger").model).type != "cpu"
        assert named(tagger(labelled[0].text) for tagger in (nlp, small)) == named(labelled[:1]) * 2


def character_tagger(labelled):
    nlp = spacy.blank("en")
    nlp.add_pipe("span_tagger", config={"model": {"tok2vec": CHARACTERS, "head": "recurrent"}})
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in labelled]
    return nlp, examples, nlp.initialize(lambda: examples)


def test_the_recurrent_layers_learn_on_a_gpu(gpu, labelled):
    with gpu():
        nlp, examples, optimizer = character_tagger(labelled)
        losses = [nlp.update(examples, sgd=optimizer)["span_tagger"] for _ in range(4)]
        assert losses[-1] < losses[0]


def test_a_pipeline_from_before_the_choice_does_not_run_on_the_cpu_in_silence(gpu, labelled):
    nlp, _, _ = character_tagger(labelled)
    with gpu(), pytest.raises(InputError, match=r"loaded on cpu.*use_gpu before loading"):
        nlp("An owl.")


def test_another_process_cannot_inherit_a_gpu(gpu, labelled, monkeypatch):
    with gpu():
        nlp, _, _ = character_tagger(labelled)
        monkeypatch.setattr("spacy_tallor.pipeline.placement.os.getpid", lambda: -1)
        with pytest.raises(InputError, match="n_process=1"):
            nlp("An owl.")


def test_the_simulation_refuses_what_a_gpu_would():
    with simulated_gpu():
        there = torch.ones(2, device=DEVICE) * 2
        with pytest.raises(RuntimeError, match="both the CPU and the GPU"):
            there + torch.ones(2)
        with pytest.raises(TypeError, match="NumPy"):
            there.numpy()
        assert there.cpu().numpy().tolist() == [2, 2]
