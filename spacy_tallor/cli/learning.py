"""The commands that make a tagger."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import spacy_tallor as api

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

Lang = Annotated[str | None, Option(help="A language code.", show_default="en")]
Base = Annotated[
    str | None, Option(help="The pipeline that tokenizes and parses, or stanza, or stanza:FOLDER.")
]
Component = Annotated[
    Literal["span_tagger", "dep_trigger_ner"], Option(help="The kind of tagger to train.")
]
ConfigFile = Annotated[Path | None, Option(help="A file of settings to change.")]
Encoder = Annotated[str | None, Option(help="A Hugging Face model or a folder.")]
FineTune = Annotated[bool, Option("--fine-tune", help="Train the encoder at the end.")]
RandomSeed = Annotated[int | None, Option(help="The seed of all randomness.")]
SeedsEncoding = Annotated[
    str | None, Option(help="The encoding of the seeds and the feedback, if not UTF-8.")
]


def bootstrap(
    corpus: CorpusFile,
    output: Annotated[Path, Option(help="The folder for the pipeline, the rules and the report.")],
    seeds: Annotated[
        Path | None, Option(help="A table of labels and terms, patterns, or rules.")
    ] = None,
    labelled: Annotated[Path | None, Option(help="Labelled sentences to learn from too.")] = None,
    feedback: Annotated[
        list[Path] | None, Option(help="Decisions from the report. It may be given many times.")
    ] = None,
    lang: Lang = None,
    base: Base = None,
    component: Component = "span_tagger",
    config: ConfigFile = None,
    dev: Annotated[Path | None, Option(help="Gold data to log scores on, and no more.")] = None,
    encoder: Encoder = None,
    fine_tune: FineTune = False,
    random_seed: RandomSeed = None,
    format: Format = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
    seeds_encoding: SeedsEncoding = None,
    gpu_id: GpuId = -1,
    workers: Workers = None,
    ray: Ray = None,
) -> None:
    """Learn a tagger and rules from unlabelled text and seeds."""
    reporter = TerminalReporter()
    with use_hardware(gpu_id, workers, ray):
        result = api.bootstrap(
            api.Source(corpus, format, encoding, text_column),
            api.Source(seeds, encoding=seeds_encoding) if seeds else None,
            labelled=labelled,
            feedback=[api.Source(path, encoding=seeds_encoding) for path in feedback or ()],
            output=output,
            lang=lang,
            base=base,
            component=component,
            config=overrides(config, encoder, fine_tune, random_seed),
            dev=dev,
            reporter=reporter,
        )
    reporter.info(f"Wrote the pipeline and {len(result.rules):,} rules to {output}.")
    reporter.info(f"To review them, open {output / 'report.html'}.")


def train(
    labelled: Annotated[Path, Argument(help="Labelled sentences or documents, in any format.")],
    output: Annotated[Path, Option(help="The folder for `pipeline`.")],
    unlabelled: Annotated[Path | None, Option(help="Raw text to learn from too.")] = None,
    lang: Lang = None,
    base: Base = None,
    component: Component = "dep_trigger_ner",
    config: ConfigFile = None,
    encoder: Encoder = None,
    fine_tune: FineTune = False,
    random_seed: RandomSeed = None,
    format: Format = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
    gpu_id: GpuId = -1,
    workers: Workers = None,
    ray: Ray = None,
) -> None:
    """Learn a tagger from a few labelled sentences."""
    reporter = TerminalReporter()
    with use_hardware(gpu_id, workers, ray):
        api.train(
            api.Source(labelled, format, encoding, text_column),
            unlabelled=unlabelled,
            output=output,
            lang=lang,
            base=base,
            component=component,
            config=overrides(config, encoder, fine_tune, random_seed),
            reporter=reporter,
        )
    reporter.info(f"Wrote {output / 'pipeline'}.")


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


def suggest(
    corpus: CorpusFile,
    seeds: Annotated[Path, Option(help="A table with one or two terms for each label.")],
    output: Annotated[Path, Option(help="The seeds file to write, such as seeds.tsv.")],
    count: Annotated[int, Option(help="How many terms to add for each label.")] = 15,
    lang: Lang = None,
    base: Base = None,
    config: ConfigFile = None,
    encoder: Encoder = None,
    format: Format = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
    seeds_encoding: SeedsEncoding = None,
    gpu_id: GpuId = -1,
    workers: Workers = None,
    ray: Ray = None,
) -> None:
    """List frequent, varied terms that are like a few examples, as a seeds file to prune."""
    reporter = TerminalReporter()
    with use_hardware(gpu_id, workers, ray):
        found = api.suggest(
            api.Source(corpus, format, encoding, text_column),
            api.Source(seeds, encoding=seeds_encoding),
            count=count,
            output=output,
            lang=lang,
            base=base,
            config=overrides(config, encoder),
            reporter=reporter,
        )
    reporter.info(f"Wrote {len(found):,} terms to {output}. Delete the wrong ones, then bootstrap.")


def overrides(
    config: Path | None,
    encoder: str | None = None,
    fine_tune: bool = False,
    random_seed: int | None = None,
) -> list[Any]:
    named = {"name": encoder} if encoder else {}
    options = {
        "encoder": named,
        "labelled_encoder": named,
        "fine_tuning": {"when": "end"} if fine_tune else {},
        "loop": {} if random_seed is None else {"seed": random_seed},
    }
    return [config, options]


COMMANDS: list[Callable[..., None]] = [suggest, bootstrap, train, distill]
