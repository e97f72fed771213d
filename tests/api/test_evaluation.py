import json

import pytest
import spacy
from typer.testing import CliRunner

from spacy_tallor import evaluate
from spacy_tallor.cli import app
from spacy_tallor.corpus import Mention, Record
from spacy_tallor.corpus.metrics import Counts, score_mentions, score_records

TEXT = "Ada met Bo in New\nYork on Monday with Cy"


def mention(words, label, text=TEXT):
    return Mention(text.index(words), text.index(words) + len(words), label)


@pytest.fixture
def pipeline(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": "PER", "pattern": "Zoë"}, {"label": "LOC", "pattern": "Oslo"}]
    )
    nlp.to_disk(tmp_path / "names")
    return str(tmp_path / "names")


def test_errors_are_grouped_and_boundaries_ignore_labels():
    gold = [mention(name, "PER") for name in ("Ada", "Bo", "Cy")] + [mention("New\nYork", "LOC")]
    guesses = [mention("Ada", "PER"), *(mention(w, "LOC") for w in ("Bo", "York", "Monday"))]
    scores = score_records([Record(TEXT, tuple(gold))] * 2, [guesses] * 2)
    assert (scores.total, scores.boundaries) == (Counts(2, 8, 8), Counts(4, 8, 8))
    assert scores.errors == {
        "wrong label": {"Bo (PER) as LOC": 2},
        "boundary": {"New York (LOC) as York": 2},
        "missed": {"Cy (PER)": 2},
        "spurious": {"Monday (LOC)": 2},
    }
    assert score_mentions([(guesses, gold)] * 2).boundaries == scores.boundaries


@pytest.mark.parametrize(
    ("guess", "errors"),
    [
        (mention("New\nYork", "LOC"), {"missed": {"York (ORG)": 1}}),
        (
            mention("York", "PER"),
            {
                "wrong label": {"York (ORG) as PER": 1},
                "boundary": {"New York (LOC) as York (PER)": 1},
            },
        ),
    ],
)
def test_nested_gold(guess, errors):
    record = Record(TEXT, (mention("New\nYork", "LOC"), mention("York", "ORG")))
    found = score_records([record], [[guess]]).errors
    assert {group: strings for group, strings in found.items() if strings} == errors


def test_labels_that_do_not_meet_and_unlabelled_texts_are_warned_of(pipeline, caplog):
    evaluate(pipeline, [Record("Zoë and Al", (Mention(8, 10, "LOC"),))])
    assert not caplog.text
    scores = evaluate(pipeline, [Record("Zoë", (Mention(0, 3, "per"),)), "Oslo"])
    assert (scores.total.f1, scores.boundaries.f1) == (0, 1)
    assert "['per']" in caplog.text and "['LOC', 'PER']" in caplog.text
    assert "1 of 2 documents are unlabelled" in caplog.text


def test_the_command_reads_any_source_and_prints_text_as_text(pipeline, tmp_path):
    odd, label = "[/b]\x1b[2J:smile:", "[red]\x1b[31m"
    spans = [{"start": 0, "end": 3, "label": "PER"}, {"start": 4, "end": 19, "label": label}]
    gold, output = tmp_path / "gold.txt", tmp_path / "scores.json"
    row = json.dumps({"note": f"Zoë {odd} Oslo", "spans": spans}, ensure_ascii=False)
    gold.write_text(row, encoding="cp1252")
    options = ["--format", "jsonl", "--encoding", "cp1252", "--text-column", "note"]
    run = CliRunner().invoke(
        app, ["evaluate", pipeline, str(gold), "--output", str(output), *options]
    )
    assert run.exit_code == 0 and "\x1b" not in run.output
    assert r"[/b]\x1b[2J:smile: ([red]\x1b[31m)" in run.output
    assert "Boundaries only 50.0 50.0 50.0 2 2" in " ".join(run.output.split())
    scores = json.loads(output.read_text())
    assert scores["f1"] == scores["boundaries"]["f1"] == 0.5
    assert scores["errors"]["missed"] == {f"{odd} ({label})": 1}
