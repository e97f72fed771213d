"""The commands that write a corpus or patterns."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spacy_tallor as api

from .options import (
    CorpusFile,
    Encoding,
    Force,
    Format,
    GpuId,
    Pipeline,
    Ray,
    TextColumn,
    Workers,
    use_gpu,
)
from .terminal import TerminalReporter

_OUTPUT = "The file to write: .jsonl, .spacy, .conll, .csv or .tsv, or any name with --to."

To = Annotated[
    str | None,
    Option(help="The format to write: jsonl, docbin, conll, csv, tsv, prodigy or label-studio."),
]


def tag(
    pipeline: Pipeline,
    corpus: CorpusFile,
    output: Annotated[Path, Option(help=_OUTPUT)],
    to: To = None,
    threshold: Annotated[
        float | None,
        Option(help="The lowest score of an entity, from 0 to 1.", show_default="the pipeline's"),
    ] = None,
    force: Force = False,
    format: Format = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
    gpu_id: GpuId = -1,
    workers: Workers = None,
    ray: Ray = None,
) -> None:
    """Write the entities of each document, with offsets and scores. Repeat it to resume."""
    from ..api.tag import tag_to_file
    from ..corpus import Source
    from ..runtime.workers import use_workers

    if ray is None:
        use_gpu(gpu_id)
    reporter = TerminalReporter()
    source = Source(corpus, format, encoding, text_column)
    with use_workers(workers or "auto", ray=ray, gpu=ray is not None and gpu_id >= 0):
        count = tag_to_file(
            pipeline, source, output, to=to, threshold=threshold, force=force, reporter=reporter
        )
    reporter.info(f"Wrote {count:,} documents to {output}.")


def convert(
    corpus: CorpusFile,
    output: Annotated[Path, Argument(help=_OUTPUT)],
    to: To = None,
    force: Force = False,
    lang: Annotated[str, Option(help="The language, for formats that have tokens.")] = "en",
    format: Format = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
) -> None:
    """Write a corpus and its labels in another format, such as a DocBin for `spacy train`."""
    from ..corpus import Source

    reporter = TerminalReporter()
    source = Source(corpus, format, encoding, text_column)
    count = api.convert(source, output, to=to, lang=lang, force=force, reporter=reporter)
    reporter.info(f"Wrote {count:,} documents to {output}.")


def export_rules(
    rules: Annotated[Path, Argument(help="A bootstrap's output folder, or a rules or seeds file.")],
    output: Annotated[Path, Option(help="The JSONL file of patterns, or the pipeline's folder.")],
    pipeline: Annotated[
        bool, Option("--pipeline", help="Write a bootstrap's rules-only pipeline, not patterns.")
    ] = False,
    lang: Annotated[str | None, Option(help="A language code.", show_default="en")] = None,
    base: Annotated[str | None, Option(help="The pipeline that will run the patterns.")] = None,
    seeds_encoding: Annotated[str | None, Option(help="The file's encoding, if not UTF-8.")] = None,
    force: Force = False,
) -> None:
    """Write rules as patterns for spaCy's `span_ruler`, or as a pipeline with no network."""
    from ..api import export_rules as exporting
    from ..api.rules_pipeline import export_pipeline
    from ..corpus import Source

    reporter = TerminalReporter()
    if pipeline:
        if lang or base:
            reporter.warn("--lang and --base are ignored, as the pipeline has the run's tokenizer.")
        export_pipeline(rules, output, force=force)
        reporter.info(f"Wrote a pipeline to {output}. Its rules hold names from the corpus.")
        return
    source = Source(rules, encoding=seeds_encoding)
    exported = exporting.export_rules(
        source, output, lang=lang, base=base, force=force, reporter=reporter
    )
    reporter.info(f"Wrote the patterns of {len(exported.written):,} rules to {output}.")


COMMANDS: list[Callable[..., None]] = [tag, convert, export_rules]
