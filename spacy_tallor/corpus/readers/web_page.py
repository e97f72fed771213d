"""HTML: the text that a browser shows of a page."""

import re
from collections.abc import Iterable, Mapping

from ...errors import located
from ..lines import Line
from ..record import check_length

_UNSEEN = re.compile(
    "script|style|title|template|noscript|noembed|noframes|iframe|object|audio|video|canvas|"
    "datalist|desc|metadata|annotation|rp|rt"
)
_HIDING_STYLE = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|dialog|dir|div|fieldset|"
    "figcaption|figure|footer|form|h[1-6r]|header|hgroup|legend|li|main|menu|nav|[ou]l|option|p|"
    "pre|section|summary|svg|table|text|textarea|tr"
)
_CELLS = {"td", "th", "button", "select", "input"}
# Of the gaps that meet between two words, the last in this order is kept.
_GAPS = ("", " ", "\n", "\t", "\n\n")
_BLANKS = re.compile(r"([ \t\r\n\f]+)")


def visible_text(lines: Iterable[Line]) -> str:
    # Imported here, because every `spacy.load` imports the readers.
    from lxml.etree import HTMLParser

    page = _Page()
    parser = HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    for line in lines:
        with located(line.place):
            parser.feed(f"{line.text}\n".encode())
    with located(line.place):
        return parser.close()


class _Page:
    """Gathers text from the events of lxml's parser."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._gap = ""
        self._hidden_depth = 0
        self._verbatim_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        hides = "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", ""))
        # A page may hide its whole body until a script has run.
        if self._hidden_depth or _UNSEEN.fullmatch(tag) or (hides and tag not in ("html", "body")):
            self._hidden_depth += 1
        elif tag == "br":
            self._widen("\n\n" if self._gap == "\n" else "\n")
        else:
            self._verbatim_depth += tag == "pre"
            self._mark_edge(tag)

    def end(self, tag: str) -> None:
        if self._hidden_depth:
            self._hidden_depth -= 1
        else:
            self._verbatim_depth -= tag == "pre"
            self._mark_edge(tag)

    def data(self, text: str) -> None:
        if self._hidden_depth:
            return
        for piece in filter(None, _BLANKS.split(text)):
            if not piece.isspace():
                self._add(piece)
            elif self._verbatim_depth and self._gap != "\n\n":
                self._gap += piece
            else:
                self._widen(" ")

    def close(self) -> str:
        return "".join(self._pieces)

    def _mark_edge(self, tag: str) -> None:
        if tag in _CELLS:
            self._widen("\t")
        elif _BLOCKS.fullmatch(tag):
            self._widen("\n\n")

    def _widen(self, gap: str) -> None:
        self._gap = max(gap, self._gap, key=lambda one: _GAPS.index(one) if one in _GAPS else 0)

    def _add(self, word: str) -> None:
        self._pieces.append(self._gap + word if self._pieces else word)
        self._gap = ""
        self._length += len(self._pieces[-1])
        check_length(self._length)
