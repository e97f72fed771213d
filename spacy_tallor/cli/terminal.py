"""What the commands show: bars, messages and tables. Users' text is never markup or control."""

import re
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
    from ..corpus.metrics import Scores

_COMMONEST = 5
# Control codes but for tab and newline, and the marks that reorder a line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _inert(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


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
        self._console.print(_inert(message))

    def warn(self, message: str) -> None:
        self._console.print(_inert(f"Warning: {message}"), style="yellow")


@contextmanager
def explaining_errors() -> Iterator[None]:
    """End with one line, and no traceback, for a fault that the user can mend."""
    try:
        yield
    except (InputError, OSError) as error:
        _console(stderr=True).print(_inert(f"Error: {error}"), style="red")
        sys.exit(1)


def show(text: str) -> None:
    _console(stderr=False).print(_inert(text))


def show_scores(scores: "Scores") -> None:
    numbers = (Column(name, justify="right") for name in ("P", "R", "F1", "Predicted", "Gold"))
    table = Table(Column("Label", overflow="fold"), *numbers, box=None)
    totals = [("All", scores.total), ("Boundaries only", scores.boundaries)]
    for label, counts in [*scores.by_label.items(), *totals]:
        rates = (f"{100 * rate:.1f}" for rate in (counts.precision, counts.recall, counts.f1))
        table.add_row(_inert(label), *rates, str(counts.predicted), str(counts.gold))
    console = _console(stderr=False)
    console.print(table)
    if any(scores.errors.values()):
        console.print()
        console.print(_error_table(scores), soft_wrap=False)
    if scores.inside_tokens:
        console.print(f"{scores.inside_tokens} gold mentions cut a token, and count as misses.")


def _error_table(scores: "Scores") -> Table:
    count, times = Column("Count", justify="right"), Column("Times", justify="right")
    table = Table("Errors", count, Column("Commonest", overflow="fold"), times, box=None)
    for group, errors in scores.errors.items():
        heading = (group, str(errors.total()))
        if not errors:
            table.add_row(*heading)
        for text, repeats in errors.most_common(_COMMONEST):
            table.add_row(*heading, _inert(text), str(repeats))
            heading = ("", "")
    return table
