import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_tallor.errors import InputError
from spacy_tallor.rules import And, Not, Or, Predicate, Rule
from spacy_tallor.rules.syntax import looks_like_rule, parse_condition

A, B, C = (Predicate("TokenString", value) for value in "abc")

values = st.lists(st.sampled_from([*'aÉ5"\\()+*#=\t 😀', "->", " and ", "||"]), min_size=1)
predicates = st.builds(
    Predicate,
    st.sampled_from(["TokenString", "PreNgram", "PostNgram", "DependencyRel"]),
    values.map("".join).filter(str.strip),
) | st.just(Predicate("POSTag", "adj noun"))


def connect(inner):
    operands = st.lists(inner, min_size=2, max_size=3).map(tuple)
    return st.builds(Not, inner) | st.builds(And, operands) | st.builds(Or, operands)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.recursive(predicates, connect, max_leaves=6), st.sampled_from(["X", "Body part", "C#"]))
def test_one_line_form_and_row_round_trip(condition, label):
    rule = Rule(condition, label)
    for copy in Rule.parse(str(rule)), Rule.from_row(rule.to_row()):
        assert (copy, str(copy), copy.id) == (rule, str(rule), rule.id)
    assert looks_like_rule(str(rule))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A or B and C", Or((A, And((B, C))))),
        ("(A or B) and C", And((Or((A, B)), C))),
        ("not A and B", And((Not(A), B))),
        ("NOT (A Or B)", Not(Or((A, B)))),
        ("((A))", A),
    ],
)
def test_precedence(text, expected):
    for name in "ABC":
        text = text.replace(name, f'tokenstring == "{name.lower()}"')
    assert parse_condition(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('TokenString="a"', "'-> LABEL' at character 16 of the rule, but found nothing"),
        ('TokenString="a" ->', "has no label"),
        ('TokenString="a" -> X # why', "comment on its own line"),
        ('TokenString="a" -> X TokenString="b" -> Y', "is not a label"),
        ('Token="a" -> X', "Expected one of TokenString, .* found 'Token'"),
        ("TokenString=a -> X", "double quotes"),
        ("TokenString=“a” -> X", "double quotes"),
        (r'TokenString="a\q" -> X', "double quotes"),
        ('TokenString=" " -> X', "empty value"),
        ('(TokenString="a" -> X', r"Expected '\)'"),
        ('TokenString="a" and -> X', "found '->'"),
        ('POSTag="NNP" -> X', "'NNP' is not a universal POS tag"),
        ("not " * 60 + 'TokenString="a" -> X', "more than 50 levels"),
    ],
)
def test_malformed_rule(text, message):
    with pytest.raises(InputError, match=message):
        Rule.parse(text)


def test_unknown_kind():
    with pytest.raises(InputError, match="'Colour' is not a predicate"):
        Predicate("Colour", "Xx")


def test_id_ignores_case_spacing_order_and_statistics():
    rule = Rule.parse('TokenString="5-HT" and PreNgram="of the" -> X')
    same = Rule(parse_condition('PreNgram="Of  the" and TokenString="5 - ht"'), "X", 3, 9, 0.5)
    assert rule.id == same.id


def test_id_depends_on_meaning():
    conditions = [A, B, Not(A), And((A, B)), Or((A, B)), Predicate("PreNgram", "a")]
    assert len({Rule(condition, label).id for condition in conditions for label in "XY"}) == 12


def test_kind_and_requirements():
    rule = Rule.parse('DependencyRel="to" and POSTag="PROPN" -> X')
    assert (rule.kind, rule.is_compound) == ("DependencyRel and POSTag", True)
    assert rule.requires == {"DEP", "POS"}
    assert Rule(A, "X").requires == set()
    assert Rule(A, "X", lemmas=True).requires == {"LEMMA"}
