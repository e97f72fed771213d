import json
import re
import shutil
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import pytest
import spacy
from spacy import displacy
from toy_tagger import GOLD, TEXTS, make_examples, train, untrained
from typer.testing import CliRunner

from spacy_tallor import InputError, Rule, tag
from spacy_tallor.cli import app
from spacy_tallor.explaining import explain
from spacy_tallor.rules import write_rules
from spacy_tallor.rules.syntax import parse_rule

TEXT = TEXTS[0]
RULES = [
    Rule.for_term("barn owl", "ANIMAL"),
    Rule.for_term("robin", "ANIMAL"),
    Rule(*parse_rule('TokenString="silver birch" -> PLANT'), 1),
    Rule(*parse_rule('PreNgram="the" and POSTag="ADJ NOUN" -> ANIMAL'), 2, 14, 0.93),
    Rule(*parse_rule('PostNgram="nests" -> PLANT'), 3, 5, 0.6),
]


@pytest.fixture(scope="module")
def nlp(tiny_encoder):
    return train(untrained(tiny_encoder))


@pytest.fixture(scope="module")
def output(nlp, tmp_path_factory):
    folder = tmp_path_factory.mktemp("output")
    nlp.to_disk(folder / "pipeline")
    write_rules(folder / "rules.jsonl", RULES)
    return folder


def test_rules_for_and_against_an_entity(nlp):
    explanation = explain(SimpleNamespace(nlp=nlp, rules=RULES), TEXT)
    owl, oak = explanation.entities
    assert [owl.score, oak.score] == [span["score"] for span in next(tag(nlp, [TEXT]))["spans"]]
    assert str(owl).splitlines() == [
        f'"barn owl" ANIMAL, score {owl.score:.2f}, at 4-12',
        "  Rules that match:",
        '    ANIMAL if it is "barn owl" [seed]',
        '    ANIMAL if it comes right after "the" and it has the form adjective + noun '
        "[learned in iteration 2, support 14, agreement with the tagger 93%]",
        "  Rules that vote for another label:",
        '    PLANT if it comes right before "nests" '
        "[learned in iteration 3, support 5, agreement with the tagger 60%]",
    ]
    assert (explanation.checked, explanation.unchecked) == (5, [])
    assert "No rule matches.\n  Nearest terms" in str(oak) and len(oak.nearest) == 3


def test_an_entity_is_nearest_to_its_own_words_whatever_their_label(nlp):
    rules = {"ANIMAL": ["robins", "fox"], "WOOD": ["oak", "elm"]}
    owl, oak = explain(nlp, TEXT, rules=rules).entities
    assert (oak.nearest[0].term, oak.nearest[0].similarity) == ("oak", 1)
    assert "No rule for PLANT matches." in str(oak)
    # Only centred vectors point apart.
    assert min(term.similarity for term in oak.nearest + owl.nearest) < 0


def test_rules_are_found_beside_the_pipeline_unless_others_are_given(output):
    for pipeline in (output, str(output / "pipeline"), spacy.load(output / "pipeline")):
        assert explain(pipeline, TEXT).checked == len(RULES)
    assert explain(output, TEXT, rules=RULES[:1]).checked == 1
    with pytest.raises(InputError, match=r"absent\.jsonl"):
        explain(output, TEXT, rules=output / "absent.jsonl")


def test_rules_that_need_a_parse_are_named_when_there_is_none(nlp):
    explanation = explain(nlp, TEXT, rules=RULES, base=spacy.blank("en"))
    assert [rule.id for rule in explanation.unchecked] == [RULES[3].id]
    assert [rule.id for rule in explanation.entities[0].rules] == [RULES[0].id]
    assert "No rule that could be checked matches." in str(explanation)
    assert re.search(r"1 of 5 rules could not .* --base.\n.* adjective \+ noun", str(explanation))


def test_no_rules_and_no_entities(nlp):
    explanation = explain(nlp, TEXT)
    assert [entity.score > 0.5 for entity in explanation.entities] == [True, True]
    assert "no rules to check" in str(explanation) and "matches" not in str(explanation)
    for text in ("", " \n"):
        assert "no entities" in str(explain(nlp, text, rules=RULES))


def test_the_command_shows_a_labelers_rules_and_obeys_nothing_in_them(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("rule_labeler").add_rules({"[/b]\x1b[2J": ["Zoë"]})
    nlp.to_disk(tmp_path)
    command = ["explain", str(tmp_path), "Hi,  Zoë"]
    shown = CliRunner().invoke(app, command).output
    assert r'[/b]\x1b[2J if it is "Zoë" [seed]' in shown and "\x1b" not in shown
    printed = json.loads(CliRunner().invoke(app, [*command, "--json"]).output)
    assert printed == asdict(explain(nlp, "Hi,  Zoë"))
    assert (printed["entities"][0]["start"], printed["entities"][0]["score"]) == (5, 1)


def test_retrieved_triggers_are_shown(tiny_encoder):
    nlp = spacy.blank("en")
    model = {"tok2vec": {"name": tiny_encoder}, "width": 32}
    nlp.add_pipe("dep_trigger_ner", config={"model": model, "match_steps": 2})
    examples = make_examples(nlp)
    for example in examples:
        for token in example.reference:
            token.head, token.dep_ = example.reference[0], "dep"
    train(nlp, examples)
    retrieved = nlp(TEXT).spans["tallor"].attrs["triggers"][0]
    owl = explain(nlp, TEXT, rules={"PLANT": ["elm", "ash"]}).entities[0]
    assert owl.triggers == retrieved and len(owl.nearest) == 2
    assert f'{retrieved[0]["label"]}: "{retrieved[0]["words"][0]}"' in str(owl)


def test_displacy_renders_docs_and_rows(nlp):
    doc, [row] = nlp(TEXT), tag(nlp, [TEXT])
    page = displacy.render(doc, style="ent")
    assert re.findall(r"<mark.*?>\s*(.*?)\s*<span.*?>(\w+)<", page) == GOLD[0]
    assert displacy.render({**row, "ents": row["spans"]}, style="ent", manual=True) == page
    spans = displacy.render(doc, style="span", options={"spans_key": "tallor"})
    assert re.findall("ANIMAL|PLANT", spans) == ["ANIMAL", "PLANT"]


def test_the_documented_examples_run(output, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "inspecting.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    shutil.copytree(output, "training/bootstrap")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    assert 'ANIMAL if it is "robin" [seed]' in capsys.readouterr().out
