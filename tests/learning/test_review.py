"""Questions, what answers teach, doubts about seeds, and suggestions, on vectors of known kinds."""

import numpy as np
import pytest
from toy_lexicon import KINDS, build

from spacy_tallor import Feedback, InputError, Rule, bootstrap, read_seeds, suggest
from spacy_tallor.learning.questions import choose_questions
from spacy_tallor.learning.seeds.doubts import ABSENT, doubt_seeds
from spacy_tallor.lexicon.corrections import Answer, correct
from spacy_tallor.report.findings import Item
from spacy_tallor.text.spans import LabelledSpans, pack

term = Rule.for_term
SEEDS = {"A": KINDS["drug"][:5], "B": KINDS["ill"][:5]}


def test_an_answer_moves_only_the_names_like_it():
    spans = pack(range(4), range(1, 5))
    judged = LabelledSpans(spans, np.zeros(4, int), np.array([0.05, 0.05, 0.05, -0.05]))
    vectors = np.array([[1, 0, 0], [0.9, 0.4, 0], [0, 0, 1], [0, 0, 1]])

    def names_after(*answer):
        return (correct(judged, np.arange(4), vectors, [Answer(*answer)]).scores > 0).tolist()

    assert names_after(spans[:1], 0, False) == [False, False, True, False]
    assert names_after(spans[2:3], 0, True) == [True, True, True, True]


def test_the_commonest_open_name_is_asked_first_and_a_settled_one_never():
    def ask(**options):
        seeding, lexicon = build(SEEDS, extra=["we had drugfe ."] * 60, **options)
        return [q.item.rule for q in choose_questions(lexicon.names, [], seeding, lexicon)]

    first = ask()
    assert first[0] == term("drugfe", "A")
    assert set(read_seeds(SEEDS)).isdisjoint(first)
    assert term("drugfe", "A") not in ask(rejected=(term("drugfe", "A"),))


def test_seeds_that_are_absent_mislabelled_or_no_names_get_warnings():
    seeding, lexicon = build({**SEEDS, "A": [*SEEDS["A"], "illfe", "zaa", "nowhere"]})
    items = [Item(rule, seeding.index.match([rule.condition])[0]) for rule in seeding.given]
    doubted = doubt_seeds(items, {item.rule.id for item in items}, lexicon, {})
    assert {item.rule.term: item.warning for item in doubted if item.warning} == {
        "illfe": "It looks more like B than A.",
        "zaa": "It is unlike the other seeds of A.",
        "nowhere": ABSENT,
    }


def test_a_rejection_with_a_misspelt_label_is_an_error(texts, seeds, config):
    with pytest.raises(InputError, match=r"ANIMALS.*Write ANIMAL,"):
        bootstrap(texts, seeds, config=config, feedback=Feedback((), (term("owl", "ANIMALS"),)))


def test_suggestions_are_a_seeds_file_in_which_text_stays_text(texts, config, tmp_path):
    path, seeds = tmp_path / "seeds.csv", {"ANIMAL": ["fox", "=owl"]}
    options = {"base": "blank:en", "config": [config, {"likeness": {"threshold": 0.0}}]}
    found = suggest(texts, seeds, count=3, output=path, **options)
    assert [one.term for one in found[:2]] == seeds["ANIMAL"]
    assert len({one.term for one in found}) == 5
    for one in (found[0], *found[2:]):
        assert f"[{one.term}]" in one.context
        assert one.mentions == sum(text.count(one.term) for text in texts)
    assert read_seeds(path) == [term(one.term, one.label) for one in found]
    assert ",'=owl," in path.read_text(encoding="utf-8")
    with pytest.raises(InputError, match="exists"):
        suggest(texts, seeds, output=path, **options)
