"""PubTator: a title line, an abstract line, and then a line for each mention or relation."""

import re
from collections.abc import Iterable, Iterator

from ...errors import InputError, located
from ..lines import Line
from ..record import Mention, Record, check_length, check_quote

PASSAGE = re.compile(r"([^\s|]+)\|([ta])\|(.*)")
_OFFSET = re.compile(r" *\d{1,9} *")
_RELATION = re.compile(r"[^\t]+\t[A-Za-z_-]{3,}\t[^\t]+\t")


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
    # Only the offsets can tell whether blanks at the end of a title belong to the text.
    try:
        return _parse([line._replace(text=line.text.rstrip()) for line in lines])
    except InputError:
        return _parse(lines)


def _parse(lines: list[Line]) -> Record:
    if not PASSAGE.match(lines[0].text):
        raise InputError(f"{lines[0].place}: Expected a PubTator title, such as 123|t|Title.")
    identifier = lines[0].text.partition("|")[0]
    text: str | None = None
    mentions: list[Mention] = []
    for line in lines:
        with located(line.place):
            if re.split(r"[|\t]", line.text, maxsplit=1)[0] != identifier:
                raise InputError(f"Expected a PubTator line that starts with {identifier}.")
            if passage := PASSAGE.match(line.text):
                text = passage[3] if text is None else f"{text} {passage[3]}"
                check_length(len(text))
            elif not _RELATION.match(line.text):
                mentions.append(_to_mention(line.text.split("\t"), text or ""))
    with located(lines[0].place):
        return Record(text or "", tuple(mentions), {"id": identifier})


def _to_mention(cells: list[str], text: str) -> Mention:
    if len(cells) < 5 or not (all(map(_OFFSET.fullmatch, cells[1:3])) and cells[4].strip()):
        raise InputError("Expected an id, a start, an end, a text and a label, split by tabs.")
    start, end, quoted = int(cells[1]), int(cells[2]), cells[3]
    check_quote(text[start:end], quoted)
    return Mention(start, end, cells[4].strip())
