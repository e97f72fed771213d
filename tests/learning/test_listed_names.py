"""What the user lists or rejects holds in every pipeline that comes of a run."""

import json
import re
from functools import partial

import numpy as np
import pytest
import spacy

from spacy_tallor import Feedback, Rule, bootstrap, distill
from spacy_tallor.text.spans import LabelledSpans, pack, pairs
from spacy_tallor.text.words import Words

term = Rule.for_term
ACRONYMS = [
    "The WHO said that the US has AIDS, and NO is a gas that IT sells in May.",
    "Those who told us about hearing aids had no idea that it may rain.",
    "We saw the heron eat an apple, and a man from Apple took an Aspirin.",
    *["She took aspirin with the water."] * 6,
]


def named(nlp, text):
    return [(entity.text, entity.label_) for entity in nlp(text).ents]


def texts_of(nlp, text):
    return [entity.text for entity in nlp(text).ents]


def strict(nlp):
    """Only the listed names are left."""
    nlp.pipeline[-1][1].threshold = 1.0
    return nlp


@pytest.fixture(scope="module")
def learn(config):
    return partial(bootstrap, config=[config, {"loop": {"max_iterations": 1}}])


@pytest.fixture(scope="module")
def listed(learn, texts, seeds, tmp_path_factory):
    seeds = {"ANIMAL": [*seeds["ANIMAL"], "okapi", "CDC"], "PLANT": [*seeds["PLANT"], "vitamin K"]}
    rules = [term(name, label) for label in seeds for name in seeds[label]]
    rules.append(Rule.parse('TokenString="lead" and not PreNgram="live in" -> PLANT'))
    feedback = Feedback((term("pine", "PLANT"), term("hare", "PLANT")), (term("owl", "ANIMAL"),))
    more = ["He took vitamin K.", "Two foxes ran.", "She lives in lead."]
    output = tmp_path_factory.mktemp("listed")
    return learn([*texts, *more], rules, feedback=feedback, output=output), output


def test_listed_names_hold_in_every_copy_of_the_tagger(listed, texts, config):
    result, output = listed
    host = spacy.load("en_core_web_sm", exclude=["ner"])
    host.add_pipe("span_tagger", source=spacy.load(output / "pipeline"))
    student = distill(output, texts[:40], config=config)
    for nlp in (spacy.load(output / "pipeline"), host, student):
        nlp.get_pipe("span_tagger").threshold = 0.0
        assert ("owl", "ANIMAL") not in named(nlp, texts[0].replace("the", "the owl", 1))
        doc = strict(nlp)("Okapi, foxes and a hare ate lead by the PINE. It lives in lead.")
        assert [(e.text, e.label_, e._.score) for e in doc.ents] == [
            ("Okapi", "ANIMAL", 1),
            ("foxes", "ANIMAL", 1),
            ("hare", "PLANT", 1),
            ("lead", "PLANT", 1),
            ("PINE", "PLANT", 1),
        ]
    assert len(repr(result)) < 100


def test_every_mention_of_a_listed_name_in_the_corpus_has_its_label(listed, texts):
    entities = [e for doc in listed[0].nlp.pipe(texts) for e in doc.ents if "hare" in e.text]
    assert {(e.text, e.label_) for e in entities} == {("hare", "PLANT")}
    assert len(entities) == sum("hare" in text for text in texts)


def test_a_seed_before_a_full_stop_occurs(listed):
    _, output = listed
    assert ("vitamin K", "PLANT") in named(spacy.load(output / "pipeline"), "Vitamin A, vitamin K.")
    assert {seed["text"]: seed["support"] for seed in page(output)["seeds"]}["vitamin K"] == 1


def test_a_definition_never_removes_a_listed_name(listed):
    nlp = strict(spacy.load(listed[1] / "pipeline"))
    text = "Then the Centers for Disease Control (CDC) said so. The CDC left."
    assert named(nlp, text) == [("CDC", "ANIMAL")] * 2


@pytest.mark.parametrize(
    ("text", "guess", "expected"),
    [
        ("a Scots pine fell", (1, 3), ["Scots pine"]),
        ("a pine - tree fell", (1, 4), ["pine - tree"]),
        ("a pine oak fell", (1, 3), ["pine", "oak"]),
        ("a pine; elm fell", (1, 4), ["pine"]),
        ("a pine. fell", (1, 3), ["pine"]),
        ("a big vitamin K pill", (1, 3), ["vitamin K"]),
        ("a vitamin K pill", (1, 2), ["vitamin K"]),
    ],
)
def test_only_a_longer_name_wins_against_a_listed_one(listed, text, guess, expected):
    nlp = listed[0].nlp
    words = Words([nlp.make_doc(text)])
    guesses = LabelledSpans(pack(*np.array([guess]).T), np.zeros(1, np.int64), np.float32([0.9]))
    found = nlp.get_pipe("span_tagger").decode(words, guesses)
    assert [words.span(*span).text for span in pairs(found.spans)] == expected


def test_a_listed_name_that_is_learned_as_something_else_gets_a_warning(learn, texts, caplog):
    animals = 'PreNgram="saw the" and PostNgram="run" -> ANIMAL'
    rare = "We saw the pine marten run under the oak in the morning."
    seeds = [animals, *(str(term(n, "ANIMAL")) for n in ("fox", "pine marten"))]
    result = learn([*texts, *[rare] * 20], [*seeds, term("oak", "PLANT"), term("marten", "PLANT")])
    assert re.search(r"marten.* -> PLANT.*takes 20 of its 20 mentions for ANIMAL", caplog.text)
    assert ("marten", "PLANT") in named(strict(result.nlp), "A marten ran.")


@pytest.mark.parametrize("base", ["en_core_web_sm", "blank:en"])
def test_case_counts_where_it_tells_a_name_from_a_word(learn, texts, seeds, base):
    names = ["WHO", "US", "AIDS", "NO", "IT", "May", "Apple"]
    seeds = {"ANIMAL": ["Fox", "Heron", "Aspirin", "badger", "Okapi"], "NAME": names}
    nlp = learn([*texts, *ACRONYMS], seeds, base=base).nlp
    nlp.get_pipe("span_tagger").threshold = 0.0
    assert not {*named(nlp, " ".join(ACRONYMS))} & {(name.lower(), "NAME") for name in names}
    assert texts_of(strict(nlp), ACRONYMS[0]) == names[:-1]
    assert texts_of(nlp, ACRONYMS[1]) == []
    assert texts_of(nlp, ACRONYMS[2]) == ["heron", "Apple", "Aspirin"]
    others = ["ASPIRIN", "aspirin", "fox", "BADGER", "okapi", "APPLE"]
    assert texts_of(nlp, ", ".join(others)) == others


def test_seeds_that_were_all_typed_in_capitals_match_in_any_case(learn, texts):
    nlp = learn(texts, {"ANIMAL": ["FOX", "OWL", "BADGER"]}).nlp
    assert texts_of(strict(nlp), "A fox, an Owl and a badger.") == ["fox", "Owl", "badger"]


def test_rejections_follow_the_same_rule_in_every_round(learn, texts, tmp_path):
    def run(*rejected):
        feedback = Feedback(rejected=tuple(term(name, "NAME") for name in rejected))
        seeds = {"NAME": ["WHO", "US", "aspirin", "fox"]}
        nlp = learn([*texts, *ACRONYMS], seeds, feedback=feedback, output=tmp_path).nlp
        return texts_of(strict(nlp), "WHO, who, US, us, ASPIRIN, aspirin and a fox")

    assert run("who", "ASPIRIN") == ["WHO", "US", "fox"]
    assert run("US") == ["WHO", "fox"]


def test_two_spellings_may_have_two_labels_if_case_counts(learn, texts):
    seeds = {"FRUIT": ["apple"], "FIRM": ["Apple"]}
    nlp = strict(learn([*texts, *ACRONYMS], seeds).nlp)
    assert named(nlp, ACRONYMS[2]) == [("apple", "FRUIT"), ("Apple", "FIRM")]


def test_a_long_list_holds(learn, texts, seeds, tmp_path):
    many = [f"zq{number}x" for number in range(100_000)]
    learn(texts, {**seeds, "CODE": [*many, "morning"]}, base="blank:en", output=tmp_path)
    nlp = strict(spacy.load(tmp_path / "pipeline"))
    assert named(nlp, "zq99999x or zq99999y") == [("zq99999x", "CODE")]


def page(output):
    text = (output / "report.html").read_text(encoding="utf-8")
    return json.loads(re.search('application/json">(.*)</script>', text)[1])


@pytest.mark.parametrize("change", [{}, {"fine_tuning": {"when": "end", "learn_rate": 0.003}}])
def test_the_report_shows_what_the_saved_pipeline_gives(texts, seeds, config, tmp_path, change):
    bootstrap(texts[:30], seeds, config=[config, change], output=tmp_path)
    nlp, content = spacy.load(tmp_path / "pipeline"), page(tmp_path)
    for passage in content["passages"]:
        shown = [(p[0], content["labels"][p[1]], p[2]) for p in passage["parts"] if len(p) > 1]
        given = nlp(texts[passage["number"] - 1]).ents
        assert shown == [(e.text, e.label_, round(e._.score, 2)) for e in given]
    assert sum(content["entities"]) == sum(len(doc.ents) for doc in nlp.pipe(texts[:30]))
