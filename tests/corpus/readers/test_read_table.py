import csv
import io
import json

import pytest

from spacy_tallor.corpus import Source, read_corpus
from spacy_tallor.errors import InputError

CLEAN = 'id,text\n1,"Rome, ""it"" fell"\n2,"Zoë\nleft; again"\n'
EXPECTED = [('Rome, "it" fell', {"id": "1"}), ("Zoë\nleft; again", {"id": "2"})]


def rows(corpus):
    return [(record.text, record.fields) for record in read_corpus(corpus)]


def as_csv(*table):
    file = io.StringIO()
    csv.writer(file).writerows(table)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace('"\n', '"\r\n'),
        CLEAN.replace(',"', ';"').replace("id,", "id;"),
        CLEAN.replace(',"', '\t"').replace("id,", "id\t"),
        CLEAN.replace(',"', ' , "').replace("id,text", " ID , Text "),
        CLEAN.replace('"\n', '",,\n,,,\n\n').replace("text", "text,,"),
        CLEAN.replace("2,", "id,text\n2,"),
        "sep=,\nOur news,\nSaved on:,Monday\n\n" + CLEAN,
        'text,id\n"Rome, ""it"" fell",1\n"Zoë\nleft; again",2',
    ],
)
def test_tables_as_people_save_them(write, content):
    assert rows(write("a.csv", content)) == EXPECTED


def test_a_title_is_reported(write, caplog):
    assert rows(write("a.csv", "Our news\n" + CLEAN)) == EXPECTED
    assert "line 1: Above the header" in caplog.text


def test_one_column_needs_no_quotes(read, write):
    assert read(write("a.csv", 'text\na, b; c\n"d, e"\n')) == [("a, b; c", None), ("d, e", None)]


@pytest.mark.parametrize("texts", [['"Go," she said', '"Never'], ['"Never', 'again"']])
def test_tsv_without_quoting(write, texts):
    content = "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)
    assert [text for text, _ in rows(write("a.tsv", content))] == texts


def test_a_long_cell_and_a_named_column(write):
    path = write("a.txt", as_csv(["", "Body"], [0, "a" * 200_000]))
    assert rows(Source(path, text_column="body")) == [("a" * 200_000, {"column 1": "0"})]


def test_a_table_with_spans_is_read_exactly(read, write):
    spans = json.dumps([{"start": 4, "end": 8, "label": "LOC"}])
    table = [["text", "spans"], [" a\r\nRome ", spans], ["'=1", "[]"], ["''-1", ""], ["'a", ""]]
    expected = [(" a\r\nRome ", ["Rome/LOC"]), ("=1", []), ("'-1", None), ("'a", None)]
    assert read(write("a.csv", as_csv(*table))) == expected
    assert read(write("b.csv", "text\n'=1\n")) == [("'=1", None)]


@pytest.mark.parametrize("text", ["a\nb\nRome", "a\r\nb\r\nRome", "  a\nb\nRome "])
def test_the_entities_cell_settles_what_the_offsets_count(read, write, text):
    spans = json.dumps([{"start": 4, "end": 8, "label": "LOC"}])
    content = as_csv(["text", "entities", "spans"], [text, "Rome (LOC)", spans])
    assert read(write("a.csv", content)) == [("a\nb\nRome", ["Rome/LOC"])]


@pytest.mark.parametrize("changed", ["a\r\nRome fell", " a\nRome fell "])
def test_without_that_cell_whole_words_settle_it_with_a_warning(read, write, caplog, changed):
    def table(text, end):
        spans = json.dumps([{"start": 2, "end": end, "label": "LOC"}])
        return write("a.csv", as_csv(["text", "spans"], [text, spans]))

    assert read(table("a\nRome fell", 6)) == [("a\nRome fell", ["Rome/LOC"])]
    assert read(table(changed, 5)) == [(changed, ["Ro/LOC"])]
    assert not caplog.text
    assert read(table(changed, 6)) == [("a\nRome fell", ["Rome/LOC"])]
    assert "line 2: The spans cut words" in caplog.text


def test_label_studio_csv(read, write):
    spans = json.dumps([{"start": 0, "end": 4, "text": "Rome", "labels": ["LOC"]}])
    content = as_csv(["text", "label"], ["Rome fell", spans], ["Zoë left", ""])
    assert read(write("a.csv", content)) == [("Rome fell", ["Rome/LOC"]), ("Zoë left", None)]


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        ("id,body\n1,a\n", 1, r"\['id', 'body'\].*--text-column.*--format text"),
        (CLEAN + "3,a, b\n", 5, "3 cells, but the header names 2"),
        (CLEAN + "and so on\n", 5, "1 cells"),
        (CLEAN + '3,"a\n4,b\n', 5, "must end with one"),
        ("0,a\n" + CLEAN, 1, "may be a document"),
        ("text,Text\na,b\n", 1, "same name"),
        ("text,spans\na,[{'start': 0}]\n", 2, "not a JSON list"),
    ],
)
def test_bad_table(write, content, line, message):
    with pytest.raises(InputError, match=f"a.csv, line {line}: .*{message}"):
        rows(write("a.csv", content))
