import json
from dataclasses import astuple

import pytest

from spacy_tallor.corpus import read_seeds
from spacy_tallor.errors import InputError
from spacy_tallor.rules import And, Predicate, Rule, write_rules

# Users keep such files and their ids. Never edit this one: add another for a new version.
VERSION_1 = (
    r'{"id": "fe138135daad", "label": "LOC", "condition": "TokenString=\"München\"", '
    '"iteration": 0, "lemmas": false, "version": 1}\n'
    '{"id": "7fae8b50bf8c", "label": "LOC", '
    r'"condition": "PreNgram=\"move to the\" and POSTag=\"PROPN PROPN\"", '
    '"iteration": 2, "support": 14, "precision": 0.93, "lemmas": true, "version": 1}\n'
)
MOVE = And((Predicate("PreNgram", "move to the"), Predicate("POSTag", "PROPN PROPN")))
RULES = [Rule.for_term("München", "LOC"), Rule(MOVE, "LOC", 2, 14, 0.93, True)]


def test_version_1_opens(tmp_path):
    path = tmp_path / "rules.jsonl"
    path.write_text(VERSION_1, encoding="utf-8")
    rules = read_seeds(path)
    assert list(map(astuple, rules)) == list(map(astuple, RULES))
    assert [rule.id for rule in rules] == ["fe138135daad", "7fae8b50bf8c"]


def test_file_round_trip(tmp_path):
    rules = [*RULES, Rule.parse(r'not (TokenString="a\\b" or PostNgram="\"") -> Body part')]
    write_rules(tmp_path / "rules.jsonl", rules)
    assert list(map(astuple, read_seeds(tmp_path / "rules.jsonl"))) == list(map(astuple, rules))


def test_an_edited_row_gets_a_new_id():
    rule = Rule.from_row(RULES[0].to_row() | {"label": "ORG"})
    assert rule.id == Rule.for_term("München", "ORG").id != RULES[0].id


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "format version 3.*Upgrade"),
        ({"label": None}, '"label" and "condition"'),
        ({"condition": "Paris"}, "Expected one of TokenString"),
        ({"iteration": "first"}, 'not a valid "iteration"'),
        ({"support": -1}, 'not a valid "support"'),
        ({"precision": float("nan")}, 'not a valid "precision"'),
        ({"lemmas": "no"}, 'not a valid "lemmas"'),
    ],
)
def test_bad_row(tmp_path, change, message):
    path = tmp_path / "rules.jsonl"
    path.write_text(VERSION_1 + json.dumps(RULES[0].to_row() | change), encoding="utf-8")
    with pytest.raises(InputError, match=f"rules.jsonl, line 3: .*{message}"):
        read_seeds(path)
