import json

import pytest

from spacy_tallor.corpus import Source, read_corpus
from spacy_tallor.errors import InputError

TEXT = "Zoë saw New York"
WORDS = TEXT.split()
SPAN = {"start": 8, "end": 16, "label": "LOC"}
EXPECTED = [(TEXT, ["New York/LOC"])]


def result(start=8, end=16, text="New York", label="LOC"):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"type": "labels", "value": value}


def annotation(label="LOC", **marks):
    return {"result": [result(label=label), {"type": "relation"}], **marks}


def task(**parts):
    return {"id": 3, "data": {"text": TEXT, "source": "mail"}, **parts}


ROWS = {
    "ours": {"text": TEXT, "spans": [SPAN]},
    "prodigy": {"text": TEXT, "spans": [SPAN, SPAN | {"answer": "reject"}], "answer": "accept"},
    "offsets as text": {"text": TEXT, "spans": [SPAN | {"start": "8"}]},
    "doccano": {"text": TEXT, "label": [[8, 16, "LOC"]]},
    "doccano with a blank": {"data": TEXT, "labels": [[7, 16, "LOC"]]},
    "doccano relations": {
        "text": TEXT,
        "label": [],
        "entities": [{"start_offset": 8, "end_offset": 16, "label": "LOC"}],
    },
    "tallor": {"sentence": WORDS, "ner": [[2, 3, "LOC"]]},
    "tags": {"tokens": WORDS, "ner_tags": ["O", "O", "B-LOC", "I-LOC"]},
    "text and tags": {"Text": TEXT, "tokens": WORDS, "tags": ["O", "O", "B-LOC", "L-LOC"]},
    "label studio": task(annotations=[annotation()], predictions=[annotation("X")]),
    "label studio min": {"text": TEXT, "label": [result()["value"]]},
    "label studio import": task(predictions=[annotation()]),
    "other data key": {"data": {"body": TEXT}, "annotations": [annotation()]},
    "cancelled": task(annotations=[annotation(), annotation("X", was_cancelled=True)]),
    "ground truth": task(annotations=[annotation(ground_truth=True), annotation("X")]),
}


@pytest.mark.parametrize("tool", ROWS)
def test_tools(read, write, caplog, tool):
    row = ROWS[tool]
    for content in (json.dumps(row), json.dumps([row]), json.dumps(row, indent=2)):
        assert read(write("a.json", content)) == read(write("a.txt", content)) == EXPECTED
    assert not caplog.text


def test_lists_of_strings_and_pairs(read, write):
    content = json.dumps(["a", [TEXT, {"entities": [[8, 16, "LOC"]]}]])
    assert read(write("a.json", content)) == [("a", None), *EXPECTED]


@pytest.mark.parametrize(
    ("row", "expected", "warning"),
    [
        (ROWS["ours"] | {"answer": "reject"}, None, 'answer is "reject"'),
        (ROWS["ours"] | {"answer": "ignore"}, None, 'answer is "ignore"'),
        (ROWS["ours"] | {"tokens": ["Zo", "##ë"]}, ["New York/LOC"], "do not spell the text"),
        ({"tokens": WORDS, "ner_tags": [0, 0, 5, 6]}, None, "other things than tags"),
        (task(annotations=[annotation(was_cancelled=True)]), None, "skipped"),
        (task(annotations=[], predictions=[annotation()]), None, "never annotated"),
        (task(annotations=[{"result": [{"value": {"start": 0}}]}]), [], 'no "labels"'),
        (
            task(annotations=[annotation(updated_at="2021"), annotation("X", updated_at="2020")]),
            ["New York/LOC"],
            "only the latest",
        ),
    ],
)
def test_what_is_not_gold_is_reported(read, write, caplog, row, expected, warning):
    assert read(write("a.jsonl", f"{json.dumps(row)}\n" * 2)) == [(TEXT, expected)] * 2
    [message] = caplog.messages
    assert "a.jsonl, line 1 and 1 more: " in message
    assert warning in message


def test_prodigy_tokens_are_kept(write):
    tokens = [{"text": word} for word in ("New York", " ", "won")]
    row = {"text": "New York  won\n", "tokens": tokens, "answer": "accept"}
    [record] = read_corpus(write("a.jsonl", json.dumps(row)))
    assert [token.text for token in record.doc] == ["New York", " ", "won", "\n"]
    assert (record.doc.text, record.mentions) == (row["text"], ())


@pytest.mark.parametrize(
    ("row", "fields"),
    [
        ({"text": "a", "label": ["sport"]}, {"label": ["sport"]}),
        ({"id": 1, "text": "a", "label": []}, {"id": 1}),
        (task(annotations=[]), {"id": 3, "source": "mail"}),
    ],
)
def test_fields(write, row, fields):
    assert [record.fields for record in read_corpus(write("a.json", json.dumps(row)))] == [fields]


def test_a_named_text_key(write):
    [record] = read_corpus(
        Source(write("a.jsonl", '{"Body": "a", "text": "b"}'), text_column="body")
    )
    assert (record.text, record.fields) == ("a", {"other_text": "b"})


@pytest.mark.parametrize("start", [3, 5])
def test_label_studio_offsets_after_emoji(read, write, start):
    row = {"data": {"text": "😀😀 a\nb c"}, "annotations": [{"result": []}]}
    row["annotations"][0]["result"].append(result(start, start + 3, "a\\nb"))
    assert read(write("a.json", json.dumps([row]))) == [("😀😀 a\nb c", ["a\nb/LOC"])]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{"body": "a"}]', r"record 2: .*\['body'\].*--text-column"),
        ("7]", "Expected a JSON object"),
        ('{"text": }]', "not JSON"),
        ('"b"', "cut short"),
        ("[" * 100_000, "not JSON"),
        ('{"text": "a", "label": [[0, 1, "X"], [0, 1]]}]', "A span needs"),
        ('{"sentence": ["a"], "ner": [[0, 1, "X"]]}]', "outside its 1 words"),
        ('{"tokens": ["a"], "tags": ["O", "O"]}]', "1 words, but 2"),
        (json.dumps(task(annotations=[{"result": [result(0, 3)]}])), "point at 'Zoë'"),
        (json.dumps(task(annotations=[1])), "list of objects"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_item(read, write, second, message):
    with pytest.raises(InputError, match=f"a.json, line 3.*{message}"):
        read(write("a.json", '[\n"a",\n' + second))


def test_tags_skip_the_blanks_between_tokens(read, write):
    row = {"text": "in  Rome", "tokens": ["in", "Rome"], "tags": ["O", "B-LOC"]}
    assert read(write("a.jsonl", json.dumps(row))) == [("in  Rome", ["Rome/LOC"])]
