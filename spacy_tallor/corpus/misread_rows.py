"""Find rows that are well-formed CSV, but that a missing or a stray quote has split wrongly.

No parser objects to these, however strict, so only the words around a mark can show them.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ..errors import InputError

# The positions in a chemical name, as in 1,2-dichloroethane, N,N-dimethyl and 2',3'-dideoxy.
_LOCANT = r"(?:\d{1,2}(?:[a-zA-Zαβ]|alpha|beta)?|[NOSmopαβ]|alpha|beta|cis|trans)['′]*"  # noqa: RUF001
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# What stands before and after a comma that is part of a name or a number.
_HALVES = [
    (re.compile(before + r"\Z"), re.compile(after))
    for before, after in (
        (
            rf"(?<![\w.]){_LOCANT}",
            rf"(?:{_LOCANT},)*{_LOCANT}(?:-(?!{_MONTH}\b)[^\W\d]|-?[(\[]|[)\]]-)",
        ),
        (r"(?<![\w.-])\d{1,3}", r"(?:\d{3},)*\d{3}[ -][a-z]"),
        (r"[(\[][^()\[\]]*\w", r" ?\w[^()\[\]]*[)\]]"),
        (r'(?:^| )["“]\w[^"”]*', r'[^"“]*[^\d\s,"]["”]'),
    )
]
_CONTEXT = 60
_WORDS_IN_FIELD = 3


def _joins(before: str, after: str) -> bool:
    before, after = before[-_CONTEXT:], after[:_CONTEXT]
    return any(right.match(after) and left.search(before) for left, right in _HALVES)


def check_comma(written: str, cells: Sequence[str], column: int, *, prose: bool = False) -> None:
    """Refuse a cell that seems to go on past the comma that ends it.

    written (str): The row as it stands in the file, where a quote would settle the matter.
    prose (bool): Whether a blank after the comma is enough to doubt it.
    """
    cell, following = (*cells[column : column + 2], "", "")[:2]
    for gap in ("", " ") if cell and following else ():
        _, both, rest = written.partition(f"{cell},{gap}{following}")
        if both and ((gap and prose) or _joins(cell, gap + following + rest)):
            shown = f"{cell[-30:]},{gap}{following[:30]}"
            raise InputError(
                f"{shown!r} may be one cell or two. Put the whole cell in double quotes, whether "
                "it holds this comma or ends before it."
            )


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """The number of cells that most rows share, or 0. Some programs end every row in a comma."""
    widths = Counter(map(len, rows))
    return next((n for n, count in widths.most_common(1) if count > max(1, widths.total() / 2)), 0)


def is_shifted(cells: Sequence[str], column: int, header: Sequence[str], usual: int) -> bool:
    """Whether a separator in a cell seems to have pushed empty cells past the last column."""
    return len(cells) > max(len(header), usual) and any(map(str.strip, cells[column + 1 :]))


def check_swallowed(cells: Sequence[str], separator: str) -> None:
    """Refuse a quoted cell whose lines would be rows, were its two quotes stray ones."""
    for column, cell in enumerate(cells):
        lines = [line for line in re.split(r"[\r\n]+", cell) if line.strip()]
        # Quotes inside were doubled, by a program that knows how to quote.
        if len(lines) < 2 or '"' in cell:
            continue
        if column:
            pieces = [line.split(separator) for line in lines[1:]]
            alike = [len(row) > column and _are_like(row, 1, 0, cells[0]) for row in pieces]
        else:
            pieces = [line.split(separator) for line in lines[:-1]]
            alike = [len(row) >= len(cells) and _are_like(row, -1, -1, cells[-1]) for row in pieces]
        if 2 * sum(alike) > len(alike):
            raise InputError(
                "A double quote in this row is closed only on a later line, and the lines between "
                'look like rows. Write a quote that is text as "" inside a quoted cell. If the '
                "lines are one cell, put double quotes around the header's names too."
            )


def _are_like(pieces: Sequence[str], edge: int, outer: int, model: str) -> bool:
    """Whether the separator before `pieces[edge]` parts cells, and `pieces[outer]` is one.

    model (str): What the row has in the column of `pieces[outer]`, such as an id.
    """
    before, after = pieces[edge - 1], pieces[edge]
    if _joins(before, after) or (before[-1:].isdigit() and after[:1].isdigit()):
        return False
    if any(map(str.isdigit, model)) and _shape(pieces[outer]) == _shape(model):
        return True
    # In prose, a blank follows a comma, and a line has more words than a label or a name.
    is_short = len(pieces[outer].split()) <= min(len(model.split()) + 1, _WORDS_IN_FIELD)
    is_tight = not after.startswith(" ") and bool(after or not model)
    return is_short and is_tight and not model.strip().isdigit()


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.strip())
