import gzip
import json
import re
import textwrap
import tracemalloc
from itertools import islice
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_tallor import Source, convert, read_seeds
from spacy_tallor.cli import app
from spacy_tallor.corpus import lines, read_corpus
from spacy_tallor.errors import InputError

SAMPLE = (Path(__file__).parents[3] / "assets/sample/corpus.txt").read_text(encoding="utf-8")
SENTENCES = [s for s in re.split(r"\n+|(?<=\.) +(?=[A-Z])", SAMPLE) if s.strip()][:600]
PARAGRAPHS = [" ".join(" ".join(SENTENCES[i : i + 4]).split()) for i in range(0, 200, 4)]
NOTE = (
    "The patient was given cisplatin for two weeks and developed acute renal\n"
    "failure, which resolved."
)


def texts(corpus):
    return [record.text for record in read_corpus(corpus)]


def bare(text):
    return re.sub(r"[^\w ]", "", text).lower()


@pytest.mark.parametrize("width", [40, 60, 72, 80, 100])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("change", [str, str.upper, bare])
def test_a_wrapped_paragraph_is_a_document(write, width, end, change):
    wrapped = [end.join(textwrap.wrap(change(text), width)) for text in PARAGRAPHS]
    assert texts(write("a.txt", (end * 2).join(wrapped) + end)) == wrapped


@pytest.mark.parametrize("width", [60, 72, 100])
@pytest.mark.parametrize("indent", ["", "    "])
def test_without_blank_lines_a_short_line_or_an_indent_ends_it(write, width, indent):
    wrapped = [textwrap.fill(text, width, initial_indent=indent) for text in PARAGRAPHS]
    found = texts(write("a.txt", "\n".join(wrapped)))
    assert all(any(paragraph in text for text in found) for paragraph in wrapped)
    assert len(set(found) & set(wrapped)) > 0.7 * len(wrapped)


def test_headings_and_lists(write):
    item = "- Aspirin was stopped at once, as the team feared a bleed into the upper\n  gut."
    parts = ["Course", NOTE, item, "- heparin", "- morphine", "Outcome", NOTE]
    assert texts(write("a.txt", "\n".join(parts))) == parts
    blocks = ["Course\n======", NOTE, f"{item}\n- heparin", NOTE]
    assert texts(write("b.txt", "\n\n".join(blocks))) == blocks


def test_a_name_is_not_cut_and_the_user_is_told(write, tmp_path, caplog):
    assert convert(write("a.txt", NOTE + "\n"), tmp_path / "a.jsonl") == 1
    assert json.loads((tmp_path / "a.jsonl").read_text()) == {"text": NOTE}
    assert re.search("a.txt: The lines look wrapped.*--format text", caplog.text)


def test_a_short_text_whose_lines_start_with_names(write):
    text = (
        "The delegates, who had met twice before, flew on Monday from Oslo to New\n"
        "York, where they were warmly received at the headquarters of the United\n"
        "Nations by its staff."
    )
    assert texts(write("a.txt", text)) == [text]


LINES = {
    "sentences": SENTENCES,
    "abstracts": PARAGRAPHS,
    "queries": [" ".join(bare(text).split()[:8]) for text in SENTENCES],
    "terms": sorted(set(re.findall(r"[a-z]{4,} [a-z]{4,}", SAMPLE))),
    "similar": [text for text in SENTENCES if 70 < len(text) < 100],
    "similar, with no stop": [text[:-1] for text in SENTENCES if 70 < len(text) < 100],
    "cut": [text[:80] for text in SENTENCES],
    "cut, in small letters": [text[:72].lower() for text in PARAGRAPHS],
    "cut at a word": [textwrap.wrap(text, 72)[0] for text in SENTENCES],
    "cut at a word, bare": [textwrap.wrap(bare(text), 72)[0] for text in PARAGRAPHS],
}


@pytest.mark.parametrize("kind", LINES)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("count", [5, 1000])
def test_a_text_on_each_line_stays_so(write, kind, gap, count):
    assert texts(write("a.txt", gap.join(LINES[kind][:count]))) == LINES[kind][:count]


def test_either_reading_can_be_forced(write, tmp_path):
    assert texts(Source(write("a.txt", NOTE), format="text")) == NOTE.split("\n")
    path, output = write("in/b.txt", "New\nYork\n\nRome\n"), tmp_path / "b.jsonl"
    arguments = ["convert", str(path), str(output), "--format", "paragraphs"]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert texts(output) == texts(Source(path.parent, format="paragraphs")) == ["New\nYork", "Rome"]


def test_wrapped_text_is_streamed_and_an_endless_paragraph_is_cut(write):
    content = textwrap.fill(" ".join(PARAGRAPHS), 72) + "\n"
    path = write("a.txt", (content * (1_200_000 // len(content))).encode() + b"\xff")
    assert all(text.endswith(".") for text in (r.text for r in islice(read_corpus(path), 3)))


STARTS = {
    "a.txt": "",
    "a.txt.gz": "",
    "a.csv": "label,text\n",
    "a.json": '["',
    "a.jsonl.gz": '{"text": "',
    "a.html": "<p>",
    "a.yaml": "",
}


@pytest.mark.parametrize("name", STARTS)
@pytest.mark.parametrize("reader", [texts, read_seeds])
def test_an_endless_line_is_refused_in_little_memory(write, monkeypatch, name, reader):
    monkeypatch.setattr(lines, "MAX_LINE", 10_000)
    monkeypatch.setattr(lines, "MAX_EXPORT_LINE", 2_000_000)
    content = (STARTS[name] + "word " * 1_000_000).encode()
    path = write(name, gzip.compress(content) if name.endswith(".gz") else content)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=rf"{name}, line \d: The line passes the limit"):
            reader(path)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("name", "pack"), [("a.json", bytes), ("a.json.gz", gzip.compress)])
def test_an_export_on_one_line_may_be_longer(write, name, pack):
    documents = [f"{number} Zoë " * 20_000 for number in range(80)]
    content = json.dumps([{"text": text} for text in documents], ensure_ascii=False)
    assert len(content) > lines.MAX_LINE
    assert texts(write(name, pack(content.encode()))) == documents
