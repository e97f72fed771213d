import json
import pickle
import random
import re
import time

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.matcher import Matcher as TokenMatcher
from spacy.tokens import Doc

from spacy_tallor import InputError, Rule, read_seeds
from spacy_tallor.rules import Matcher, Predicate
from spacy_tallor.rules.matching.form_index import fits
from spacy_tallor.rules.patterns import PatternMaker
from spacy_tallor.rules.shapes import possible_shapes, shared_shapes
from spacy_tallor.rules.syntax import parse_condition
from spacy_tallor.rules.wording import in_words
from spacy_tallor.text.spans import pairs
from spacy_tallor.text.words import Words

nlp = spacy.blank("en")
CVES = ["CVE-2013-6282", "CVE-2014-3153", "CVE-2015-5119", "CVE-2017-0199"]
SHAPES = [
    ("CVE-dddd-dddd", "CVE-2014-3153, cve - 2015 - 5119, CVE-2017-11882", 2),
    ("CVE-dddd-dddd+", "(CVE-2017-11882) xCVE-2017-1188 CVE-2017-118", 1),
    ("$d+ million", "$3 million, $ 40 Million, $5 millions, 6 million", 2),
    ("# mg", "2.5 mg or 1,000mg, 5 mgs, B12 mg", 2),
    ("XX-ddd", "AB-123 ЖД-456 ab-123 ABC-123", 2),
    ("Xx+ d+, dddd", "on May 5, 2020 and may 5, 2020", 1),
    ("# 'x' g", "350 x g, 350 a g", 1),
    ("'#'ddd", "order #123 or 4123", 1),
    ("dd''s", "the 90's", 1),
    ("d+:dd", "at 10:30, not 10: 30", 1),
]


def found(condition, text):
    words = Words([nlp(text) if isinstance(text, str) else text])
    condition = parse_condition(condition) if isinstance(condition, str) else condition
    spans = Matcher([condition], 8).find(words)[0]
    return [words.span(*span).text for span in pairs(spans)]


@pytest.mark.parametrize(("shape", "text", "count"), SHAPES)
def test_a_shape_and_its_patterns_find_the_same(shape, text, count):
    predicate = Predicate("Shape", shape)
    assert len(ours := found(predicate, text)) == count
    matcher = TokenMatcher(nlp.vocab, validate=True)
    matcher.add("X", PatternMaker(nlp)(predicate))
    assert sorted({span.text for span in matcher(nlp(text), as_spans=True)}) == sorted(ours)


@pytest.mark.parametrize("condition", ['Shape="CVE-dddd-dddd"', r'Regex="^CVE-\\d{4}-\\d{4}$"'])
def test_the_cuts_of_the_tokenizer_make_no_difference(condition):
    for tokens in (["CVE-2014-3153"], ["CVE", "-", "2014", "-3153"], list("CVE-2014-3153")):
        doc = Doc(nlp.vocab, ["见", *tokens, "。"], [False] * (len(tokens) + 2))
        assert found(condition, doc) == ["CVE-2014-3153"]
    assert not found(condition, Doc(nlp.vocab, list("CVE-2014-31530"), [False] * 14))


def test_a_match_has_any_length_and_crosses_no_break():
    chain = " ".join(["ab"] * 40)
    assert found('Regex="ab( ab)+"', f"{chain} c") == [chain]
    assert not found('Shape="# mg"', "5\n\nmg and 5\tmg")
    assert not found(r'Regex="5[^x]+mg"', "5\n\nmg")
    words = Words([nlp("take 5"), nlp("mg"), nlp("")])
    assert not Matcher([Predicate("Shape", "# mg")], 8)(words)


@pytest.mark.parametrize("pattern", ["a+", "a.*b", "(a|ab)( b)?", "[^a]+", "b? ?a*", "é.|a b"])
def test_a_regex_holds_of_every_span_that_it_matches_whole(pattern):
    rng = random.Random(0)
    for _ in range(50):
        tokens = rng.choices(["a", "b", "ab", "ba", "é"], k=8)
        doc = Doc(nlp.vocab, tokens, rng.choices([True, False], k=8))
        spans = (doc[start:end].text for start in range(8) for end in range(start + 1, 9))
        expected = [text for text in spans if re.fullmatch(pattern, text)]
        assert found(Predicate("Regex", pattern), doc) == expected


def test_forms_combine_with_other_predicates():
    text = "In 1999 we sold 2000 of them" + " and so on" * 9 + " by kinase"
    assert found('Shape="dddd" and PreNgram="in"', text) == ["1999"]
    assert found('Shape="dddd" and not PreNgram="in"', text) == ["2000"]
    assert found('PreNgram="by" and Regex=".*ase"', text) == ["kinase"]
    assert found('TokenString="in" and not Shape="xx"', f"{text} in") == ["In"]


@pytest.mark.parametrize("pattern", ["(a+)+b", "(a| )*c", ".*"])
def test_no_pattern_makes_the_search_explode(pattern):
    doc = Doc(nlp.vocab, ["a" * 40] * 5000)
    start = time.process_time()
    assert len(found(Predicate("Regex", pattern), doc)) == (pattern == ".*")
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('Regex="(a" -> X', "not a valid Regex .missing"),
        ('Regex="(?<=a)b" -> X', "no lookaround"),
        (r'Regex="\bcat" -> X', r"write \\\\b"),
        (r'Regex="\d+" -> X', "double quotes"),
        ("Shape=dddd -> X", "double quotes"),
        ('Shape="d\'s" -> X', "unclosed"),
        ('{"label": "X", "pattern": [{"TEXT": {"REGEX": "("}}]}', "not a token pattern"),
        ('{"label": "X", "pattern": ["a"]}', "not a token pattern"),
    ],
)
def test_a_bad_form_is_refused_with_its_line(write, line, message):
    with pytest.raises(InputError, match=rf"seeds.txt.*2.*{message}"):
        read_seeds(write("seeds.txt", f'Shape="d" -> X\n{line}\n'))


def test_a_term_may_hold_the_word_shape(write):
    rules = read_seeds(write("s.tsv", "label\tterm\nX\tcell shape (round)\nX\tshape (flat)\n"))
    assert [rule.term for rule in rules] == ["cell shape (round)", "shape (flat)"]


def test_case_tells_classes_apart_but_not_text():
    assert Rule.parse('Shape="# MG" -> X').id == Rule.parse("shape=\"#  'mg'\" -> X").id
    assert Predicate("Shape", "Xd") != Predicate("Shape", "xd")
    assert Predicate("Regex", r"\d") != Predicate("Regex", r"\D")
    assert in_words(Predicate("Shape", "# mg")) == 'it has the shape "# mg" (# is a number)'


@pytest.mark.parametrize(
    "pattern",
    [
        [{"TEXT": {"REGEX": r"^CVE-\d+"}}, {"ORTH": "-"}, {"IS_DIGIT": True}],
        [{"lower": {"regex": "(?<!c)ill"}}],
        [{"SHAPE": "Xxxxx", "OP": "+"}],
        [{"ORTH": "$", "OP": "?"}, {"LIKE_NUM": True}, {"LOWER": {"IN": ["million", "mg"]}}],
    ],
)
def test_a_token_pattern_matches_what_spacy_would(write, pattern):
    doc = nlp("Alexander Hamilton paid $3 million for ten mg, 1/2 mg and CVE-2014-3153.")
    [rule] = read_seeds(write("s.jsonl", json.dumps({"label": "X", "pattern": pattern})))
    matcher = TokenMatcher(nlp.vocab)
    matcher.add("X", [pattern])
    expected = [doc[start:end].text for _, start, end in sorted(matcher(doc))]
    assert found(str(rule.condition), doc) == expected != []
    [exported] = PatternMaker(nlp)(rule.condition)
    assert json.dumps(exported).lower().count("{") == json.dumps(pattern).count("{")


def test_a_labeler_with_forms_is_saved_and_pickled(tmp_path):
    own = spacy.blank("en")
    pattern = {"label": "C", "pattern": [{"LIKE_NUM": True}, {"LOWER": "kg"}]}
    own.add_pipe("rule_labeler").add_rules(['Shape="#%" -> A', 'Regex="x+" -> B', pattern])
    own("ten kg")
    own.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(own))):
        assert [entity.label_ for entity in copy("5% xx ten kg").ents] == ["A", "B", "C"]
        assert not copy("").ents


@pytest.mark.parametrize(
    ("terms", "shapes"),
    [
        (CVES, ["CVE-dddd-dddd+"]),
        (["5 mg", "20mg", "aspirin"], ["# mg"]),
        (["$3 million", "$2.5 million"], ["$# million"]),
        (["12%", "0.5%"], ["#%"]),
        (["5 min", "10 min", "1 hour"], ["# min", "# hour"]),
        (["AB-1234", "XY-5678", "QR-9012"], ["XX-dddd+"]),
        (["2020-01-05", "1999-12-31", "2004-07-14"], ["dddd-d+-d+"]),
        (["5 March 2020", "12 June 1999", "1 May 2004"], ["d+ Xx+ dddd+"]),
        (["350 x g", "10,000 X g"], ["# 'x' g"]),
        (["aspirin", "morphine", "warfarin"], []),
        (["John Smith", "Mary Jones", "Ann Lee"], []),
        (["1997", "1998", "2.5", "-4", "20 000", "3,000"], []),
        (["BRCA2", "RAD51", "TP53", "Xbox 360", "Nokia 3310", "Boeing 747", "oak", "ivy"], []),
        (["5 mg", "5 MG"], []),
        (["Apollo 11", "Apollo 13", *("a" * n for n in range(1, 200))], []),
    ],
)
def test_terms_give_a_shape_only_on_strong_evidence(terms, shapes):
    assert [shape.value for shape in shared_shapes(terms)] == shapes


def test_no_shape_fits_another_label():
    assert not shared_shapes(["10-year", "5-year"], ["30 - Year"])
    assert shared_shapes(["10-year", "5-year"], ["30 years"])


def test_a_corpus_may_judge_a_looser_shape():
    assert [shape.value for shape in possible_shapes(["BRCA2", "RAD51", "TP53"])] == ["X+d+"]


@given(*[st.text("dXxa#+'\u2019 -.µ℃ß年\u0301", max_size=5)] * 2)
def test_a_shape_fits_the_terms_that_it_came_from(before, after):
    terms = [f"{before}{number}{after}" for number in (12, 345)]
    for shape in shared_shapes(terms):
        assert all(fits(parse_condition(str(shape)), term) for term in terms)
