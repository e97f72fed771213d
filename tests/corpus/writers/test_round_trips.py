import csv
import random

import pytest
import spacy

from spacy_tallor.api.convert import convert
from spacy_tallor.api.tag import tag_to_file
from spacy_tallor.corpus import Mention, Record, read_corpus

WORDS = [
    "Zoë",
    "😀",
    "e\u0301",
    "=1",
    "'-",
    "@",
    '"',
    "#",
    "a,b",
    ";",
    "O",
    "B-X",
    "text",
    "\\n",
    ".",
]
GAPS = [" ", " ", " ", "", "  ", "\n", "\r\n", "\t"]
NAMES = {
    "jsonl": "o.jsonl.gz",
    "csv": "o.csv",
    "tsv": "o.tsv",
    "prodigy": "o.jsonl",
    "label-studio": "o.json",
}


def make_records(seed, *, overlap):
    generator, records = random.Random(seed), []
    for number in range(20):
        text = "".join(generator.choice(WORDS) + generator.choice(GAPS) for _ in range(8))
        cuts = sorted(generator.sample(range(len(text) + 1), 6))
        bounds = zip(cuts, cuts[2:] if overlap else cuts[1:], strict=False)
        mentions = {Mention(a, b, generator.choice("XY")) for a, b in bounds if text[a:b].strip()}
        records.append(Record(text, tuple(sorted(mentions)), {"id": f"-{number}"}))
    return records


def there_and_back(records, path, to=None):
    assert convert(records, path, to=to) == len(records)
    return list(read_corpus(path))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("to", NAMES)
def test_texts_spans_and_ids_come_back(tmp_path, to, seed):
    records = [*make_records(seed, overlap=True), Record("a", None, {"id": "b"})]
    again = there_and_back(records, tmp_path / NAMES[to], to)
    assert [(r.text, r.mentions and set(r.mentions), r.fields["id"]) for r in again] == [
        (r.text, r.mentions and set(r.mentions), r.fields["id"]) for r in records
    ]


@pytest.mark.parametrize("seed", range(3))
def test_conll_keeps_the_characters_of_spans_that_do_not_overlap(tmp_path, seed):
    def names(record):
        return [("".join(record.text[a:b].split()), label) for a, b, label in record.mentions]

    records = make_records(seed, overlap=False)
    again = there_and_back(records, tmp_path / "o.conll")
    assert list(map(names, again)) == list(map(names, records))


@pytest.mark.parametrize("seed", range(3))
def test_a_docbin_keeps_spans_on_tokens_and_counts_the_others(tmp_path, caplog, seed):
    records = make_records(seed, overlap=True)
    nlp = spacy.blank("en")
    whole = [{m for m in r.mentions if nlp(r.text).char_span(*m)} for r in records]
    again = there_and_back(records, tmp_path / "o.spacy")
    assert [set(record.mentions or ()) for record in again] == whole
    lost = sum(len(record.mentions) for record in records) - sum(map(len, whole))
    assert f"{lost} spans cut a token" in caplog.text


def test_tagging_our_own_table_renews_its_entities_column(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("rule_labeler").add_rules({"LOC": ["Rome"]})
    convert([Record("Zoë left Rome", (Mention(0, 3, "PER"),))], tmp_path / "old.csv")
    tag_to_file(nlp, tmp_path / "old.csv", tmp_path / "new.csv")
    with (tmp_path / "new.csv").open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    assert list(row) == ["text", "entities", "spans"]
    assert row["entities"] == "Rome (LOC)"
