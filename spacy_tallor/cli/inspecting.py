"""The commands that show how a tagger does."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spacy_tallor as api

from ..files import replacing
from .options import Encoding, Format, GpuId, Pipeline, TextColumn, check_target, use_gpu
from .terminal import TerminalReporter, show_scores


def evaluate(
    pipeline: Pipeline,
    gold: Annotated[Path, Argument(help="A labelled corpus, such as JSONL, CoNLL or a DocBin.")],
    output: Annotated[Path | None, Option(help="A JSON file to write the scores to.")] = None,
    format: Format = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline by exact offsets and labels, and group its errors."""
    from ..corpus import Source

    if output:
        check_target(output, gold)
    use_gpu(gpu_id)
    source = Source(gold, format, encoding, text_column)
    scores = api.evaluate(pipeline, source, reporter=TerminalReporter())
    show_scores(scores)
    if output:
        with replacing(output) as draft:
            draft.write_text(json.dumps(scores.to_dict(), indent=2) + "\n", encoding="utf-8")


COMMANDS = [evaluate]
