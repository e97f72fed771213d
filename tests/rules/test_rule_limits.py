import json
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_tallor import InputError, Rule, read_seeds
from spacy_tallor.rules import And, Not, Or, Predicate
from spacy_tallor.rules.conditions import MAX_NESTING

FOX = 'TokenString="fox"'
LEXEMES = [FOX, 'POSTag="X"', "PreNgram=", '"\\ud800"', "\ud800", "not", "and", "or", *'()"\\=\n']


def nest(depth):
    leaf = Predicate("TokenString", "fox")
    steps = [Not, lambda inner: And((leaf, inner)), lambda inner: Or((inner, leaf))]
    return reduce(lambda inner, level: steps[level % 3](inner), range(depth), leaf)


def test_the_deepest_condition_is_read_back_and_a_deeper_one_cannot_be_built():
    rule = Rule(nest(MAX_NESTING), "X")
    assert Rule.parse(str(rule)) == Rule.from_row(rule.to_row()) == rule
    with pytest.raises(InputError, match="more than 50 levels"):
        nest(MAX_NESTING + 1)


@pytest.mark.parametrize(
    "condition",
    [
        "(" * 100_000,
        "not " * 100_000,
        # Each pair of parentheses holds two levels, which the saved form spells out.
        f"{FOX} or {FOX} and (" * 30 + FOX + ")" * 30,
    ],
    ids=["parentheses", "not", "precedence"],
)
def test_deep_nesting_is_refused_in_a_rules_file(condition, tmp_path):
    (path := tmp_path / "rules.jsonl").write_text(
        json.dumps({"label": "X", "condition": condition})
    )
    with pytest.raises(InputError, match="more than 50 levels"):
        read_seeds(path)


def test_deeply_nested_json_is_refused(tmp_path):
    (path := tmp_path / "rules.jsonl").write_text('{"label": "X", "condition": ' + "[" * 100_000)
    with pytest.raises(InputError, match="JSON"):
        read_seeds(path)


@pytest.mark.parametrize("text", ['TokenString="\\ud800" -> X', f"{FOX} -> \ud800"], ids=ascii)
def test_a_rule_that_could_not_be_saved_is_refused(text):
    with pytest.raises(InputError, match="not a Unicode character"):
        Rule.parse(text)


def test_a_connective_needs_an_operand():
    with pytest.raises(InputError, match="And has no operands"):
        And(())


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(LEXEMES) | st.text(max_size=2), max_size=8).map(" ".join))
def test_any_text_gives_an_input_error_or_a_rule_that_is_read_back(text):
    try:
        rule = Rule.parse(f"{text} -> X")
    except InputError:
        return
    assert Rule.parse(str(rule).encode().decode()) == rule
