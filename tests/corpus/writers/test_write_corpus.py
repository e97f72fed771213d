import csv
import gzip
import json

import pytest
import spacy
import srsly
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_tallor.api.convert import convert
from spacy_tallor.api.tag import tag_to_file
from spacy_tallor.cli import app
from spacy_tallor.corpus import Mention, Record
from spacy_tallor.errors import InputError

TEXT = "😀 Zoë left. She is pro-Rome"
ZOE, ROME = Mention(2, 5, "PER"), Mention(23, 27, "LOC")
RECORD = Record(TEXT, (ZOE, ROME), {"id": 7})


@pytest.fixture
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("rule_labeler").add_rules({"PER": ["Zoë"]})
    return nlp


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_jsonl_keeps_fields_even_if_they_are_odd(tmp_path):
    convert([Record("a", None, {"id": 7, "text": "b", "cut": "\ud83d"})], tmp_path / "o.jsonl.gz")
    row = json.loads(gzip.decompress((tmp_path / "o.jsonl.gz").read_bytes()))
    assert row == {"text": "a", "id": 7, "input_text": "b", "cut": "\ud83d"}


def test_conll_cuts_tokens_and_keeps_spans_whole(tmp_path, caplog):
    text = "Ask J. Doe! Jr today. Romeward\nwe go"
    spans = [(4, 14, "PER"), (7, 10, "PER"), (22, 26, "A LOC"), (3, 4, "X")]
    records = [Record(text, tuple(Mention(*span) for span in spans)), " ", "Hi"]
    convert(records, tmp_path / "o.conll")
    assert (tmp_path / "o.conll").read_text().replace("\t", " ").replace("\n", "|") == (
        "-DOCSTART- O||Ask O|J. B-PER|Doe I-PER|! I-PER|Jr I-PER|today O|. O||Rome B-A_LOC|ward O||"
        "we O|go O||-DOCSTART- O||Hi O||"
    )
    assert [message.split(",")[0] for message in caplog.messages] == [
        "1 spans are blank",
        "1 spans overlap others",
        "1 spans have a space in their label",
        "1 documents are blank",
        "1 documents have no labels",
    ]


def test_csv_is_readable_in_a_spreadsheet(tmp_path):
    convert([RECORD, Record("a\r\nb", None, {"tags": ["x"]}), Record("c", ())], tmp_path / "o.csv")
    assert (tmp_path / "o.csv").read_bytes().startswith(b'\xef\xbb\xbf"text","entities","spans"')
    first, second, third = table(tmp_path / "o.csv")
    assert (first["entities"], first["id"]) == ("Zoë (PER); Rome (LOC)", "7")
    assert json.loads(first["spans"]) == [ZOE._asdict(), ROME._asdict()]
    assert second == {"text": "a\r\nb", "entities": "", "spans": "", "id": "", "tags": '["x"]'}
    assert third["spans"] == "[]"


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", "\t=1", "\r=1", "''=1"])
def test_a_formula_stays_text_in_every_cell(tmp_path, text):
    record = Record(text, (Mention(0, len(text), "X"),), {text: text})
    convert([record], tmp_path / "o.csv")
    [row] = table(tmp_path / "o.csv")
    assert row["text"] == row[f"'{text}"] == f"'{text}"
    assert row["entities"] == f"'{text.strip()} (X)"


def test_a_cell_that_excel_would_cut_is_reported(tmp_path, caplog):
    convert(["a" * 32_768], tmp_path / "o.csv")
    assert "1 rows have a cell that is too long" in caplog.text


def test_prodigy_spans_lie_on_its_tokens(tmp_path):
    mentions = (Mention(0, 4, "LOC"), Mention(8, 11, "X"))
    record = Record("Romeward we go", mentions, {"answer": "accept", "meta": {"page": 1}})
    convert([record], tmp_path / "o.jsonl", to="prodigy")
    task = srsly.read_json(tmp_path / "o.jsonl")
    assert list(task) == ["text", "meta", "tokens", "spans"]
    assert [t["text"] + "_" * t["ws"] for t in task["tokens"]] == ["Rome", "ward_", "we_", "go"]
    assert [(span["token_start"], span["token_end"]) for span in task["spans"]] == [(0, 0), (2, 2)]


def test_label_studio_gets_predictions_in_code_points(tmp_path, nlp):
    assert tag_to_file(nlp, [RECORD, "None"], tmp_path / "o.json", to="label-studio") == 2
    task, other = srsly.read_json(tmp_path / "o.json")
    assert list(task) == ["data", "predictions"]
    assert task["data"] == {"text": TEXT, "id": 7}
    [region] = task["predictions"][0]["result"]
    assert region["value"] == {"start": 2, "end": 5, "text": "Zoë", "labels": ["PER"]}
    assert (region["from_name"], region["to_name"], region["score"]) == ("label", "text", 1)
    assert other["predictions"][0]["result"] == []


def test_tagging_replaces_the_gold_and_defaults_to_jsonl(tmp_path, nlp):
    tag_to_file(nlp, [RECORD], tmp_path / "o")
    spans = [{**ZOE._asdict(), "text": "Zoë", "score": 1}]
    assert srsly.read_json(tmp_path / "o") == {"text": TEXT, "id": 7, "spans": spans}
    tag_to_file(nlp, [RECORD], tmp_path / "o.spacy")
    [doc] = DocBin().from_disk(tmp_path / "o.spacy").get_docs(nlp.vocab)
    assert [entity.text for entity in doc.ents] == ["Zoë"]


@pytest.mark.parametrize(
    ("name", "to", "message"),
    [("o.xlsx", None, "End the name"), ("o", "xml", "one of"), ("o.spacy.gz", None, "already")],
)
def test_an_unknown_format_is_refused(tmp_path, nlp, name, to, message):
    with pytest.raises(InputError, match=message):
        tag_to_file(nlp, ["a"], tmp_path / name, to=to)


@pytest.mark.parametrize("name", ["o.jsonl", "o.csv", "o.spacy"])
def test_a_late_fault_leaves_the_earlier_output(write, tmp_path, name):
    output = write(name, "earlier")
    with pytest.raises(InputError, match="line 2"):
        convert(write("in.jsonl", '{"text": "a"}\n{"text": '), output, force=True)
    assert output.read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("command", ["tag", "convert"])
def test_the_commands_take_the_options_of_both_files(write, tmp_path, nlp, command):
    corpus, output = write("in.dat", "n,story\n1,Zoë\n".encode("cp1252")), tmp_path / "o"
    nlp.to_disk(tmp_path / "nlp")
    paths = [tmp_path / "nlp", corpus, "--output", output] if command == "tag" else [corpus, output]
    options = ["--to", "csv", "--format", "csv", "--encoding", "cp1252", "--text-column", "story"]
    assert CliRunner().invoke(app, [command, *map(str, paths), *options]).exit_code == 0
    [row] = table(output)
    assert (row["text"], row["n"]) == ("Zoë", "1")
