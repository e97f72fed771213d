"""The `tallor` command."""

from .commands import app
from .terminal import explaining_errors


def main() -> None:
    with explaining_errors():
        app(prog_name="tallor")
