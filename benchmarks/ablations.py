"""Change one thing at a time: in the default settings, and in the paper's."""

import json
from collections import Counter
from pathlib import Path

from .accuracy import CURVES
from .runs import Bench, print_row

ADDITIONS = {
    "Defaults": {},
    "No likeness": {"likeness": {"enabled": False}},
    "No probe": {"probe": {"enabled": False}},
    "No doubtful words": {"likeness": {"doubt": 0}},
    "No abbreviations": {"tagger": {"abbreviations": False}},
    "The paper's head": {"tagger": {"head": "recurrent"}},
    "No selection": {"selection": {"enabled": False}},
    "No learned rules": {"rules": {"count": 0, "growth": 0}},
    "Fine-tuned at the end": {"fine_tuning": {"when": "end"}},
    "dep_trigger_ner": {},
}

ENCODERS = {
    "en": {
        "sentence-transformers/all-mpnet-base-v2": 6,
        "sentence-transformers/all-MiniLM-L6-v2": 3,
    },
    "de": {"google-bert/bert-base-multilingual-cased": 8, "FacebookAI/xlm-roberta-base": 8},
}

_PAPER = Path(__file__).parent.parent / "configs" / "paper.cfg"
# What two CPU cores can afford: the default encoder, frozen, and half of the iterations.
_FROZEN = {
    "encoder": {"name": "sentence-transformers/all-mpnet-base-v2", "layers": [6]},
    "fine_tuning": {"when": "never"},
    "loop": {"max_iterations": 16},
}
_NO_RULES = {"count": 0, "growth": 0}
PAPER_ROWS = {
    "TaLLoR": {},
    "Seeds + tagger": {"rules": _NO_RULES, "loop": {"max_iterations": 1}},
    "Self-training": {
        "rules": _NO_RULES,
        "loop": {"self_training": True},
        "selection": {"enabled": False},
    },
    "No phrases": {"phrases": {"enabled": False}},
    "No selection": {"selection": {"enabled": False}},
    "Strategy: rule type": {"rules": {"strategy": "rule"}},
    "Strategy: entity and rule type": {"rules": {"strategy": "both"}},
}


def measure_additions(bench: Bench, rows: list[str]) -> None:
    print_row("Settings", "P", "R", "F1")
    for name in rows:
        component = name if name == "dep_trigger_ner" else "span_tagger"
        print_row(name, bench.run(ADDITIONS[name], component=component).counts)


def measure_encoders(bench: Bench) -> None:
    print_row("Encoder", "Layer", "P", "R", "F1")
    for name, layer in ENCODERS[bench.corpus.lang].items():
        print_row(name, layer, bench.run({"encoder": {"name": name, "layers": [layer]}}).counts)


def measure_paper(bench: Bench, rows: list[str]) -> None:
    print_row("Settings", "P", "R", "F1", "Best iteration's F1")
    for name in rows:
        run = bench.run(_PAPER, _FROZEN, PAPER_ROWS[name], curve=True)
        print_row(name, run.counts, max(run.curve))
        if PAPER_ROWS[name]:
            continue
        learned = [rule for rule in run.result.rules if rule.iteration]
        print_row("Seed rules", bench.score_rules(run.result.rules[: -len(learned) or None]), "")
        print_row("Learned rules", bench.score_rules(learned), "")
        print("Kinds:", dict(Counter(rule.kind for rule in learned)))
        CURVES.mkdir(parents=True, exist_ok=True)
        curve = CURVES / f"{bench.corpus.folder.name}, paper's settings.json"
        curve.write_text(json.dumps(run.curve))
