import gzip
import json

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from spacy_tallor.cli import options
from spacy_tallor.corpus import Record, Source, read_corpus, read_labelled
from spacy_tallor.corpus.readers.formats import FORMATS
from spacy_tallor.corpus.record import MAX_CHARACTERS
from spacy_tallor.errors import InputError

TEXT = "Zoë left.\nShe  came back.\n"
JSONL = '{"text": "😀 Zoë left.", "spans": [{"start": 2, "end": 5, "label": "PER"}], "id": 7}\n'
PUBTATOR = (
    "1|t|Nicotine.\n1|a|It causes tremor.\n"
    "1\t0\t8\tNicotine\tChemical\tD1\n1\t20\t26\ttremor\tDisease\tD2\n1\tCID\tD1\tD2\n"
    "\n2|t|Nothing.\n2|a|At all.\n"
)
CONLL = "Zoë B-PER\nLi I-PER\nleft O\n\nRome B-LOC\nfell O\n"
FILES = {
    "text": (TEXT, [("Zoë left.", None), ("She  came back.", None)]),
    "jsonl": (JSONL, [("😀 Zoë left.", ["Zoë/PER"])]),
    "pubtator": (
        PUBTATOR,
        [
            ("Nicotine. It causes tremor.", ["Nicotine/Chemical", "tremor/Disease"]),
            ("Nothing. At all.", []),
        ],
    ),
    "conll": (CONLL, [("Zoë Li left", ["Zoë Li/PER"]), ("Rome fell", ["Rome/LOC"])]),
    "json": (f"[\n  {JSONL}]\n", [("😀 Zoë left.", ["Zoë/PER"])]),
    "table": ("id\ttext\n1\tZoë left.\n", [("Zoë left.", None)]),
    "conllu": ("1\tZoë\t_\t_\t_\t_\t0\troot\t_\tNER=B-PER\n", [("Zoë", ["Zoë/PER"])]),
}


def with_span(**changes):
    return json.dumps({"text": "abc", "spans": [{"start": 0, "end": 2, "label": "X"} | changes]})


@pytest.mark.parametrize("kind", FILES)
def test_formats_as_people_save_them(read, write, kind):
    content, expected = FILES[kind]
    assert read(write("clean.txt", content)) == expected
    assert read(write("windows.txt", "\ufeff" + content.replace("\n", "\r\n"))) == expected
    assert read(write("blank_lines", "\n \n" + content + "\n\n")) == expected
    assert read(write("no_last_line_end", content.rstrip())) == expected
    assert read(write("packed.gz", gzip.compress(content.encode()))) == expected


def test_jsonl_keeps_other_fields_and_tells_unlabelled_from_empty(write):
    path = write("a.jsonl", JSONL + '{"text": "a"}\n{"text": "b", "spans": []}')
    first, unlabelled, empty = read_corpus(path)
    assert (first.fields, unlabelled.mentions, empty.mentions) == ({"id": 7}, None, ())


def test_jsonl_offsets_from_a_data_frame(read, write):
    assert read(write("a.jsonl", with_span(start=0.0, end=2.0))) == [("abc", ["ab/X"])]


def test_an_empty_mention_is_kept(read, write):
    assert read(write("a.jsonl", with_span(start=2))) == [("abc", ["/X"])]


def test_pubtator_offsets_tell_whether_trailing_blanks_count(read, write):
    assert read(write("a.txt", PUBTATOR.replace("\n", " \n"))) == FILES["pubtator"][1]
    counted = PUBTATOR.replace("Nicotine.", "Nicotine. ").replace("20\t26", "21\t27")
    assert read(write("b.txt", counted))[0][1] == ["Nicotine/Chemical", "tremor/Disease"]


def test_pubtator_relation_between_numeric_ids(read, write):
    content = PUBTATOR.replace("CID\tD1\tD2", "Association\t1234\t56\tNovel")
    assert read(write("a.txt", content)) == FILES["pubtator"][1]


@pytest.mark.parametrize(
    "tags", ["B-X I-X B-X B-Y O", "I-X I-X B-X I-Y O", "B-X E-X S-X S-Y O", "B-X L-X U-X U-Y O"]
)
def test_conll_tag_schemes(read, write, tags):
    content = "".join(f"{w} NN {tag}\n" for w, tag in zip("abcde", tags.split(), strict=True))
    assert read(write("a.txt", content)) == [("a b c d e", ["a b/X", "c/X", "d/Y"])]


@pytest.mark.parametrize("opening", ["", "-DOCSTART- -X- O O\n\n"])
def test_conll_documents(read, write, opening):
    path = write("a.txt", opening + CONLL + "\n-DOCSTART- O\n\nOslo I-LOC\n\nBern I-LOC\n")
    assert read(path) == [
        ("Zoë Li left\nRome fell", ["Zoë Li/PER", "Rome/LOC"]),
        ("Oslo\nBern", ["Oslo/LOC", "Bern/LOC"]),
    ]
    assert [len(list(record.doc.sents)) for record in read_corpus(path)] == [2, 2]


def test_conll_word_with_a_space(read, write):
    assert read(write("a.tsv", "New York\tB-LOC\nwins\tO\n")) == [
        ("New York wins", ["New York/LOC"])
    ]


def test_docbin_keeps_tokens_and_parse_but_hides_labels(tmp_path):
    nlp = spacy.blank("en")
    doc = Doc(
        nlp.vocab,
        ["New York", "won"],
        lemmas=["New York", "win"],
        heads=[1, 1],
        deps=["nsubj", "ROOT"],
        ents=["B-LOC", "O"],
    )
    doc.spans["sc"] = list(doc.ents)
    DocBin(docs=[doc, nlp("No labels")]).to_disk(tmp_path / "a.spacy")
    labelled, unlabelled = read_corpus(tmp_path / "a.spacy")
    assert (labelled.mentions, unlabelled.mentions) == (((0, 8, "LOC"),), None)
    copy = labelled.tokenize(spacy.blank("en"))
    assert [(token.lemma_, token.head.i) for token in copy] == [("New York", 1), ("win", 1)]
    assert not copy.has_annotation("ENT_IOB")
    assert not copy.spans


def test_python_objects(read):
    assert read(["a", spacy.blank("en")("b"), Record("c")]) == [(text, None) for text in "abc"]


BAD_LINES = [
    (TEXT.encode("cp1252"), 1, "not UTF-8"),
    (TEXT.encode("utf-16"), 1, "not UTF-8"),
    ("a\n" + "b" * (MAX_CHARACTERS + 1), 2, "Split it"),
    (JSONL + '{"text": "a"', 2, "not JSON"),
    (JSONL + '[{"text": "a"}]', 2, "not a JSON object"),
    (JSONL + '{"body": "a"}', 2, 'string under "text"'),
    (JSONL + r'{"text": "\ud83d"}', 2, "not Unicode"),
    (JSONL + '{"text": "a", "spans": "X"}', 2, "must be a list"),
    (JSONL + with_span(end=9), 2, "outside its text"),
    (JSONL + with_span(start=3), 2, "backwards"),
    (JSONL + with_span(end=1.5), 2, "whole numbers"),
    (JSONL + with_span(end=True), 2, "whole numbers"),
    (JSONL + with_span(label=" "), 2, '"label"'),
    ("My export\n" + PUBTATOR, 1, "Expected a PubTator title"),
    (PUBTATOR.replace("20\t26", "10\t16"), 4, "point at 'It cau', not at 'tremor'"),
    (PUBTATOR.replace("\tDisease", "\t"), 4, "and a label"),
    (PUBTATOR.replace("20\t26", "20 26"), 4, "split by tabs"),
    (PUBTATOR.replace("2|t|Nothing.\n", ""), 7, "starts with 1"),
    (CONLL.replace("left O", "left"), 3, "Expected a word and then a tag"),
    (CONLL.replace("I-PER", "PER"), 2, "Expected a word and then a tag"),
    (CONLL.replace("Li", "Li Na"), 2, "3 columns, but line 1 has 2"),
    ("B-PER NNP Zoë\nO VBD left\n", 1, "header that names one of them 'word'"),
    ("B-PER Zoë\nO left\nO us\nPER Li\n", 4, "Expected a tag such as B-PER or O, and then"),
    ("a\n" + CONLL, 1, "looks like conll.*--format"),
]


@pytest.mark.parametrize(("content", "line", "message"), BAD_LINES, ids=[b[2] for b in BAD_LINES])
def test_bad_line(read, write, content, line, message):
    with pytest.raises(InputError, match=f"bad.txt, line {line}: .*{message}"):
        read(write("bad.txt", content))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n\n", "is empty"),
        ("a.jsonl", '{"text": " "}', "is empty"),
        ("a.jsonl", TEXT, "line 1: This is not JSON"),
        ("a.conll", "Zoë PER\n", "line 1: Expected a word"),
        ("a.xlsx", "PK", "Save it as CSV"),
        ("a.spacy", TEXT, "not a DocBin"),
        ("a.txt.gz", TEXT, "Cannot read this file"),
        ("a.txt.gz", gzip.compress(TEXT.encode(), mtime=0)[:-9], "Cannot read this file"),
    ],
)
def test_bad_file(read, write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(write(name, content))


def test_no_file(read, tmp_path):
    with pytest.raises(InputError, match=r"a\.txt: There is no such file"):
        read(tmp_path / "a.txt")
    with pytest.raises(InputError, match="is empty"):
        read(tmp_path)


def test_gold_without_labels(write):
    with pytest.raises(InputError, match=r"a\.txt has no labels"):
        read_labelled(write("a.txt", TEXT))


def test_unlabelled_documents_are_not_gold(write, caplog):
    path = write("a.jsonl", JSONL + '{"text": "a"}\n{"text": "b", "spans": []}')
    assert [record.text for record in read_labelled(path)] == ["😀 Zoë left.", "b"]
    assert "1 of 3 documents are unlabelled" in caplog.text


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
def test_a_named_encoding(read, write, kind, encoding):
    content, expected = FILES[kind]
    assert read(Source(write("a.txt", content.encode(encoding)), encoding=encoding)) == expected


def test_a_named_format(read, write):
    assert read(Source(write("a.conll", "Type O\n"), format="TEXT")) == [("Type O", None)]
    assert all(name in options.Format.__metadata__[0].help for name in FORMATS)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "line 1: .*--encoding"),
        ({"encoding": "utf-16"}, "line 1: This is not utf-16"),
        ({"encoding": "hex"}, "no text encoding named 'hex'"),
        ({"format": "xml"}, "Choose one of text, "),
    ],
)
def test_bad_settings(read, write, settings, message):
    with pytest.raises(InputError, match=message):
        read(Source(write("a.txt", TEXT.encode("cp1252")), **settings))


@pytest.mark.parametrize(
    "content",
    [
        "O gato dorme\nO cão ladra muito\n",
        "I-95 is closed\nI-80 is open\n",
        "Images, text, and video\nare fine\n",
        "[1] A note\n[2] Another\n",
    ],
)
def test_prose_that_resembles_another_format(read, write, content):
    assert read(write("a.txt", content)) == [(line, None) for line in content.splitlines()]


@pytest.mark.parametrize(
    "content",
    [
        "B-PER Zoë\nO ,\nO left\n\nB-LOC Rome\nO fell\n",
        "Zoë B-PER NNP\n, O ,\nleft O VBD\n\nRome B-LOC NNP\nfell O VBD\n",
        "1 Zoë B-PER\n2 , O\n3 left O\n\n# a note\n1 Rome B-LOC\n2 fell O\n",
        "1 Zoë B-PER\n1 , O\n1 left O\n2 Rome B-LOC\n2 fell O\n",
        "Export\nTAG POS Word\nB-PER X Zoë\nO X ,\nO X left\n\nB-LOC X Rome\nO X fell\n",
        "text\tlabel\nZoë \t B-PER\n,\tO\nleft\tO\n\t\nRome\tB-LOC\nfell\tO\n",
        "token;tag\nZoë;B-PER\n,;O\nleft;O\n;\nRome;B-LOC\nfell;O\n",
        'Sentence #,Word,Tag\nS1,Zoë,B-PER\n,",",O\n,left,O\nS2,Rome,B-LOC\n,fell,O\n',
    ],
)
def test_conll_layouts(read, write, content):
    expected = [("Zoë , left", ["Zoë/PER"]), ("Rome fell", ["Rome/LOC"])]
    assert read(write("a.txt", content)) == expected


def test_conll_chunks_are_passed_over_and_nested_tags_reported(read, write, caplog):
    assert read(write("a.txt", "# B-NP O\nRome I-NP B-LOC\n")) == [("# Rome", ["Rome/LOC"])]
    assert not caplog.text
    nested = "1\tFC\tB-ORG\tO\n2\tBasel\tI-ORG\tB-LOC\n"
    assert read(write("b.tsv", nested)) == [("FC Basel", ["FC Basel/ORG"])]
    assert "line 2: Only one column of entity tags is read" in caplog.text


@pytest.mark.parametrize(
    ("entities", "keys", "expected"),
    [
        (None, ["mine"], ["a b/X", "b/Y"]),
        (["O", "O"], ["sc", "mine"], ["a b/X", "b/Y"]),
        (["B-X", "I-X"], ["sc"], ["a b/X", "b/Y"]),
        (["B-Z", "O"], ["sc"], ["a/Z"]),
        (["B-X", "I-X"], ["mine"], ["a b/X"]),
        (None, ["mine", "yours"], None),
    ],
)
def test_gold_in_span_groups(read, tmp_path, caplog, entities, keys, expected):
    doc = Doc(spacy.blank("en").vocab, ["a", "b"], [True, False], ents=entities)
    for key in keys:
        doc.spans[key] = [Span(doc, 0, 2, "X"), Span(doc, 1, 2, "Y")]
    DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
    assert read(tmp_path / "a.spacy") == read([doc]) == [("a b", expected)]
    assert ("is not read" in caplog.text) == (expected != ["a b/X", "b/Y"])
