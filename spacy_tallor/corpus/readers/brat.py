"""brat: a text file, and an .ann file of the same name with a line for each annotation."""

import re
from pathlib import Path

from ...errors import InputError, located
from ..lines import Line, read_lines
from ..notes import Notes
from ..record import Mention, Record, check_quote
from .formats import suffix_of
from .plain_text import read_whole

_ENTITY = re.compile(r"T\S*\s+(\S+) +(\d{1,9} +\d{1,9}(?:;\d{1,9} +\d{1,9})*)\s(.*)")
# Relations, events, attributes, normalizations, notes and equivalences.
_OTHER = re.compile(r"(?:[REAMN#]\S*|\*)\s")


def brat_pair(path: Path) -> tuple[Path, Path]:
    """The text file and the annotation file that go by a file's name, whether or not they exist."""
    stem = (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem

    def sibling(suffix: str) -> Path:
        paths = [path.with_name(stem + end) for end in (suffix, suffix.upper(), f"{suffix}.gz")]
        return path if suffix_of(path) == suffix else next(filter(Path.exists, paths), paths[0])

    return sibling(".txt"), sibling(".ann")


def read_brat(
    text_path: Path, annotations: Path, identifier: str, encoding: str | None, notes: Notes
) -> Record:
    text = read_whole(text_path, encoding)
    entities = []
    for line in read_lines(annotations, encoding):
        if entity := _ENTITY.match(line.text.lstrip()):
            offsets = [int(offset) for offset in re.findall(r"\d+", entity[2])]
            fragments = sorted(zip(offsets[::2], offsets[1::2], strict=True))
            entities.append((line, entity[1], fragments, entity[3]))
        elif line.text.strip() and not _OTHER.match(line.text.lstrip()):
            raise InputError(f"{line.place}: Expected a brat line, such as T1\tLOC 0 4\tRome.")
    # Only the offsets can tell whether a Windows line end was one character or two.
    try:
        mentions = [_to_mention(text, *entity) for entity in entities]
    except InputError:
        text = text.replace("\r\n", "\n")
        mentions = [_to_mention(text, *entity) for entity in entities]
    for (line, _, fragments, quoted), (start, end, _) in zip(entities, mentions, strict=True):
        if len(fragments) > 1 and text[start:end].split() != quoted.split():
            notes.add(line.place, "The span is in pieces, and is read with the words between them.")
    with located(annotations):
        return Record(text, tuple(mentions), {"id": identifier})


def _to_mention(
    text: str, line: Line, label: str, fragments: list[tuple[int, int]], quoted: str
) -> Mention:
    with located(line.place):
        check_quote(" ".join(text[start:end] for start, end in fragments), quoted)
    return Mention(fragments[0][0], max(end for _, end in fragments), label)
