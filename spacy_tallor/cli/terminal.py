"""What the commands show: bars, messages and tables. Users' text is never read as markup."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import track
from rich.table import Column, Table

from ..errors import InputError
from ..progress import Reporter, T

if TYPE_CHECKING:
    from ..metrics import Scores


def _console(*, stderr: bool) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


class TerminalReporter(Reporter):
    def __init__(self) -> None:
        self._console = _console(stderr=True)

    def track(self, items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
        if self._console.is_terminal:
            yield from track(items, description, total, console=self._console)
        else:
            self.info(f"{description}...")
            yield from items

    def info(self, message: str) -> None:
        self._console.print(message)

    def warn(self, message: str) -> None:
        self._console.print(f"Warning: {message}", style="yellow")


@contextmanager
def explaining_errors() -> Iterator[None]:
    """End with one line, and no traceback, for a fault that the user can mend."""
    try:
        yield
    except (InputError, OSError) as error:
        _console(stderr=True).print(f"Error: {error}", style="red")
        sys.exit(1)


def show_scores(scores: "Scores") -> None:
    numbers = (Column(name, justify="right") for name in ("P", "R", "F1", "Predicted", "Gold"))
    table = Table("Label", *numbers, box=None)
    for label, counts in [*scores.by_label.items(), ("All", scores.total)]:
        rates = (f"{100 * rate:.1f}" for rate in (counts.precision, counts.recall, counts.f1))
        table.add_row(label, *rates, str(counts.predicted), str(counts.gold))
    console = _console(stderr=False)
    console.print(table)
    if scores.inside_tokens:
        console.print(f"{scores.inside_tokens} gold mentions cut a token, and count as misses.")
