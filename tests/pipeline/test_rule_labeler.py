import pytest
import spacy
from spacy.training import Example

from spacy_tallor.errors import InputError
from spacy_tallor.rules import Rule


def build(rules, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("rule_labeler", config=config).add_rules(rules)
    return nlp


def named(spans):
    return [f"{span.text}/{span.label_}" for span in spans]


def test_majority_vote_and_its_explanation():
    lines = [
        'TokenString="paris" -> LOC',
        'PreNgram="miss" -> PER',
        'TokenString="paris" and PreNgram="miss" -> PER',
    ]
    ids = [Rule.parse(line).id for line in lines]
    doc = build(lines)("Paris met Miss Paris")
    group = doc.spans["rules"]
    assert named(group) == ["Paris/LOC", "Paris/PER"]
    assert group.attrs["scores"] == pytest.approx([1, 2 / 3])
    assert group.attrs["rules"] == [ids[:1], sorted(ids)]


def test_the_threshold_drops_a_span_with_its_explanation():
    rules = [Rule.for_term(*seed) for seed in [("a b", "X"), ("a b", "Y"), ("b", "Z")]]
    doc = build(rules, threshold=0.6)("a b")
    assert named(doc.ents) == named(doc.spans["rules"]) == ["b/Z"]
    attrs = doc.spans["rules"].attrs
    assert (attrs["scores"], attrs["rules"]) == ([1], [[rules[2].id]])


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


def test_inspect_and_remove():
    nlp = build({"Y": ["a", "A"], "X": ["b"]})
    labeler, rule = nlp.get_pipe("rule_labeler"), Rule.for_term("a", "Y")
    assert (len(labeler), labeler.labels, labeler[rule.id]) == (2, ("X", "Y"), rule)
    labeler.remove(rule.id)
    assert (labeler.labels, named(nlp("a b").ents)) == (("X",), ["b/X"])
    with pytest.raises(InputError, match=f"no rule with the id '{rule.id}'"):
        labeler.remove(rule.id)


def test_no_match_reaches_into_the_next_doc():
    nlp = build(['TokenString="new york" -> X', 'PreNgram="in" -> Y'], max_width=2)
    docs = nlp.pipe(["", "New", "York in", " ", "in New York now", "in Rome"])
    assert [named(doc.ents) for doc in docs] == [[], [], [], [], ["New York/X"], ["Rome/Y"]]


def test_an_error_goes_to_the_pipelines_handler():
    nlp = spacy.blank("en")
    nlp.add_pipe("rule_labeler")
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


def test_a_damaged_saved_rule_is_located(tmp_path):
    labeler = build({"X": "a"}).get_pipe("rule_labeler")
    labeler.to_disk(tmp_path)
    with (tmp_path / "rules.jsonl").open("a") as file:
        file.write("{}\n")
    with pytest.raises(InputError, match=r"rules\.jsonl, line 2"):
        labeler.from_disk(tmp_path)
