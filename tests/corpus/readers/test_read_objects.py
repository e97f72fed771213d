import copy
import json

import numpy as np
import pandas as pd
import pytest
import spacy

from spacy_tallor import convert, read_seeds, tag
from spacy_tallor.corpus import read_corpus, read_labelled
from spacy_tallor.errors import InputError

TEXTS = ["Rome fell", "Zoë left"]
SPAN = {"start": 0, "end": 4, "label": "LOC"}
CORPORA = {
    "generator": lambda: (text for text in TEXTS),
    "array": lambda: np.array(TEXTS),
    "series": lambda: pd.Series(TEXTS, index=["a", "b"]),
    "frame": lambda: pd.DataFrame({"id": ["a", "b"], "Text": TEXTS}),
    "frame with one column of strings": lambda: pd.DataFrame({"n": [1, 2], "body": TEXTS}),
    "rows": lambda: pd.DataFrame({"text": TEXTS}).itertuples(),
    "dicts": lambda: [{"text": text} for text in TEXTS],
    "contexts": lambda: zip(TEXTS, [7, {"id": 8}], strict=True),
    "ids": lambda: dict(zip("ab", TEXTS, strict=True)),
    "items": lambda: dict(zip("ab", TEXTS, strict=True)).items(),
    "columns": lambda: {"text": TEXTS, "n": [1, 2]},
    "columns by index": lambda: pd.DataFrame({"text": TEXTS}).to_dict(),
}


@pytest.mark.parametrize("kind", CORPORA)
def test_every_corpus_is_tagged_alike(kind):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "Rome"}])
    found = [(row["text"], len(row["spans"])) for row in tag(nlp, CORPORA[kind]())]
    assert found == [("Rome fell", 1), ("Zoë left", 0)]
    assert {type(text) for text, _ in found} == {str}


@pytest.mark.parametrize(
    "item",
    [
        {"text": "Rome fell", "spans": [SPAN]},
        {"text": "Rome fell", "label": [(np.int64(0), np.int64(4), "LOC")]},
        {"tokens": np.array(["Rome", "fell"]), "ner_tags": ("B-LOC", "O")},
        {
            "data": {"text": "Rome fell"},
            "annotations": [{"result": [{"value": SPAN | {"labels": ["LOC"]}}]}],
        },
        ("Rome fell", {"entities": [(0, 4, "LOC")]}),
        ["Rome fell", [SPAN]],
        ("Rome fell", [(0, 4, "LOC")]),
    ],
)
def test_gold_is_read_and_left_as_it_was(item):
    before = repr(copy.deepcopy(item))
    [record] = read_labelled([item])
    assert (record.text, record.mentions) == ("Rome fell", ((0, 4, "LOC"),))
    assert repr(item) == before


def test_contexts_and_ids_become_fields():
    pairs = [("a b", "news"), ("b", {"id": 1}), (spacy.blank("en")("c"), 2)]
    assert [r.fields for r in read_corpus(pairs)] == [
        {"context": "news"},
        {"id": 1},
        {"context": 2},
    ]
    assert [r.fields for r in read_corpus({"x": "a", 2: {"text": "b"}})] == [{"id": "x"}, {"id": 2}]
    assert [r.fields for r in read_corpus({"text": "a", "id": "x"})] == [{"id": "x"}]


def test_a_frame_keeps_its_rows_and_gives_plain_fields(tmp_path, caplog):
    columns = {
        "text": ["Rome fell", None],
        "spans": [[SPAN], np.nan],
        "n": pd.array([1, None], dtype="Int64"),
        "day": pd.to_datetime(["2020-01-02", None]),
    }
    convert(pd.DataFrame(columns, index=pd.Index([7, 8], name="id")), tmp_path / "a.jsonl")
    first, second = map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())
    assert SPAN.items() <= first.pop("spans")[0].items()
    assert first == {"text": "Rome fell", "id": 7, "n": 1, "day": "2020-01-02T00:00:00"}
    assert second == {"text": "", "id": 8, "n": None, "day": None}
    assert "Document 2: The text is missing" in caplog.text


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (pd.DataFrame({"title": TEXTS, "body": TEXTS}), r"2 of \['title', 'body'\] hold strings"),
        (pd.DataFrame({"n": [1]}), 'No column is named "text"'),
        (pd.DataFrame([TEXTS], columns=["text", "text"]), "same name"),
        (pd.DataFrame(), "is empty"),
        ({"Rome fell": "news"}, "keys look like texts"),
        ({"train": TEXTS, "test": TEXTS[:1]}, "differ in length"),
        ([("doc1", "Rome fell")], "an id and then a text"),
        (["a", {"body": "b"}], 'Document 2: .*string under "text"'),
        ([["Rome", "fell"]], "not list"),
        ([("Rome", [(0, 9, "LOC")])], "Document 1: .*outside its text"),
        (5, "not int"),
    ],
)
def test_bad_corpus(corpus, message):
    with pytest.raises(InputError, match=message):
        list(read_corpus(corpus))


PAIRS = [("Drug", "aspirin"), ("Drug", "heparin"), ("Illness", "flu")]
LISTS = {"Drug": ["aspirin", "heparin"], "Illness": ["flu"]}
LABELS = {term: label for label, term in PAIRS}
FRAME = pd.DataFrame(PAIRS, columns=["label", "term"])
SEEDS = {
    "sets": lambda: {label: set(terms) for label, terms in LISTS.items()},
    "generators": lambda: {label: iter(terms) for label, terms in LISTS.items()},
    "padded series": lambda: {label: pd.Series([*terms, None]) for label, terms in LISTS.items()},
    "items": lambda: list(LISTS.items()),
    "terms to labels": lambda: LABELS,
    "pairs": lambda: iter(PAIRS),
    "swapped pairs": lambda: LABELS.items(),
    "pairs with a header": lambda: [("term", "label"), *LABELS.items()],
    "array": lambda: np.array(PAIRS),
    "dicts": lambda: FRAME.to_dict("records"),
    "columns": lambda: FRAME.to_dict("list"),
    "patterns": lambda: [{"label": label, "pattern": [{"LOWER": term}]} for label, term in PAIRS],
    "series of labels": lambda: pd.Series(LABELS),
    "series of terms": lambda: FRAME.set_index("label")["term"],
    "series of lists": lambda: pd.Series(LISTS),
    "frame": lambda: FRAME.assign(note=np.nan),
    "frame with an index": lambda: FRAME.set_index("term"),
    "frame with no names": lambda: pd.DataFrame(LABELS.items()),
    "frame of labels": lambda: pd.DataFrame({f"{k}:": pd.Series(v) for k, v in LISTS.items()}),
}


def pairs_of(seeds):
    return sorted((rule.label, rule.term) for rule in read_seeds(seeds))


@pytest.mark.parametrize("kind", SEEDS)
def test_every_form_gives_the_same_seeds(kind, caplog):
    assert pairs_of(SEEDS[kind]()) == PAIRS
    assert not caplog.text


@pytest.mark.parametrize(
    ("seeds", "pair", "warns"),
    [
        ({"DRUG": "aspirin"}, ("DRUG", "aspirin"), False),
        ({"LOC": "UK"}, ("LOC", "UK"), False),
        ({"Rome": "LOC"}, ("LOC", "Rome"), False),
        ([("Rome", "GPE")], ("GPE", "Rome"), False),
        ({"label": "Drug", "term": "aspirin"}, ("Drug", "aspirin"), False),
        ({"Illness": "AIDS"}, ("Illness", "AIDS"), True),
        ({"drug": "aspirin"}, ("drug", "aspirin"), True),
    ],
)
def test_one_seed(seeds, pair, warns, caplog):
    assert pairs_of(seeds) == [pair]
    assert ("as a label" in caplog.text) == warns


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        ({"aspirin": "Drug", "flu": "Illness"}, "Cannot tell whether 'aspirin' or 'Drug'"),
        (PAIRS[1:], "Cannot tell which"),
        (pd.DataFrame({"a": ["x", "y"], "b": ["z", "w"]}), "Name two of them"),
        (pd.DataFrame({"label": ["X", None], "term": ["a", "b"]}), "Seed 2: "),
        (pd.Series(["aspirin"]), "Seed 1: 'aspirin' has no label"),
        ([("a", "b", "c")], "Seed 1: Expected a pair"),
        ([("label", "term")], "no seeds"),
        (5, "from int"),
    ],
)
def test_bad_seeds(seeds, message):
    with pytest.raises(InputError, match=message):
        read_seeds(seeds)
