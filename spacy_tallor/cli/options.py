"""Arguments and options that several commands share."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_FORMATS = "text, paragraphs, html, jsonl, json, csv, tsv, conll, conllu, pubtator, brat or docbin"

CorpusFile = Annotated[
    Path, Argument(help="A text file, a folder of them, a table or an annotation tool's export.")
]
Format = Annotated[
    str | None,
    Option("--format", help=f"The corpus's format, if its name and start mislead: {_FORMATS}."),
]
Encoding = Annotated[
    str | None, Option("--encoding", help="The corpus's encoding, if not UTF-8, such as cp1252.")
]
TextColumn = Annotated[
    str | None, Option("--text-column", help="The corpus's column or JSON key that holds the text.")
]
Pipeline = Annotated[str, Argument(help="A pipeline's folder or name, or a bootstrap's output.")]
Force = Annotated[
    bool, Option("--force", help="Replace a file that tallor did not write, or that was edited.")
]
GpuId = Annotated[int, Option(help="The GPU to use, or -1 for the CPU.")]
Workers = Annotated[
    int | None,
    Option(
        "--workers",
        min=1,
        help="How many processes tag, parse and encode.",
        show_default="by the cores and the input for tag, all that Ray has, or else 1",
    ),
]
Ray = Annotated[
    str | None,
    Option("--ray", help="Run the workers on Ray Data: local, auto, or a cluster's HOST:PORT."),
]


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        from .. import devices

        devices.use_gpu(gpu_id)


def use_hardware(gpu_id: int, workers: int | None, ray: str | None) -> AbstractContextManager[None]:
    """Apply the options of a command that trains. One process, on all cores, is its default."""
    from ..runtime.workers import use_workers

    use_gpu(gpu_id)
    return use_workers(workers or ("auto" if ray else 1), ray=ray)
