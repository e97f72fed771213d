"""Run as `python -m benchmarks DATA [STUDY]...` from the root of the repository."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from .ablations import ADDITIONS, PAPER_ROWS, measure_additions, measure_encoders, measure_paper
from .accuracy import measure_accuracy, plot_curves
from .baseline import measure_baseline
from .corpora import TUNED, WIDER, find_corpora
from .distilling import measure_distilling
from .few_labels import NER, SHARES, VARIANTS, measure_shares, measure_variants
from .review import measure_review
from .robustness import measure_robustness
from .runs import Bench
from .scale import measure_scale
from .scorer.studies import fit_scorers, measure_lexicons
from .speed import measure_speed, measure_training_speed

Study = StrEnum(
    "Study",
    "fit lexicon accuracy robustness additions encoders paper baseline speed plot labels "
    "unlabelled variants review training distill scale",
)
FEW_LABELS = (Study.labels, Study.unlabelled, Study.variants, Study.training)
USUAL_CORPORA = {
    **{study: ["bc5cdr", "conll2003"] for study in FEW_LABELS},
    **{study: ["bc5cdr", "conll2003", "food"] for study in (Study.review, Study.speed)},
    Study.robustness: list(WIDER),
    Study.training: ["bc5cdr"],
    Study.distill: ["conll2003", "germeval"],
    Study.scale: ["chemdner-abstracts"],
}


def main(
    data: Annotated[Path, typer.Argument(help="The folder that holds the corpora.")],
    studies: Annotated[list[Study] | None, typer.Argument(help="By default, all.")] = None,
    corpus: Annotated[list[str] | None, typer.Option(help="By default, those of the docs.")] = None,
    split: Annotated[str, typer.Option(help="Tune on dev, and publish on test.")] = "test",
    repeats: Annotated[int, typer.Option(help="Random seeds to average accuracy over.")] = 3,
    row: Annotated[list[str] | None, typer.Option(help="Only these rows of a study.")] = None,
) -> None:
    """Print the figures of docs/results.md."""
    corpora = find_corpora(data)
    for study in studies or Study:
        if study == Study.plot:
            plot_curves(Path("docs/f1_by_iteration.svg"))
            continue
        if study == Study.fit:
            fit_scorers(list(corpora.values()))
            continue
        if study == Study.lexicon:
            measure_lexicons({name: corpora[name] for name in corpus or (*TUNED, *WIDER)})
            continue
        usual = USUAL_CORPORA.get(study, ["bc5cdr"])
        if study == Study.speed:
            measure_speed({name: Bench(corpora[name], split) for name in corpus or usual})
            continue
        for name in corpus or (corpora if study == Study.accuracy else usual):
            print(f"\n## {study}: {name}, {split}", flush=True)
            bench = Bench(corpora[name], split, all_labels=study in FEW_LABELS)
            match study:
                case Study.accuracy:
                    measure_accuracy(name, bench, repeats)
                case Study.robustness:
                    measure_robustness(bench)
                case Study.additions:
                    measure_additions(bench, row or list(ADDITIONS))
                case Study.encoders:
                    measure_encoders(bench)
                case Study.paper:
                    measure_paper(bench, row or list(PAPER_ROWS))
                case Study.baseline:
                    measure_baseline(bench)
                case Study.scale:
                    measure_scale(bench.corpus)
                case Study.distill:
                    measure_distilling(bench, row or ["seeds", "5"])
                case Study.labels | Study.unlabelled:
                    measure_shares(bench, row or SHARES, repeats, unlabelled=study != Study.labels)
                case Study.training:
                    measure_training_speed(bench)
                case Study.review:
                    measure_review(bench, repeats)
                case Study.variants:
                    measure_variants(bench, row or [*VARIANTS, NER], repeats)


typer.run(main)
