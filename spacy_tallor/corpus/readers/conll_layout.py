"""Find out how CoNLL columns are split, and which hold the words and the tags."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from ...errors import InputError
from ..lines import Line
from ..tags import TAG

_WORD_HEADER = re.compile(r"(word|token|form)s?|text", re.IGNORECASE)
_TAG_HEADER = re.compile(r"(ner?|entity|bio|iob2?|(ner?[ _-]?)?(tag|label))s?", re.IGNORECASE)
_CHUNK = re.compile(r"O|.-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP)")
_MOST_SPACES_IN_WORD = 3

Split = Callable[[str], list[str]]


class Layout(NamedTuple):
    """How to split a line, and the positions of its columns, of which -1 is the last.

    header (Line | None): The line that names the columns.
    sentence (int | None): A column whose value changes with the sentence.
    other_tags (list[int]): More columns of entity tags, such as a nested layer.
    """

    split: Split
    word: int
    tag: int
    header: Line | None
    sentence: int | None
    other_tags: list[int]


def _split_at_blanks(text: str) -> list[str]:
    """Split at tabs if there are any, since a word may then hold a space."""
    text = text.strip()
    cells = re.split(r"\t\s*", text) if "\t" in text else text.split()
    return ['"' if cell == '""""' else cell.strip() for cell in cells]


def _split_as_table(separator: str, text: str) -> list[str]:
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = text.split(separator)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


_SPLITS: list[Split] = [_split_at_blanks, *(partial(_split_as_table, mark) for mark in "\t,;|")]


def _tag_votes(rows: Sequence[list[str]]) -> Counter[int]:
    """How many rows have a tag in each column. The last column counts as -1 too."""
    return Counter(
        column
        for cells in rows
        if len(cells) > 1
        for column in range(-1, len(cells))
        if TAG.fullmatch(cells[column])
    )


def _split_lines(lines: Sequence[Line]) -> tuple[Split, list[tuple[Line, list[str]]]]:
    """The split that lines up most tags, and the rows that are neither empty nor comments."""

    def fit(split: Split) -> tuple[int, int]:
        votes = _tag_votes([split(line.text) for line in lines])
        return max(votes.values(), default=0), max((votes[i] for i in votes if i >= 0), default=0)

    split = max(_SPLITS, key=fit)
    rows = [(line, split(line.text)) for line in lines]
    return split, [(line, cells) for line, cells in rows if cells and not is_comment(cells)]


def is_comment(cells: list[str]) -> bool:
    return len(cells) > 1 and cells[0].startswith("#") and not any(map(TAG.fullmatch, cells))


def _tag_columns(rows: Sequence[list[str]]) -> list[int]:
    return sorted(column for column, count in _tag_votes(rows).items() if 2 * count > len(rows))


def looks_like_conll(lines: Sequence[Line]) -> bool:
    """Whether most of some opening lines hold a tag. The others are then faults to report."""
    split, numbered_rows = _split_lines(lines)
    rows = [
        cells if all(cell.count(" ") <= _MOST_SPACES_IN_WORD for cell in cells) else []
        for _, cells in numbered_rows
    ]
    columns = _tag_columns(rows)
    if -1 in columns and split is _split_at_blanks:
        return True
    # Prose may open with "O" or "E-mail", and a table may list an "I-95", but not so evenly.
    widths = Counter(map(len, rows))
    return any(
        3 * max(widths.values()) >= 2 * len(rows)
        and len({cells[column] == "O" for cells in rows if _has_tag(cells, column)}) == 2
        for column in columns
    ) or (0 in columns and set(widths) == {2})


def _has_tag(cells: list[str], column: int) -> bool:
    return len(cells) > max(column, 1) and TAG.fullmatch(cells[column]) is not None


def find_layout(lines: Sequence[Line]) -> Layout:
    """The layout that the opening lines of a file show."""
    split, numbered_rows = _split_lines(lines)
    header, names = None, []
    for position, (line, cells) in enumerate(numbered_rows):
        if any(map(TAG.fullmatch, cells)):
            break
        if _named(_WORD_HEADER, cells) and len(cells) > 1:
            header, names, numbered_rows = line, cells, numbered_rows[position + 1 :]
            break
    rows = [cells for _, cells in numbered_rows]
    found = _tag_columns(rows)
    columns = [column for column in found if column >= 0]
    rows = [cells for cells in rows if any(_has_tag(cells, column) for column in found)]
    layers = [
        column
        for column in columns
        if any(_has_tag(cells, column) and not _CHUNK.fullmatch(cells[column]) for cells in rows)
    ]
    word, tag, sentence = 0, -1 if -1 in found or not found else (layers or columns)[-1], None
    if header:
        word = _named(_WORD_HEADER, names)[0]
        named = [column for column in _named(_TAG_HEADER, names) if column in columns]
        tag = named[-1] if named else tag
        sentence = next((i for i, name in enumerate(names) if name.lower()[:4] == "sent"), None)
    elif len(rows) > 1 and all(len(cells) > 2 and cells[0].isdecimal() for cells in rows):
        # As in GermEval, whose outer entities come before the nested ones.
        word, tag = 1, layers[0] if layers else tag
        if 2 * sum(one[0] == other[0] for one, other in pairwise(rows)) >= len(rows) - 1:
            sentence = 0
    elif tag == 0:
        if any(len(cells) > 2 for cells in rows[:1]):
            raise InputError(
                f"{numbered_rows[0][0].place}: The tag is first, so any later column may hold "
                "the word. Start the file with a header that names one of them 'word'."
            )
        word = 1
    chosen = columns[-1] if tag == -1 and columns else tag
    return Layout(
        split, word, tag, header, sentence, [i for i in layers if i not in (chosen, word)]
    )


def _named(header: re.Pattern[str], cells: list[str]) -> list[int]:
    return [column for column, cell in enumerate(cells) if header.fullmatch(cell)]
