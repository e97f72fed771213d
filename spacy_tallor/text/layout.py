"""What lies between words: marks that are no part of the text, and the breaks that end a name."""

import re
from collections.abc import Sequence
from typing import NamedTuple

SENTENCE_ENDS = frozenset(".!?。")
PAUSES = SENTENCE_ENDS | frozenset(",;:")
# These part two words. The joiners and the soft hyphen may also stand inside one.
_ZERO_WIDTH = "\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
JOINERS = "\u00ad\u200c\u200d\u2060"
INVISIBLE = _ZERO_WIDTH + JOINERS
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|s|small|span|strong|sub|sup|tt|u"
_BLOCK = "blockquote|body|br|d[dlt]|div|h[1-6r]|html|img|li|[ou]l|p|pre|table|t[dhr]|tbody|thead"
_TAG = r"</?(?i:{})(?:\s+[\w-]+=[^<>]{{1,1000}})?\s?/?>"
_FOOTNOTE = r"\[(?:\^?\d{1,3}(?:[,\u2013-] ?\d{1,3}){0,20}|[a-z])\]"
# A token that is not read as a word.
MARK = re.compile(
    rf"<sup>[\d,\u2013\[\]-]{{1,30}}</sup>|{_TAG.format(f'{_INLINE}|{_BLOCK}')}|&nbsp;"
    rf"|{_FOOTNOTE}|[{SUPERSCRIPTS}]+|[{INVISIBLE}]+"
)
MARK_OPENERS = "<&[" + SUPERSCRIPTS + INVISIBLE

_LINE_END = re.compile(r"\r\n|[\n\r\x85\u2028]")
_BREAK = re.compile(rf"[\t\v\f\u2029]|\n[^\S\n]*\n|\A {{4,}}\Z|{_TAG.format(_BLOCK)}")
_ITEM = re.compile(r"[-*+•‣◦▪·\u2013>] |[#|•]|\(?(?:\d{1,2}|[a-z])[.)] |[A-Z][\w ]{0,20}: ")
# Prose is seldom wrapped shorter than the first, and an item is seldom longer than the second.
_NARROW, _WIDE = 40, 60
# Text from a page is wrapped by the width of its letters, and not by their number.
_FULL_SHARE = 0.8


class Line(NamedTuple):
    """before (str): The gap that comes before the line, with any marks in it.

    wordy (bool): Whether it has a function word, or so many words that it must be prose.
    """

    before: str
    text: str
    words: Sequence[str]
    wordy: bool


def is_gap(between: str) -> bool:
    """Whether what lies between two words shows as a blank."""
    return "&nbsp;" in between or is_break(between) or bool(MARK.sub("", between))


def is_break(between: str) -> bool:
    """Whether it is a tab, a paragraph's end, or the blanks between two columns."""
    return _BREAK.search(_LINE_END.sub("\n", between)) is not None


def ends_line(between: str) -> bool:
    return _LINE_END.search(between) is not None


def find_wraps(lines: Sequence[Line]) -> list[bool]:
    """For each line of a paragraph, whether it only goes on with the prose of the line before."""
    width = max(len(line.text) for line in lines)
    wraps = [False] * (len(lines) + 1)
    for number in range(len(lines) - 1, 0, -1):
        line, following = lines[number - 1 : number + 1]
        last, first = line.words[-1], following.words[0]
        if last in SENTENCE_ENDS or last == ":" or line.text[0] in "#|":
            continue
        if _ITEM.match(following.text) or len(line.words) < 2:
            continue
        length = len(line.text)
        full = line.wordy and length + 1 + len(first) > _FULL_SHARE * width
        # A list's items do not add up to a sentence.
        carried = wraps[number + 1] or not SENTENCE_ENDS.isdisjoint(following.words)
        if length >= _NARROW and full:
            wraps[number] = carried or length >= _WIDE or len(following.text) >= _NARROW
        elif _ITEM.match(line.text):
            wraps[number] = first[0].islower() and following.before.endswith(" ")
        elif first[0].islower():
            wraps[number] = carried and (line.wordy or following.wordy)
        else:
            wraps[number] = carried and full and not last[0].islower()
    return wraps[:-1]
