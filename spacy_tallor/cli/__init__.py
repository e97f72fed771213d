"""The `tallor` command. Each of its commands is a thin layer over a public function."""

import atexit
import gc

import typer

from . import inspecting, learning, writing
from .terminal import explaining_errors

app = typer.Typer(
    help="Learn an entity tagger and readable rules from unlabelled text and a few examples.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for module in (learning, writing, inspecting):
    for command in module.COMMANDS:
        app.command()(command)


def main() -> None:
    # Collecting the objects of torch and transformers would delay the exit by most of a second.
    atexit.register(gc.freeze)
    with explaining_errors():
        app(prog_name="tallor")
