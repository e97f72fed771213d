import gzip

import pytest

from spacy_tallor.corpus import Source, read_corpus
from spacy_tallor.corpus.record import MAX_CHARACTERS
from spacy_tallor.errors import InputError

TEXT = "Zoë left.\nNew York won.\n"
ANN = "T1\tPER 0 3\tZoë\nA1\tX T1\nT2\tLOC 10 18\tNew York\nR1\tIn A:T1 B:T2\n#1\tNote T1\ta\n"
NAMES = ["Zoë/PER", "New York/LOC"]


def test_a_text_file_is_a_document(write, tmp_path, caplog):
    write("b/c.txt.gz", gzip.compress(b"Packed"))
    write("a.txt", "\ufeffOne\r\n\r\ntwo")
    for other in ("README.txt", "index.csv", ".hidden.txt", ".git/a.txt"):
        write(other, "Other")
    records = [(record.fields["id"], record.text) for record in read_corpus(tmp_path)]
    assert records == [("a", "One\r\n\r\ntwo"), ("b/c", "Packed")]
    assert "README.txt and 1 more: Not read" in caplog.text


def test_a_folder_of_another_format(read, write, tmp_path):
    write("a.jsonl", '{"text": "a"}\n{"text": "b"}')
    write("b.conll", "Rome B-LOC")
    write("empty.jsonl", "")
    assert read(tmp_path) == [("a", None), ("b", None), ("Rome", ["Rome/LOC"])]
    assert read(Source(tmp_path, format="conll")) == [("Rome", ["Rome/LOC"])]


def test_a_file_that_is_too_long(read, write, tmp_path):
    write("a.txt", ("a" * (MAX_CHARACTERS // 2) + "\n") * 3)
    with pytest.raises(InputError, match=r"a\.txt, line 2: .*Split it"):
        read(tmp_path)


def test_brat(read, write, tmp_path):
    text, annotations = write("a.1.txt", TEXT), write("a.1.ANN", ANN)
    for name, content in {"b.txt": "None", "b.ann": "", "c.txt": "Unseen", "a.conf": "x"}.items():
        write(name, content)
    expected = [(TEXT, NAMES), ("None", []), ("Unseen", None)]
    assert read(tmp_path) == read(Source(tmp_path, format="brat")) == expected
    assert read(annotations) == read(Source(text, format="brat")) == expected[:1]
    assert [record.fields["id"] for record in read_corpus(tmp_path)] == ["a.1", "b", "c"]
    assert [names for _, names in read(Source(tmp_path, format="text"))] == [None] * 3


@pytest.mark.parametrize("offsets", ["10 18", "11 19"])
def test_brat_with_windows_line_ends(read, write, offsets):
    write("a.txt", TEXT.replace("\n", "\r\n"))
    content = ANN.replace("10 18", offsets).replace("\n", "\r\n")
    assert read(write("a.ann", content))[0][1] == NAMES


def test_brat_span_in_pieces(read, write, caplog):
    write("a.txt", "breast\ncancer, lung and skin cancer")
    path = write("a.ann", "T1\tD 0 6;7 13\tbreast cancer\nT2\tD 15 19;29 35\tlung cancer\n")
    assert read(path)[0][1] == ["breast\ncancer/D", "lung and skin cancer/D"]
    assert "a.ann, line 2: The span is in pieces" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ann", ANN.replace("10 18", "4 8"), "a.ann, line 3: The offsets point at 'left'"),
        ("a.ann", ANN.replace("10 18", "10"), "a.ann, line 3: Expected a brat line"),
        ("b.ann", ANN, "b.txt: Cannot read this file"),
    ],
)
def test_bad_brat(read, write, tmp_path, name, content, message):
    write("a.txt", TEXT)
    write(name, content)
    with pytest.raises(InputError, match=message):
        read(tmp_path)
