import json

import pytest
import spacy
import srsly
from typer.testing import CliRunner

from spacy_tallor.api.export_rules import export_rules
from spacy_tallor.cli import app
from spacy_tallor.errors import InputError
from spacy_tallor.rules import Rule

TERMS = ["5 - ht", "inc.", "salt", "eggs", "fatty acid", "arm dealer", "Ca(2+)", "Crohn's disease"]
COMPOUND = [
    'TokenString="aspirin" or TokenString="ASA" -> Drug',
    'TokenString="lead" and POSTag="NOUN" -> Metal',
    'POSTag="NUM NOUN" -> Amount',
]
CONTEXT = [
    'PreNgram="dose of" and POSTag="NOUN" -> Drug',
    'TokenString="lead" and not PostNgram="to" -> Drug',
    'TokenString="tin" or DependencyRel="of" -> Metal',
]
TEXTS = [
    "Both 5-HT and 5 - ht bind Ca(2+), says Acme Inc. and ACME INC. too.",
    "She salted the egg with two salts and fatty\nacids, not eggs.",
    "The arms dealers lead us to the lead in Aspirin, or asa.",
    "Mary has Crohn\u2019s disease.",
    "A catalyst is no saltpetre.",
]


def load(name):
    return spacy.blank("en") if name == "blank" else spacy.load(name, exclude=["ner"])


def found(doc, key):
    return {(span.text, span.start, span.label_) for span in doc.spans[key]}


@pytest.mark.parametrize(
    ("base", "lines", "count"), [("blank", COMPOUND[:1], 9), ("en_core_web_sm", COMPOUND, 15)]
)
def test_span_ruler_finds_what_rule_labeler_finds(tmp_path, base, lines, count):
    rules = [*(Rule.for_term(term, "Term") for term in TERMS), *map(Rule.parse, lines)]
    nlp = load(base)
    assert export_rules(rules, tmp_path / "p.jsonl", base=nlp) == (rules, [])
    nlp.add_pipe("rule_labeler").add_rules(rules)
    ruler = nlp.add_pipe("span_ruler", config={"validate": True})
    ruler.add_patterns(list(srsly.read_jsonl(tmp_path / "p.jsonl")))
    docs = list(nlp.pipe(TEXTS))
    assert [found(doc, "ruler") for doc in docs] == [found(doc, "rules") for doc in docs]
    assert sum(len(doc.spans["ruler"]) for doc in docs) >= count
    assert set(ruler.ids) == {rule.id for rule in rules}


def test_a_case_folded_rule_finds_the_german_spelling(tmp_path):
    nlp = spacy.blank("de")
    export_rules({"LOC": ["hauptstrasse"]}, tmp_path / "p.jsonl", base=nlp)
    nlp.add_pipe("span_ruler").add_patterns(list(srsly.read_jsonl(tmp_path / "p.jsonl")))
    assert found(nlp("Die Hauptstraße"), "ruler") == {("Hauptstraße", 1, "LOC")}


def test_the_command_counts_the_rest(tmp_path):
    rules, output = tmp_path / "rules.txt", tmp_path / "p.jsonl"
    rules.write_text("\n".join(['TokenString="tin" -> Metal', COMPOUND[2], *CONTEXT]))
    arguments = ["export-rules", str(rules), "--output", str(output), "--base", "blank:en"]
    log = CliRunner().invoke(app, arguments).output
    assert "4 rules test context" in log
    assert "patterns of 1 rules" in log
    assert json.loads(output.read_text())["pattern"] == [{"LOWER": "tin"}]


def test_no_file_is_written_without_a_pattern(tmp_path):
    with pytest.raises(InputError, match="No rule can be a pattern"):
        export_rules(CONTEXT, tmp_path / "p.jsonl", base="blank:en")
    assert not list(tmp_path.iterdir())
