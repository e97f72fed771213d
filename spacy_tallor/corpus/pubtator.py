"""PubTator: a title line, an abstract line, and then a line for each mention or relation."""

import re
from collections.abc import Iterable, Iterator

from ..errors import InputError, located
from .lines import Line
from .record import Mention, Record

PASSAGE = re.compile(r"([^\s|]+)\|([ta])\|(.*)")


def read_pubtator(lines: Iterable[Line]) -> Iterator[Record]:
    document: list[Line] = []
    for line in lines:
        passage = PASSAGE.match(line.text)
        if passage and passage[2] == "t" and document:
            yield _to_record(document)
            document = []
        if line.text.strip():
            document.append(line)
    if document:
        yield _to_record(document)


def _to_record(lines: list[Line]) -> Record:
    identifier = lines[0].text.partition("|")[0]
    passages: list[str] = []
    mentions: list[Mention] = []
    for line in lines:
        with located(line.place):
            if re.split(r"[|\t]", line.text, maxsplit=1)[0] != identifier:
                raise InputError(f"Expected a PubTator line that starts with {identifier}.")
            if passage := PASSAGE.match(line.text):
                passages.append(passage[3])
            elif not _is_relation(cells := line.text.split("\t")):
                mentions.append(_to_mention(cells, " ".join(passages)))
    with located(lines[0].place):
        return Record(" ".join(passages), tuple(mentions), {"id": identifier})


def _is_relation(cells: list[str]) -> bool:
    return len(cells) >= 4 and cells[1][:1].isalpha() and not cells[2].isdecimal()


def _to_mention(cells: list[str], text: str) -> Mention:
    if len(cells) < 5 or not (cells[1].isdecimal() and cells[2].isdecimal()):
        raise InputError("Expected an id, a start, an end, a text and a label, split by tabs.")
    start, end, quoted = int(cells[1]), int(cells[2]), cells[3]
    # PubTator blanks out punctuation, such as quotation marks, in the mention's own text.
    if re.findall(r"\w", text[start:end]) != re.findall(r"\w", quoted):
        raise InputError(f"The offsets point at {text[start:end]!r}, not at {quoted!r}.")
    return Mention(start, end, cells[4].strip())
