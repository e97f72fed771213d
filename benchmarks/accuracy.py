"""The default settings on each corpus."""

import json
from collections import Counter
from pathlib import Path
from statistics import mean

from spacy_tallor.corpus.metrics import score_records

from .runs import Bench, print_row

CURVES = Path("metrics/curves")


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
