import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
import srsly
from confection import Config
from spacy.tokens import DocBin

from spacy_tallor.cli import main

ROOT = Path(__file__).parents[2]
TEXT = "We saw the fox run under the oak in the morning."


@pytest.fixture
def tallor(monkeypatch, capsys):
    def tallor(*arguments):
        monkeypatch.setattr(sys, "argv", ["tallor", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return tallor


@pytest.fixture
def files(tmp_path, monkeypatch, texts, seeds, config):
    monkeypatch.chdir(tmp_path)
    Path("my corpus.txt").write_text("\n".join(texts))
    rows = [f"{label}\t{term}" for label in seeds for term in seeds[label]]
    Path("seeds.tsv").write_text("\n".join(["label\tterm", *rows]))
    Config(config).to_disk("tiny.cfg")
    spans = [(11, 14, "ANIMAL"), (29, 32, "ANIMAL"), (40, 44, "TIME")]
    spans = [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]
    srsly.write_jsonl("gold.jsonl", [{"text": TEXT, "id": 7, "spans": spans}])


def test_the_projects_workflow_then_tag_and_package(files, tallor):
    Path("project.yml").write_text((ROOT / "project.yml").read_text())
    values = {"corpus": "my corpus.txt", "seeds": "seeds.tsv", "dev": "gold.jsonl"}
    options = [part for name in values for part in (f"--vars.{name}", values[name])]
    for step in ("bootstrap", "package"):
        command = ["spacy", "project", "run", step, ".", *options, "--vars.config", "tiny.cfg"]
        subprocess.run([sys.executable, "-m", *command], check=True)
    scores = srsly.read_json("metrics/dev.json")
    assert [scores[n] for n in ("correct", "predicted", "gold", "inside_tokens")] == [1, 2, 3, 1]
    assert list(Path("packages").glob("en_tallor-0.1.0/dist/*.whl"))

    assert tallor("tag", "training/bootstrap", "gold.jsonl", "--output", "tagged.jsonl")[0] == 0
    [row] = srsly.read_jsonl("tagged.jsonl")
    assert (row["text"], row["id"]) == (TEXT, 7)
    assert [tuple(span.values())[:3] for span in row["spans"]] == [
        (11, 14, "ANIMAL"),
        (29, 32, "PLANT"),
    ]
    assert all(0.5 <= span["score"] <= 1 for span in row["spans"])
    _, table, _ = tallor("evaluate", "training/bootstrap/pipeline", "gold.jsonl")
    assert re.search(r"All +50.0 +33.3 +40.0", table)


def test_bootstrap_logs_a_line_for_each_iteration(files, tallor):
    arguments = "--seeds seeds.tsv --output out --config tiny.cfg --dev gold.jsonl --fine-tune"
    code, _, log = tallor("bootstrap", "my corpus.txt", *arguments.split(), "--random-seed", 3)
    assert code == 0
    assert len(re.findall(r"^Iteration \d: .*; dev P ", log, re.MULTILINE)) == 2
    assert "Fine-tuned; dev" in log


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bootstrap [none].txt --seeds seeds.tsv --output out", "[none].txt: There is no such"),
        ("bootstrap empty.txt --seeds seeds.tsv --output out", "empty.txt is empty"),
        ("bootstrap bad.jsonl --seeds seeds.tsv --output out", "bad.jsonl, line 2"),
        ("bootstrap gold.jsonl --seeds rules.txt --output out", "rules.txt, line 1"),
        ("bootstrap gold.jsonl --seeds absent.tsv --output out", "No seed of X"),
        ("bootstrap gold.jsonl --seeds seeds.tsv --output gold.jsonl", "Cannot write to gold"),
        ("bootstrap gold.jsonl --seeds seeds.tsv --output out --lang qq", "language 'qq'"),
        ("bootstrap gold.jsonl --seeds seeds.tsv --output out --base none", "none is neither"),
        ("tag en_core_web_sm bad.jsonl --output out", "bad.jsonl, line 2"),
        ("tag en_core_web_sm gold.jsonl --output gold.jsonl", "would be lost"),
        ("evaluate en_core_web_sm 'my corpus.txt'", "has no labels"),
        ("evaluate blank:en gold.jsonl", "no component that tags"),
        ("convert gold.jsonl out", "End the name in .jsonl"),
    ],
)
def test_bad_input_gets_one_message(files, tallor, arguments, message):
    Path("empty.txt").write_text("\n")
    Path("bad.jsonl").write_text('{"text": "a"}\n{"text": ')
    Path("rules.txt").write_text("TokenString=fox -> X")
    Path("absent.tsv").write_text("label\tterm\nX\tzebra")
    code, _, log = tallor(*shlex.split(arguments))
    assert code == 1
    assert re.fullmatch(r"(Parsing...\n)?Error: [^\n]*\n", log)
    assert message in log
    assert not Path("out").exists()


def test_convert_keeps_spans_or_says_what_a_docbin_cannot_hold(files, tallor):
    assert tallor("convert", "gold.jsonl", "copy.jsonl")[0] == 0
    copy, gold = json.loads(Path("copy.jsonl").read_text()), srsly.read_json("gold.jsonl")
    assert [span.pop("text") for span in copy["spans"]] == ["fox", "oak", "morn"]
    assert copy == gold
    assert "1 spans cut a token" in tallor("convert", "gold.jsonl", "gold.spacy")[2]
    [doc] = DocBin().from_disk("gold.spacy").get_docs(spacy.blank("en").vocab)
    assert [entity.text for entity in doc.ents] == ["fox", "oak"]
    assert [token.text for token in doc if not token.ent_iob] == ["morning"]


def test_help_does_not_import_torch():
    script = "import sys, spacy_tallor.cli; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
