"""The commands that make a tagger."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import spacy_tallor as api

from .options import CorpusFile, GpuId, use_gpu
from .terminal import TerminalReporter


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
    use_gpu(gpu_id)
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


COMMANDS = [bootstrap]
