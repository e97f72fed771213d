"""What the public functions give back."""

import json
from dataclasses import asdict
from pathlib import Path

import pytest
import spacy
import srsly
from tiny_project import run_command

import spacy_tallor as api

TEXT = "An old oak and a fox."
RULES = [
    'TokenString="fox" -> ANIMAL',
    'TokenString="oak" -> PLANT',
    'TokenString="oak" and PreNgram="old" -> PLANT',
    'TokenString="oak" and PreNgram="an old" -> ANIMAL',
]
OAK = {"start": 7, "end": 10, "label": "PLANT", "text": "oak", "score": 0.6667}
FOX = {"start": 17, "end": 20, "label": "ANIMAL", "text": "fox", "score": 1.0}


@pytest.fixture
def nlp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nlp = spacy.blank("en")
    nlp.add_pipe("rule_labeler").add_rules(RULES)
    return nlp


def spans(path):
    return [json.loads(line)["spans"] for line in Path(path).read_text().splitlines()]


def test_spans_carry_their_text(nlp):
    assert [row["spans"] for row in api.tag(nlp, [TEXT])] == [[OAK, FOX]]
    api.tag_to_file(nlp, [TEXT], "tagged.jsonl")
    api.convert("tagged.jsonl", "again.jsonl")
    assert spans("tagged.jsonl") == [[OAK, FOX]]
    assert [span["text"] for span in spans("again.jsonl")[0]] == ["oak", "fox"]


def test_a_threshold_leaves_the_callers_pipeline_alone(nlp):
    rows = api.tag(nlp, [TEXT] * 2, threshold=0.9)
    assert next(rows)["spans"] == [FOX]
    assert len(nlp(TEXT).ents) == 2


def test_a_threshold_reaches_workers_from_the_command_line(nlp, tmp_path):
    nlp.to_disk("model")
    srsly.write_jsonl("in.jsonl", [{"text": TEXT}] * 3000)
    run_command("tallor tag model in.jsonl --output out.jsonl --threshold 0.9 --workers 2")
    assert spans("out.jsonl") == [[FOX]] * 3000


def test_a_run_with_another_threshold_is_not_resumed(nlp, tmp_path):
    def interrupted():
        yield from [TEXT] * 5000
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.tag_to_file(nlp, interrupted(), "out.jsonl", threshold=0.1)
    assert (tmp_path / ".tallor-journal.out.jsonl").exists()
    api.tag_to_file(nlp, [TEXT] * 5000, "out.jsonl", threshold=0.9)
    assert spans("out.jsonl") == [[FOX]] * 5000


def test_a_threshold_that_cannot_apply_is_refused(nlp):
    with pytest.raises(api.InputError, match="from 0 to 1"):
        list(api.tag(nlp, [TEXT], threshold=90))
    other = spacy.blank("en")
    other.add_pipe("entity_ruler")
    with pytest.raises(api.InputError, match="A threshold needs"):
        list(api.tag(other, [TEXT], threshold=0.9))


def test_reprs_are_short(nlp):
    exported = api.export_rules(RULES, "patterns.jsonl", base="blank:en")
    assert repr(exported) == "<Exported: 2 rules written, 2 left out>"
    assert repr(exported.written[0]) == '<Rule: TokenString="fox" -> ANIMAL>'
    scores = api.evaluate(nlp, [nlp(TEXT)])
    assert repr(scores) == "<Scores: P 100.0 R 100.0 F1 100.0, on 2 gold mentions>"
    explanation = api.explain(nlp, f"{TEXT} " * 100)
    entity, rule = explanation.entities[0], api.Rule.for_term("long " * 100, "A")
    assert all(len(repr(x)) < 150 for x in (explanation, entity, entity.rules[0], rule))


def test_the_figure_of_a_rule_file_of_version_1_is_shown_as_agreement(nlp):
    row = {"label": "ANIMAL", "condition": 'TokenString="fox"', "iteration": 2, "support": 14}
    srsly.write_jsonl("rules.jsonl", [{**row, "precision": 0.93, "version": 1}])
    [rule] = api.read_seeds("rules.jsonl")
    assert rule.to_row() == {**row, "id": rule.id, "agreement": 0.93, "lemmas": False, "version": 2}
    explanation = api.explain(nlp, TEXT, rules="rules.jsonl", base="blank:en")
    shown, data = str(explanation), json.dumps(asdict(explanation))
    assert "agreement with the tagger 93%" in shown and "no measure of being right" in shown
    assert '"agreement": 0.93' in data and "precision" not in shown + data
