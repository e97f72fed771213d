"""The commands that write a corpus."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spacy_tallor as api

from .options import CorpusFile, GpuId, Pipeline, check_target, use_gpu
from .terminal import TerminalReporter


def tag(
    pipeline: Pipeline,
    corpus: CorpusFile,
    output: Annotated[Path, Option(help="The JSONL file to write.")],
    gpu_id: GpuId = -1,
) -> None:
    """Write the entities of each document, with character offsets and scores."""
    from ..converting import write_jsonl

    check_target(output, corpus)
    use_gpu(gpu_id)
    reporter = TerminalReporter()
    write_jsonl(output, api.tag(pipeline, corpus, reporter=reporter))
    reporter.info(f"Wrote {output}.")


def convert(
    corpus: CorpusFile,
    output: Annotated[Path, Argument(help="A file that ends in .jsonl or .spacy.")],
    lang: Annotated[str, Option(help="The language whose tokens a DocBin gets.")] = "en",
) -> None:
    """Write a corpus as JSONL, or as a DocBin for `spacy train`."""
    check_target(output, corpus)
    reporter = TerminalReporter()
    count = api.convert(corpus, output, lang=lang, reporter=reporter)
    reporter.info(f"Wrote {count:,} documents to {output}.")


COMMANDS = [tag, convert]
