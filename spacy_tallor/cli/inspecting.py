"""The commands that show how a tagger does, and what the cache holds."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from rich.filesize import decimal
from typer import Argument, Option, echo

import spacy_tallor as api

from .options import Encoding, Force, Format, GpuId, Pipeline, TextColumn, use_gpu
from .terminal import TerminalReporter, show, show_scores


def evaluate(
    pipeline: Pipeline,
    gold: Annotated[Path, Argument(help="A labelled corpus, such as JSONL, CoNLL or a DocBin.")],
    output: Annotated[Path | None, Option(help="A JSON file to write the scores to.")] = None,
    force: Force = False,
    format: Format = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline by exact offsets and labels, and group its errors."""
    use_gpu(gpu_id)
    source = api.Source(gold, format, encoding, text_column)
    scores = api.evaluate(pipeline, source, output=output, force=force, reporter=TerminalReporter())
    show_scores(scores)


def explain(
    pipeline: Pipeline,
    text: Annotated[str, Argument(help="The text itself, in quotes.")],
    rules: Annotated[
        Path | None, Option(help="A rules or seeds file.", show_default="the pipeline's own")
    ] = None,
    base: Annotated[str | None, Option(help="The pipeline that parses for the rules.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show each entity's score, and the rules that match it or the terms most like it."""
    explanation = api.explain(pipeline, text, rules=rules, base=base)
    show(json.dumps(asdict(explanation), indent=2) if as_json else str(explanation))


def cache(
    clear: Annotated[
        bool, Option("--clear", help="Delete the entries, and no other file.")
    ] = False,
) -> None:
    """Show the cache's folder and size, or clear it."""
    if clear:
        echo(f"Freed {decimal(api.clear_cache().size)}.")
    info = api.cache_info()
    echo(f"Folder: {info.folder}\nEntries: {info.entries:,}\nSize: {decimal(info.size)}")


COMMANDS: list[Callable[..., None]] = [evaluate, explain, cache]
