"""Situations that break comparable tools, and that arise only with seeds and rules."""

from itertools import permutations

import pytest
import spacy

from spacy_tallor.errors import InputError
from spacy_tallor.rules import Rule


def named(spans):
    return [f"{span.text}/{span.label_}" for span in spans]


@pytest.fixture(scope="module")
def shared():
    """A pipeline and its labeler, for tests that only swap the rules."""
    nlp = spacy.blank("en")
    return nlp, nlp.add_pipe("rule_labeler")


@pytest.fixture
def tag(shared):
    def tag(rules, text):
        nlp, labeler = shared
        labeler.initialize(rules=rules)
        return nlp(text)

    return tag


@pytest.mark.parametrize("labels", ["AB", "BA"])
def test_a_tie_goes_to_the_label_that_sorts_first(tag, labels):
    doc = tag({label: ["x"] for label in labels}, "x")
    assert (named(doc.ents), doc.spans["rules"].attrs["scores"]) == (["x/A"], [0.5])


@pytest.mark.parametrize(
    ("seeds", "winner"),
    [
        ([("a b", "Y"), ("b c", "X")], "a b/Y"),
        ([("a b", "X"), ("b c d", "Y"), ("b c d", "Z")], "b c d/Y"),
        ([("a b", "X"), ("a b", "Y"), ("b c", "Z")], "b c/Z"),
    ],
    ids=["earlier", "longer", "higher score"],
)
def test_overlap_winner_in_any_rule_order(tag, seeds, winner):
    for order in permutations(seeds):
        doc = tag([Rule.for_term(*seed) for seed in order], "a b c d")
        assert named(doc.ents) == [winner]
        assert len(doc.spans["rules"]) == 2


@pytest.mark.parametrize(
    ("seed", "mention"),
    [
        ("5 - ht", "5-HT"),
        ("5-HT", "5 - ht"),
        ("acme inc.", "Acme Inc."),
        ("acme inc.", "ACME INC."),
        ("ACME INC.", "acme inc."),
        ("ca ( 2 + )", "Ca(2+)"),
        ("[3H]a*b", "[3H]a*b"),
        ("a\\b", "A\\B"),
        ("a b c d e f g h j k l", "A B C D E F G H J K L"),
        ("new york", "New  York"),
        ("new york", "New\r\nYork"),
        ("café", "Cafe\u0301"),
        ("straße", "STRASSE"),
    ],
)
def test_a_seed_matches_however_it_is_written(tag, seed, mention):
    text = f"😀  We saw\r\n{mention} today"
    [entity] = tag({"X": [seed]}, text).ents
    assert text[entity.start_char : entity.end_char] == mention


def test_a_seed_is_no_regular_expression_and_no_part_of_a_word(tag):
    assert not tag({"X": ["a.c", "ab*", "cat", "the rapist"]}, "abc abb cats therapist").ents


def test_plurals_match_both_ways(parsing):
    parsing.get_pipe("rule_labeler").add_rules({"X": ["fatty acids", "egg", "salt"]})
    doc = parsing("She salted the eggs. One fatty acid differs from other fatty acids.")
    assert named(doc.ents) == ["eggs/X", "fatty acid/X", "fatty acids/X"]


def test_veto_in_a_context(tag):
    doc = tag(['TokenString="lead" and not PostNgram="to" -> X'], "Lead can lead to harm")
    assert named(doc.ents) == ["Lead/X"]


@pytest.mark.parametrize(
    ("rule", "missing"),
    [
        ('POSTag="NOUN" -> X', "part-of-speech tags"),
        ('DependencyRel="to" -> X', "a dependency parse"),
        (Rule(Rule.for_term("a", "X").condition, "X", lemmas=True), "lemmas"),
    ],
)
def test_missing_annotation(tag, rule, missing):
    with pytest.raises(InputError, match=f"needs {missing}.*en_core_web_sm"):
        tag([rule], "a b")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("She has acute renal\nfailure", ["renal\nfailure/X"]),
        ("acute renal\nfailure to thrive", []),
        ("She has:\nrenal\nfailure", []),
        ("She has renal\n\nfailure", []),
        ("She has renal\tfailure", []),
    ],
)
def test_a_term_crosses_only_the_line_end_of_prose(tag, text, found):
    assert named(tag({"X": ["renal failure"]}, text).ents) == found


def test_an_exact_string_needs_its_capitals(tag):
    doc = tag(['ExactString="WHO" -> ORG'], "Who knows who told the WHO")
    assert [(entity.text, entity.start) for entity in doc.ents] == [("WHO", 5)]
