"""The default settings on each corpus."""

import json
from collections import Counter
from pathlib import Path
from statistics import mean

import numpy as np

from spacy_tallor.corpus.metrics import score_records
from spacy_tallor.text.spans import pack
from spacy_tallor.text.words import Words

from .runs import Bench, Run, print_row

CURVES = Path("metrics/curves")

_SCORE_EDGES = (0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 1)


def measure_accuracy(name: str, bench: Bench, repeats: int) -> None:
    runs = [bench.run({"loop": {"seed": seed}}, curve=True) for seed in range(repeats)]
    print_row("Corpus", "Seeds alone", "P", "R", "F1", "F1 of each run", "Best iteration")
    print_row(
        name,
        100 * bench.score_rules([r for r in runs[0].result.rules if not r.iteration]).f1,
        *(mean(100 * getattr(r.counts, x) for r in runs) for x in ("precision", "recall", "f1")),
        ", ".join(f"{100 * run.counts.f1:.1f}" for run in runs),
        mean(max(run.curve) for run in runs),
    )
    first = runs[0]
    rules_only = bench.score(bench.tag(first.result.rules_pipeline()))
    print_row("Rules-only pipeline", rules_only, "Within reach", 100 * _reach(bench, first))
    _print_calibration(bench, first)
    learned = [rule for rule in first.result.rules if rule.iteration]
    compound = [rule for rule in learned if rule.is_compound]
    print_row("Rules of the first run", "Count", "P", "R", "F1")
    print_row("All", len(first.result.rules), bench.score_rules(first.result.rules))
    print_row("Learned", len(learned), bench.score_rules(learned))
    print_row("Compound", len(compound), bench.score_rules(compound))
    print("Kinds:", dict(Counter(rule.kind for rule in learned)))
    for kind, strings in score_records(bench.gold, first.predicted).errors.items():
        commonest = "; ".join(f"{text!r} {count}" for text, count in strings.most_common(12))
        print(f"{kind}, {strings.total()}: {commonest}")
    CURVES.mkdir(parents=True, exist_ok=True)
    (CURVES / f"{name}.json").write_text(json.dumps(first.curve))


def _reach(bench: Bench, run: Run) -> float:
    """The share of gold that is among the tagger's candidates."""
    [(_, tagger)] = run.result.nlp.pipeline
    words = Words(record.tokenize(run.result.nlp) for record in bench.gold)
    spans = [
        pack(*words.rows(number, span))
        for number, (record, doc) in enumerate(zip(bench.gold, words.docs, strict=True))
        for start, end, _ in set(record.mentions)
        if (span := doc.char_span(start, end))
    ]
    return np.isin(spans, tagger.candidates(words)).sum() / run.counts.gold


def _print_calibration(bench: Bench, run: Run) -> None:
    """Listed names score 1, since the user has vouched for them, and have the last bin."""
    pairs = zip(run.predicted, bench.gold, strict=True)
    rows = [(score, m in record.mentions) for found, record in pairs for m, score in found.items()]
    scores, right = np.array(rows).T
    bins = np.digitize(scores, _SCORE_EDGES)
    cells = (f"{right[bins == i].sum():.0f}/{(bins == i).sum()}" for i in range(bins.max() + 1))
    print_row(f"Right by score, cut at {_SCORE_EDGES}", *cells)


def plot_curves(path: Path) -> None:
    """Draw the F1 by iteration that the other studies have saved."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    for file in sorted(CURVES.glob("*.json")):
        curve = json.loads(file.read_text())
        axes.plot(range(1, len(curve) + 1), curve, marker=".", label=file.stem)
    axes.set(xlabel="Iteration", ylabel="F1", ylim=(0, 90))
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "curves"}):
        figure.savefig(path, metadata={"Date": None})
