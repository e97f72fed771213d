import logging
import shutil

import numpy as np
import pytest
import spacy
from spacy.tokens import Span
from thinc.api import Config
from tiny_project import run_command

from spacy_tallor import InputError, Rule, bootstrap, distill, explain, train
from spacy_tallor.rules.listing import Listing
from spacy_tallor.text.spans import LabelledSpans, pack
from spacy_tallor.text.words import Words
from spacy_tallor.training.distillation import soft_labels


def named(nlp, texts):
    return [[(span.text, span.label_) for span in doc.ents] for doc in nlp.pipe(texts)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, texts, seeds, config):
    folder = tmp_path_factory.mktemp("distill")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TALLOR_CACHE", str(folder / "cache"))
        options = {"base": spacy.blank("en"), "config": [config, {"loop": {"max_iterations": 1}}]}
        bootstrap(texts, seeds, output=folder / "teacher", **options)
        (folder / "corpus.txt").write_text("\n".join(texts))
        Config({"distill": config["distill"]}).to_disk(folder / "small.cfg")
        patch.chdir(folder)
        run_command("tallor distill teacher corpus.txt --output small --config small.cfg")
    return folder


@pytest.fixture
def teacher(folder):
    return spacy.load(folder / "teacher" / "pipeline")


def test_the_command_saves_a_student_that_tags_like_its_teacher(folder, teacher, texts):
    student = spacy.load(folder / "small" / "pipeline")
    assert any(named(teacher, texts))
    assert named(student, texts) == named(teacher, texts)
    layers = {layer.name for layer in student.get_pipe("span_tagger").model.walk()}
    assert layers == {"span_tagger", "piece_embed"}


def test_the_student_can_be_explained(folder, teacher, texts):
    text = next(text for text in texts if teacher(text).ents)
    assert teacher(text).ents[0].text in str(explain(folder / "small", text))


def test_the_student_keeps_the_teachers_settings_and_listing(teacher, texts, config, caplog):
    tagger = teacher.get_pipe("span_tagger")
    tagger.threshold, tagger.spans_key = 0.4, "mine"
    tagger.listing = Listing(rejected=[Rule.for_term("fox", "ANIMAL")])
    teacher.add_pipe("entity_ruler").add_patterns([{"label": "TIME", "pattern": "morning"}])
    with caplog.at_level(logging.INFO, "spacy_tallor"):
        student = distill(teacher, texts, config=config)
    ours = student.get_pipe("span_tagger")
    assert (ours.threshold, ours.labels, ours.listing) == (0.4, tagger.labels, tagger.listing)
    names = {span.text for doc in student.pipe(texts) for span in doc.spans["mine"]}
    assert "badger" in names and not names & {"fox", "morning"}
    assert "and not entity_ruler" in caplog.text
    assert "agrees with the teacher by 100%" in caplog.text


def test_one_seed_gives_one_student(teacher, texts, config):
    def weights(seed):
        brief = {"distill": {"epochs": 1, "min_steps": 0}, "loop": {"seed": seed}}
        return distill(teacher, texts[:9], config=[config, brief]).pipeline[0][1].model.shims[0]

    assert weights(1).to_bytes() == weights(1).to_bytes() != weights(2).to_bytes()


def test_dep_trigger_ner_can_teach(texts, config):
    docs = list(spacy.blank("en").pipe(texts[:30]))
    for doc in docs:
        doc.ents = [Span(doc, 3, 4, "ANIMAL")]
    teacher = train(docs, base=spacy.blank("en"), config=config)
    student = distill(teacher, texts, config=config)
    assert named(student, texts[:5]) == [[(doc[3].text, "ANIMAL")] for doc in docs[:5]]


def test_soft_labels_lie_between_the_guesses_and_the_entities(teacher, monkeypatch):
    tagger = teacher.get_pipe("span_tagger")
    guesses = LabelledSpans(
        pack([0, 0, 2], [1, 2, 3]), np.array([0, 0, 1]), np.array([0.6, 0.8, 0.2])
    )
    monkeypatch.setattr(type(tagger), "guess", lambda *_: guesses)
    entities, labels = soft_labels(tagger, Words([teacher.make_doc("barn door elm")]))
    assert entities.spans.tolist() == [pack(0, 2)]
    assert (labels.labels.tolist(), labels.scores) == ([0, 0, 1], pytest.approx([0.3, 0.9, 0.1]))


@pytest.mark.parametrize("inside", ["", "pipeline"])
def test_the_teacher_is_never_overwritten(folder, teacher, texts, inside):
    with pytest.raises(InputError, match="such as the teacher"):
        distill(teacher, texts, output=folder / "teacher" / inside)


def test_an_earlier_student_is_replaced(folder, teacher, texts, config, tmp_path):
    shutil.copytree(folder / "small", tmp_path / "small")
    brief = {"distill": {"width": 8, "epochs": 1, "min_steps": 0}}
    distill(teacher, texts[:9], output=tmp_path / "small", config=[config, brief])
    assert [path.name for path in (tmp_path / "small").iterdir()] == ["pipeline"]
    assert "width = 8" in (tmp_path / "small" / "pipeline" / "config.cfg").read_text()


def test_a_pipeline_that_cannot_teach_is_refused(folder, texts):
    for pipeline in (spacy.blank("en"), folder / "small"):
        with pytest.raises(InputError, match="carries its own transformer"):
            distill(pipeline, texts)
    untrained = spacy.blank("en")
    untrained.add_pipe("span_tagger")
    with pytest.raises(InputError, match="untrained"):
        distill(untrained, texts)


def test_a_corpus_that_teaches_nothing_is_refused(teacher, texts):
    with pytest.raises(InputError, match="limit of 100 words"):
        distill(teacher, texts, config={"loop": {"max_words": 100}})
    rejected = [Rule.for_term("we", label) for label in ("ANIMAL", "PLANT")]
    teacher.get_pipe("span_tagger").listing = Listing(rejected=rejected)
    with pytest.raises(InputError, match="finds no entity"):
        distill(teacher, ["We"])
