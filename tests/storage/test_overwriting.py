"""No command replaces its input, or a file that is not its own."""

import os
import shutil
import sys
from pathlib import Path

import pytest
import spacy
import srsly

from spacy_tallor import InputError, convert, evaluate, export_rules, tag_to_file
from spacy_tallor.cli import main

ROW = {"text": "A fox ran.", "spans": [{"start": 2, "end": 5, "label": "ANIMAL"}]}
CALLS = {
    "tag": lambda source, output, **options: tag_to_file("model", source, output, **options),
    "convert": convert,
    "evaluate": lambda source, output, **options: evaluate(
        "model", source, output=output, **options
    ),
    "export-rules": lambda _, output, **options: export_rules(
        "seeds.jsonl", output, base="model", **options
    ),
}
LINES = {
    "tag": "tag model gold.jsonl --output",
    "convert": "convert gold.jsonl",
    "evaluate": "evaluate model gold.jsonl --output",
    "export-rules": "export-rules seeds.jsonl --base model --output",
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nlp = spacy.blank("en")
    nlp.add_pipe("rule_labeler").add_rules({"ANIMAL": ["fox"]})
    nlp.to_disk("model")
    srsly.write_jsonl("gold.jsonl", [ROW])
    srsly.write_jsonl("seeds.jsonl", [{"label": "ANIMAL", "pattern": "fox"}])


@pytest.fixture(params=CALLS)
def command(request):
    return request.param


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_the_input_is_refused_even_by_force(command, link):
    source = output = Path("seeds.jsonl" if command == "export-rules" else "gold.jsonl")
    before = source.read_bytes()
    if link:
        link(source, output := "other.jsonl")
    with pytest.raises(InputError, match="is the input too"):
        CALLS[command](source, output, force=True)
    assert source.read_bytes() == before


@pytest.mark.parametrize("command", ["tag", "convert", "evaluate"])
@pytest.mark.parametrize("output", ["in/a.jsonl", "in/new/b.jsonl", "link/b.jsonl", "gold.jsonl"])
def test_the_input_folder_is_refused(command, output):
    Path("in").mkdir()
    shutil.copy("gold.jsonl", "in/a.jsonl")
    Path("link").symlink_to("in")
    Path("in/linked.jsonl").symlink_to("../gold.jsonl")
    with pytest.raises(InputError, match="is inside in,"):
        CALLS[command]("in", output, force=True)


@pytest.mark.parametrize("command", ["tag", "evaluate", "export-rules"])
def test_the_pipelines_folder_is_refused(command):
    with pytest.raises(InputError, match="is inside model,"):
        CALLS[command]("gold.jsonl", "model/rule_labeler/rules.jsonl", force=True)


def test_other_ways_to_name_an_input():
    with pytest.raises(InputError, match="is inside model,"):
        tag_to_file(spacy.load("model"), ["A fox."], "model/new.jsonl")
    with Path("gold.jsonl").open() as lines, pytest.raises(InputError, match="is the input too"):
        tag_to_file("model", lines, "gold.jsonl", force=True)
    Path("a.txt").write_text("A fox.")
    Path("a.ann").write_text("T1\tANIMAL 2 5\tfox\n")
    with pytest.raises(InputError, match="is the input too"):
        convert("a.ann", "a.txt", to="jsonl", force=True)


def test_a_runs_folder_takes_new_files_and_keeps_its_own():
    shutil.move("model", Path("run").mkdir() or "run/pipeline")
    shutil.copy("seeds.jsonl", "run/rules.jsonl")
    assert tag_to_file("run", "gold.jsonl", "run/tagged.jsonl") == 1
    with pytest.raises(InputError, match="is the input too"):
        tag_to_file("run", "gold.jsonl", "run/rules.jsonl", force=True)


def test_only_our_own_unedited_output_is_replaced(command, monkeypatch):
    call, output = CALLS[command], Path("out/result.jsonl")
    call("gold.jsonl", output)
    assert sorted(path.name for path in Path("out").iterdir()) == [
        ".tallor-outputs.json",
        "result.jsonl",
    ]
    written = output.read_bytes()
    monkeypatch.setenv("TALLOR_CACHE", "elsewhere")
    output = shutil.copytree("out", "moved", copy_function=shutil.copy) / Path("result.jsonl")
    call("gold.jsonl", output)
    output.write_bytes(written + b"\n")
    with pytest.raises(InputError, match=r"was changed after.*force=True"):
        call("gold.jsonl", output)
    assert output.read_bytes() == written + b"\n"
    call("gold.jsonl", output, force=True)
    call("gold.jsonl", output)
    assert output.read_bytes() == written


def test_the_command_line_refuses_and_forces(command, monkeypatch, capsys):
    def run(*options):
        words = ["tallor", *LINES[command].split(), "mine.jsonl", *options]
        monkeypatch.setattr(sys, "argv", words)
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, Path("mine.jsonl").read_text() == "mine"

    Path("mine.jsonl").write_text("mine")
    assert run() == (1, True)
    assert "--force" in capsys.readouterr().err
    assert run("--force") == run() == (0, False)


def test_the_refusal_comes_before_anything_is_read():
    Path("mine.jsonl").write_text("mine")
    with pytest.raises(InputError, match=r"mine\.jsonl exists"):
        tag_to_file("no such pipeline", "no such corpus", "mine.jsonl")


def test_a_file_that_appears_during_the_run_is_kept():
    def texts():
        yield "A fox."
        Path("mine.jsonl").write_text("mine")

    with pytest.raises(InputError, match=r"mine\.jsonl exists"):
        tag_to_file("model", texts(), "mine.jsonl")
    assert Path("mine.jsonl").read_text() == "mine"


def test_a_pipe_is_never_replaced():
    os.mkfifo("pipe.jsonl")
    with pytest.raises(InputError, match="not an ordinary file"):
        convert("gold.jsonl", "pipe.jsonl", force=True)
