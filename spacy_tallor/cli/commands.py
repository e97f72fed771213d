"""Each command is a thin layer over the public function of the same name."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import spacy_tallor as api

from ..errors import InputError
from ..files import replacing
from .terminal import TerminalReporter, show_scores

app = typer.Typer(
    help="Learn an entity tagger and readable rules from unlabelled text and a few seeds.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

_FORMATS = "Plain text with a document on each line, JSONL, PubTator, CoNLL or DocBin."

CorpusFile = Annotated[Path, Argument(help=_FORMATS)]
Pipeline = Annotated[str, Argument(help="A pipeline's folder or name, or a bootstrap's output.")]
GpuId = Annotated[int, Option(help="The GPU to use, or -1 for the CPU.")]


@app.command()
def bootstrap(
    corpus: CorpusFile,
    seeds: Annotated[Path, Option(help="A table of labels and terms, patterns, or rules.")],
    output: Annotated[Path, Option(help="The folder for `pipeline` and `rules.jsonl`.")],
    lang: Annotated[str | None, Option(help="A language code.", show_default="en")] = None,
    base: Annotated[str | None, Option(help="The pipeline that tokenizes and parses.")] = None,
    config: Annotated[Path | None, Option(help="A file of settings to change.")] = None,
    dev: Annotated[Path | None, Option(help="Gold data to log scores on, and no more.")] = None,
    encoder: Annotated[str | None, Option(help="A Hugging Face model or a folder.")] = None,
    fine_tune: Annotated[bool, Option("--fine-tune", help="Train the encoder at the end.")] = False,
    random_seed: Annotated[int | None, Option(help="The seed of all randomness.")] = None,
    gpu_id: GpuId = -1,
) -> None:
    """Learn a tagger and rules from unlabelled text and seeds."""
    options: dict[str, Any] = {
        "encoder": {"name": encoder} if encoder else {},
        "fine_tuning": {"when": "end"} if fine_tune else {},
        "loop": {} if random_seed is None else {"seed": random_seed},
    }
    _use_gpu(gpu_id)
    reporter = TerminalReporter()
    result = api.bootstrap(
        corpus,
        seeds,
        output=output,
        lang=lang,
        base=base,
        config=[config, options] if config else options,
        dev=dev,
        reporter=reporter,
    )
    reporter.info(f"Wrote the pipeline and {len(result.rules):,} rules to {output}.")


@app.command()
def tag(
    pipeline: Pipeline,
    corpus: CorpusFile,
    output: Annotated[Path, Option(help="The JSONL file to write.")],
    gpu_id: GpuId = -1,
) -> None:
    """Write the entities of each document, with character offsets and scores."""
    from ..converting import write_jsonl

    _check_target(output, corpus)
    _use_gpu(gpu_id)
    reporter = TerminalReporter()
    write_jsonl(output, api.tag(pipeline, corpus, reporter=reporter))
    reporter.info(f"Wrote {output}.")


@app.command()
def evaluate(
    pipeline: Pipeline,
    gold: Annotated[Path, Argument(help="Labelled JSONL, PubTator, CoNLL or DocBin.")],
    output: Annotated[Path | None, Option(help="A JSON file to write the scores to.")] = None,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline by exact offsets and labels."""
    if output:
        _check_target(output, gold)
    _use_gpu(gpu_id)
    scores = api.evaluate(pipeline, gold, reporter=TerminalReporter())
    show_scores(scores)
    if output:
        with replacing(output) as draft:
            draft.write_text(json.dumps(scores.to_dict(), indent=2) + "\n", encoding="utf-8")


@app.command()
def convert(
    corpus: CorpusFile,
    output: Annotated[Path, Argument(help="A file that ends in .jsonl or .spacy.")],
    lang: Annotated[str, Option(help="The language whose tokens a DocBin gets.")] = "en",
) -> None:
    """Write a corpus as JSONL, or as a DocBin for `spacy train`."""
    _check_target(output, corpus)
    reporter = TerminalReporter()
    count = api.convert(corpus, output, lang=lang, reporter=reporter)
    reporter.info(f"Wrote {count:,} documents to {output}.")


def _check_target(output: Path, source: Path) -> None:
    if output.is_dir():
        raise InputError(f"{output} is a folder. Name a file to write.")
    if output.exists() and source.exists() and output.samefile(source):
        raise InputError(f"{output} is the input too, and would be lost. Name another file.")


def _use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        from thinc.api import require_gpu

        try:
            require_gpu(gpu_id)
        except ValueError as error:
            raise InputError(f"{error}. Install CuPy for CUDA, or use the CPU with -1.") from None
