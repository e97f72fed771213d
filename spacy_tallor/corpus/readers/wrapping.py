"""Tell prose that was wrapped at some width from a file with a text on each line."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

_WIDTHS = range(30, 201)
# People, and programs that even out their lines, stop this far short of the margin.
_RAGGED = 0.85
_SENTENCE_END = re.compile(r"[.!?:…。！？؟।][\s\"'”’»)\]*_]*(?:\[\d+\])*$")  # noqa: RUF001
_BULLET = re.compile(r"\s*(?:[-*+•·–]|#+|\(?(?:\d{1,3}|[a-z])[.)])\s")  # noqa: RUF001
_ODDS_OF_CHANCE = 1e-4


class _Break(NamedTuple):
    """The end of a line, and the line that follows it at once."""

    line: str
    following: str

    @property
    def length(self) -> int:
        return _length(self.line)

    @property
    def word(self) -> str:
        return self.following.split(maxsplit=1)[0]

    @property
    def needed(self) -> int:
        """The width at which the next word would have stayed on the line."""
        return self.length + 1 + len(self.word)


class Wrapping(NamedTuple):
    """How a file's paragraphs are laid out.

    margin (float): A line whose next word would have passed this column goes on.
    spaced (bool): Whether blank lines end the paragraphs, so that short lines do not.
    """

    margin: float
    spaced: bool

    def goes_on(self, paragraph: Sequence[str], following: str) -> bool:
        """Whether a line that is not blank belongs to the paragraph above it."""
        if self.spaced:
            return True
        end = _Break(paragraph[-1], following)
        finished = ends_sentence(end.line)
        if _BULLET.match(following) and (finished or _BULLET.match(paragraph[0])):
            return False
        if finished and len(paragraph) > 1 and _indent(following) > _indent(end.line):
            return False
        runs_on = not finished and end.word[0].islower() and 2 * end.length > self.margin
        return runs_on or end.needed > self.margin


def ends_sentence(line: str) -> bool:
    return _SENTENCE_END.search(line.rstrip()[-20:]) is not None


def find_wrapping(lines: Sequence[str], *, certain: bool = False) -> Wrapping | None:
    """The layout that the opening lines of a file show, or None if they are not wrapped.

    certain (bool): The user has said that the file holds paragraphs.
    """
    breaks = [_Break(*pair) for pair in pairwise(lines) if all(map(str.strip, pair))]
    unfinished = [end for end in breaks if not ends_sentence(end.line)]
    width = _width(lines, unfinished)
    full = [end for end in unfinished if end.length <= width and end.needed > _RAGGED * width]
    if not (certain or _is_wrapped(lines, full, width)):
        return None
    exact = sum(end.needed > width for end in full) >= 0.9 * len(full)
    margin = width if exact else _RAGGED * width
    text = "\n".join(map(str.strip, lines)).strip()
    gaps = len(re.findall(r"\n\n+", text))
    stops = sum(
        end.needed <= margin and ends_sentence(end.line) and not _BULLET.match(end.following)
        for end in breaks
    )
    return Wrapping(margin, spaced=gaps > 0 and (certain or gaps >= stops))


def _length(line: str) -> int:
    return len(line.rstrip().expandtabs())


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _width(lines: Sequence[str], unfinished: Sequence[_Break]) -> int:
    """The width that explains most line ends. A few lines, such as links, may stick out."""
    lengths = sorted(_length(line) for line in lines if len(line.split(maxsplit=2)) > 2) or [0]
    least = lengths[min(len(lengths) - 1, math.ceil(0.8 * len(lengths)))]
    explained = Counter(
        width
        for end in unfinished
        for width in range(max(end.length, least), min(end.needed, _WIDTHS.stop))
    )
    return max(sorted(explained), key=explained.__getitem__, default=lengths[-1])


def _is_wrapped(lines: Sequence[str], full: Sequence[_Break], width: int) -> bool:
    """full (Sequence[_Break]): The lines that reach the margin in mid-sentence."""
    full = [end for end in full if "\t" not in end.line.strip() and " " in end.line.strip()]
    size = sum(min(_length(line), 3 * width) for line in lines)
    if not full or width not in _WIDTHS or 5 * sum(end.length for end in full) < size:
        return False
    if _are_cut(full, width):
        return False
    return _are_filled(full, width) or _read_on(lines, full) or _are_blocks(lines, full, width)


def _are_cut(full: Sequence[_Break], width: int) -> bool:
    """Whether lines have one length, whatever their words, and not by padding between them."""
    even = sum(end.length == width and "  " not in end.line.strip() for end in full)
    return len(full) > 3 and even > 0.6 * len(full)


def _are_filled(full: Sequence[_Break], width: int) -> bool:
    """Whether lines end just where the next word does not fit, far more often than by chance.

    This holds in any language, with or without capitals and punctuation, but takes many lines.
    """
    words = sorted(len(end.word) for end in full)
    chance = fmean(1 - bisect_right(words, width - end.length - 1) / len(words) for end in full)
    found = fmean(end.needed > width for end in full)
    if found <= max(chance, 0.8):
        return False
    # Chernoff's bound on the odds that unrelated lines would fit so well.
    shares = ((found, chance), (1 - found, 1 - chance))
    surprise = len(full) * sum(p * math.log(p / q) for p, q in shares if p)
    return surprise > -math.log(_ODDS_OF_CHANCE)


def _are_blocks(lines: Sequence[str], full: Sequence[_Break], width: int) -> bool:
    """Whether every line is filled, but for those that end a sentence above a blank line.

    This serves for a short text, whose few lines may all happen to start with names.
    """
    return len({end.length for end in full}) > 1 and all(
        _Break(line, following).needed > width if following.strip() else ends_sentence(line)
        for line, following in pairwise([*lines, ""])
        if line.strip()
    )


def _read_on(lines: Sequence[str], full: Sequence[_Break]) -> bool:
    """Whether sentences start with capitals, while lines start as any word inside one does."""
    continued = {end.following for end in full}
    openers = [
        line.strip()
        for line in lines
        if line.strip() and line not in continued and not _BULLET.match(line)
    ]
    if openers and fmean(line[0].islower() for line in openers) > 0.5:
        return False
    # Without a sentence that ends on a later line, it may be a list in small letters.
    if not any(ends_sentence(word) for line in continued for word in line.split()):
        return False
    inside = fmean(word[0].islower() for end in full for word in end.line.split()[1:])
    at_start = fmean(end.word[0].islower() for end in full)
    doubt = math.sqrt(inside * (1 - inside) / len(full))
    return at_start > max(0.8 * inside - doubt, 0.3)
