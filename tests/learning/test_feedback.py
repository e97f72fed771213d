import json
import re

import pytest
import spacy
from confection import Config
from tiny_project import run_command

from spacy_tallor import Feedback, Rule, bootstrap
from spacy_tallor.corpus.feedback import read_feedback
from spacy_tallor.runtime import encoding

term = Rule.for_term
HEADER = "decision\tlabel\tterm\n"


def found(nlp, texts):
    return {(entity.text, entity.label_) for doc in nlp.pipe(texts) for entity in doc.ents}


@pytest.fixture
def learn(texts, seeds, config):
    def learn(texts=texts, seeds=seeds, base="blank:en", iterations=1, **options):
        settings = [
            config,
            {"loop": {"max_iterations": iterations}, "tagger": {"learn_rate": 0.01}},
        ]
        return bootstrap(texts, seeds, base=base, config=settings, **options)

    return learn


def test_accepted_terms_and_rules_act_as_seeds_and_can_relabel(learn, texts):
    time = Rule.parse('PreNgram="in the" and PostNgram="." -> TIME')
    accepted = term("hare", "ANIMAL"), term("fox", "PEST"), time
    result = learn(feedback=Feedback(accepted, (term("fox", "ANIMAL"),)))
    seeds = {rule for rule in result.rules if not rule.iteration}
    assert seeds >= {*accepted} and term("fox", "ANIMAL") not in seeds
    entities = found(result.nlp, texts)
    assert entities >= {("hare", "ANIMAL"), ("fox", "PEST"), ("morning", "TIME")}
    assert ("fox", "ANIMAL") not in entities


def test_a_rejected_rule_never_returns_and_the_rerun_encodes_nothing(learn, monkeypatch):
    learned = tuple(rule for rule in learn().rules if rule.iteration)
    assert learned
    monkeypatch.setattr(encoding, "encode_batch", lambda *_: pytest.fail("It encoded again."))
    rerun = learn(feedback=Feedback((term("hare", "ANIMAL"),), learned), iterations=2)
    assert {*learned}.isdisjoint([*rerun.rules, *rerun.questions])


@pytest.mark.parametrize("component", ["span_tagger", "dep_trigger_ner"])
def test_a_rejected_term_is_never_tagged_with_its_label(learn, texts, seeds, tmp_path, component):
    frame = "We saw the {} run under the oak in the morning."
    odd = [frame.format(name) for name in ("Badger", "otters", "HERON", "fox (FX)", "hare (HR)")]
    seeds = {**seeds, "ANIMAL": ["fox", "hare", "badger", "otters", "heron"]}
    rejected = [term(name, "ANIMAL") for name in ("owl", "badger", "otters", "Heron", "FX")]
    texts, feedback = [*texts[:60], *odd], Feedback(rejected=(*rejected, term("oak", "ANIMAL")))
    result = learn(
        texts, seeds, "en_core_web_sm", feedback=feedback, component=component, output=tmp_path
    )
    unseen = frame.format("OWL")
    vetoed = {"owl", "badger", "otter", "otters", "heron", "fx", "oak"}
    for nlp in (result.nlp, spacy.load(tmp_path / "pipeline")):
        entities = found(nlp, [*texts, unseen])
        assert entities >= {("fox", "ANIMAL"), ("HR", "ANIMAL"), ("oak", "PLANT")}
        # With no threshold, only the veto can keep a term out.
        nlp.get_pipe(component).threshold = 0.0
        entities |= found(nlp, [*odd, unseen, frame.format("otter")])
        assert vetoed.isdisjoint(text.lower() for text, label in entities if label == "ANIMAL")


def test_the_command_adds_rounds_up_in_its_output(texts, seeds, config, tmp_path, monkeypatch):
    def run(*feedback):
        command = "tallor bootstrap corpus.txt --seeds seeds.csv --base blank:en --output out"
        run_command(" --feedback ".join([f"{command} --config tiny.cfg", *feedback]))
        entities = found(spacy.load("out/pipeline"), texts)
        return {text for text, label in entities if label == "ANIMAL"} & {"fox", "otter", "hare"}

    monkeypatch.chdir(tmp_path)
    files = {
        "corpus.txt": "\n".join(texts),
        "seeds.csv": "\n".join(f"{label},{name}" for label in seeds for name in seeds[label]),
        "first.tsv": f"{HEADER}reject\tanimal\tfox\nreject\tANIMAL\thare\n",
        "second.tsv": f"{HEADER}accept\tAnimal\thare\nreject\tANIMAL\totter\n",
        "third.tsv": f"{HEADER}clear\tANIMAL\tfox\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    Config({**config, "loop": {"max_iterations": 1}}).to_disk("tiny.cfg")
    assert run("first.tsv", "second.tsv") == {"hare"}
    assert run("out/feedback.tsv", "third.tsv") == {"hare", "fox"}
    kept = read_feedback("out/feedback.tsv")
    assert run() == {"hare", "fox"}
    assert read_feedback("out/feedback.tsv") == kept
    assert [rule.term for rule, _ in kept.decisions()] == ["hare", "otter"]
    assert not list(tmp_path.glob("out/*kept*"))


def test_clearing_the_last_decision_leaves_none_in_the_output(learn, tmp_path):
    learn(feedback=Feedback(rejected=(term("fox", "ANIMAL"),)), output=tmp_path / "out")
    (tmp_path / "clear.tsv").write_text(f"{HEADER}clear\tANIMAL\tfox\n")
    result = learn(feedback=tmp_path / "clear.tsv", output=tmp_path / "out")
    assert term("fox", "ANIMAL") in result.rules
    assert not read_feedback(*tmp_path.glob("out/feedback.tsv"))


def test_the_report_offers_a_plural_as_the_term_that_was_accepted(learn, tmp_path):
    learn(base="en_core_web_sm", feedback=Feedback((term("hares", "ANIMAL"),)), output=tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    content = json.loads(re.search('application/json">(.*)</script>', page)[1])
    assert content["feedback"][0]["key"] in [seed["key"] for seed in content["seeds"]]
