import subprocess
import sys
from itertools import permutations

import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example

from spacy_tallor.errors import InputError
from spacy_tallor.rules import Rule


def build(rules, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("rule_labeler", config=config).add_rules(rules)
    return nlp


def named(spans):
    return [f"{span.text}/{span.label_}" for span in spans]


@pytest.fixture(scope="module")
def english():
    return spacy.load("en_core_web_sm", exclude=["ner"])


@pytest.fixture
def parsing(english):
    english.add_pipe("rule_labeler")
    yield english
    english.remove_pipe("rule_labeler")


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


def test_majority_vote_and_its_explanation(tag):
    lines = [
        'TokenString="paris" -> LOC',
        'PreNgram="miss" -> PER',
        'TokenString="paris" and PreNgram="miss" -> PER',
    ]
    ids = [Rule.parse(line).id for line in lines]
    doc = tag(lines, "Paris met Miss Paris")
    group = doc.spans["rules"]
    assert named(group) == ["Paris/LOC", "Paris/PER"]
    assert group.attrs["scores"] == pytest.approx([1, 2 / 3])
    assert group.attrs["rules"] == [ids[:1], sorted(ids)]


@pytest.mark.parametrize("labels", ["AB", "BA"])
def test_a_tie_goes_to_the_label_that_sorts_first(tag, labels):
    doc = tag(dict.fromkeys(labels, "x"), "x")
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
    ("config", "expected"),
    [
        ({}, ["New York/GPE", "Zoë/PER", "Rome/X"]),
        ({"overwrite": True}, ["York Times/X", "Zoë/PER", "Rome/X"]),
        ({"annotate_ents": False}, ["New York/GPE", "Zoë/PER"]),
    ],
)
def test_earlier_entities(config, expected):
    nlp = build({"X": ["york times", "rome"]}, spans_key="mine", **config)
    doc = nlp.make_doc("New York Times Zoë Rome")
    doc.ents = [Span(doc, 0, 2, "GPE"), Span(doc, 3, 4, "PER")]
    assert named(nlp(doc).ents) == expected
    assert named(doc.spans["mine"]) == ["York Times/X", "Rome/X"]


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


def test_rules_on_a_real_parse(parsing):
    rule = 'DependencyRel="move||to" and POSTag="PROPN PROPN" -> LOC'
    parsing.get_pipe("rule_labeler").add_rules([rule])
    assert named(parsing("He moved to the United States in 1916.").ents) == ["United States/LOC"]


def test_adding_rules_runs_no_component_after_the_lemmatizer(parsing):
    second = parsing.add_pipe("rule_labeler", name="second")
    try:
        second.add_rules({"X": ["eggs"]})
    finally:
        parsing.remove_pipe("second")
    assert list(map(str, second.rules)) == ['TokenString="eggs" or TokenString="egg" -> X']


def test_veto_in_a_context(tag):
    doc = tag(['TokenString="lead" and not PostNgram="to" -> X'], "Lead can lead to harm")
    assert named(doc.ents) == ["Lead/X"]


def test_inspect_and_remove():
    nlp = build({"Y": ["a", "A"], "X": ["b"]})
    labeler, rule = nlp.get_pipe("rule_labeler"), Rule.for_term("a", "Y")
    assert (len(labeler), labeler.labels, labeler[rule.id]) == (2, ("X", "Y"), rule)
    labeler.remove(rule.id)
    assert (labeler.labels, named(nlp("a b").ents)) == (("X",), ["b/X"])
    with pytest.raises(InputError, match=f"no rule with the id '{rule.id}'"):
        labeler.remove(rule.id)


@pytest.mark.parametrize("text", ["", " \n ", "nothing"])
def test_nothing_to_find(tag, text):
    doc = tag(['TokenString="x" -> X', 'PreNgram="y" -> X'], text)
    assert not doc.ents
    assert doc.spans["rules"].attrs == {"scores": [], "rules": []}


@pytest.mark.parametrize(
    "before", ["word " * 20_000, "x" * 20_000, " " * 20_000], ids=["words", "token", "blanks"]
)
def test_a_name_far_into_the_text(tag, before):
    assert named(tag({"X": ["rome"]}, before + " Rome").ents) == ["Rome/X"]


@pytest.mark.parametrize("options", [{}, {"batch_size": 2}, {"batch_size": 2, "n_process": 2}])
def test_batches_give_the_same(options):
    nlp = build(['TokenString="new york" -> X', 'PreNgram="in" -> Y'], max_width=2)
    texts = ["", "New", "York in", " ", "in New York now", "in Rome"]

    def summary(doc):
        return named(doc.ents), named(doc.spans["rules"]), doc.spans["rules"].attrs

    alone = [summary(nlp(text)) for text in texts]
    assert [ents for ents, *_ in alone] == [[], [], [], [], ["New York/X"], ["Rome/Y"]]
    assert list(map(summary, nlp.pipe(texts, **options))) == alone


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


def test_no_rules():
    nlp = spacy.blank("en")
    nlp.add_pipe("rule_labeler")
    with pytest.raises(InputError, match="add_rules"):
        list(nlp.pipe(["a"]))
    failed = []
    nlp.set_error_handler(lambda name, pipe, docs, error: failed.append(name))
    assert (list(nlp.pipe(["a"])), failed) == ([], ["rule_labeler"])


def test_bad_width():
    with pytest.raises(InputError, match="max_width of rule_labeler"):
        build({"X": "a"}, max_width=0)


def test_initialize_from_a_config(tmp_path):
    (tmp_path / "seeds.tsv").write_text("label\tterm\nLOC\tRome\n")
    nlp = build({"OLD": "in"})
    nlp.config["initialize"]["components"]["rule_labeler"] = {"rules": str(tmp_path / "seeds.tsv")}
    nlp.initialize()
    assert named(nlp("in Rome").ents) == ["Rome/LOC"]


def test_evaluate():
    nlp = build({"LOC": ["rome"]})
    gold = {"entities": [(0, 4, "LOC"), (9, 13, "LOC")]}
    scores = nlp.evaluate([Example.from_dict(nlp.make_doc("Rome and Oslo"), gold)])
    assert (scores["ents_p"], scores["ents_r"]) == (1, 0.5)


def test_bytes_round_trip():
    rule = Rule(Rule.for_term("Zürich", "LOC").condition, "LOC", 2, 5, 0.8)
    copy = build({"OLD": "in"}).from_bytes(build([rule]).to_bytes())
    assert [r.to_row() for r in copy.get_pipe("rule_labeler").rules] == [rule.to_row()]
    assert named(copy("in Zürich").ents) == ["Zürich/LOC"]


def test_load_a_moved_folder_in_a_new_process(tmp_path):
    build(['PreNgram="in" -> LOC'], max_width=1).to_disk(tmp_path / "saved")
    (tmp_path / "saved").rename(tmp_path / "moved")
    code = "import spacy; print(*spacy.load('moved')('in Rome today').ents)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"Rome"


def test_a_damaged_saved_rule_is_located(tmp_path):
    labeler = build({"X": "a"}).get_pipe("rule_labeler")
    labeler.to_disk(tmp_path)
    with (tmp_path / "rules.jsonl").open("a") as file:
        file.write("{}\n")
    with pytest.raises(InputError, match=r"rules\.jsonl, line 2"):
        labeler.from_disk(tmp_path)
