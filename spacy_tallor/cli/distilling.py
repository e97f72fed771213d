"""The command that makes a tagger small."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option

import spacy_tallor as api

from .learning import ConfigFile, RandomSeed, overrides
from .options import (
    CorpusFile,
    Encoding,
    Format,
    GpuId,
    Pipeline,
    Ray,
    TextColumn,
    Workers,
    use_hardware,
)
from .terminal import TerminalReporter


def distill(
    pipeline: Pipeline,
    corpus: CorpusFile,
    output: Annotated[Path, Option(help="The folder for the small `pipeline`.")],
    config: ConfigFile = None,
    random_seed: RandomSeed = None,
    format: Format = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
    gpu_id: GpuId = -1,
    workers: Workers = None,
    ray: Ray = None,
) -> None:
    """Train a small, fast tagger with no transformer to imitate a pipeline on unlabelled text."""
    reporter = TerminalReporter()
    with use_hardware(gpu_id, workers, ray):
        api.distill(
            pipeline,
            api.Source(corpus, format, encoding, text_column),
            output=output,
            config=overrides(config, random_seed=random_seed),
            reporter=reporter,
        )
    reporter.info(f"Wrote {output / 'pipeline'}.")


COMMANDS: list[Callable[..., None]] = [distill]
