"""CoNLL columns: a word on each line, with its tag last, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import InputError, located
from .lines import Line
from .record import Record

_DOCUMENT_MARK = "-DOCSTART-"
_TAG = re.compile(r"O|[BIESLU]-\S+")


def looks_like_conll(lines: Sequence[str]) -> bool:
    """Whether most of some opening lines end in a tag. The others are then faults to report."""
    return 2 * sum(_is_row(_cells(line)) for line in lines) > len(lines)


def read_conll(lines: Iterable[Line]) -> Iterator[Record]:
    """Yield a record for each document, or for each sentence if the file marks no documents."""
    vocab = Vocab()
    marked = False
    # The first document often has no mark, so sentences wait until one comes or the file ends.
    sentences: list[list[Line]] = []
    for kind, group in groupby(lines, key=_kind_of_line):
        if kind == "word":
            sentences.append(list(group))
        elif kind == "mark":
            if sentences:
                yield _to_record(sentences, vocab)
            marked, sentences = True, []
    for document in [sentences] if marked and sentences else ([one] for one in sentences):
        yield _to_record(document, vocab)


def _kind_of_line(line: Line) -> str:
    text = line.text.strip()
    return "mark" if text.startswith(_DOCUMENT_MARK) else "word" if text else "blank"


def _cells(text: str) -> list[str]:
    """Split at tabs if there are any, since a word may then hold a space."""
    text = text.strip()
    return re.split(r" *\t[ \t]*", text) if "\t" in text else text.split()


def _rows(sentence: list[Line]) -> list[list[str]]:
    rows = [_cells(line.text) for line in sentence]
    for line, cells in zip(sentence, rows, strict=True):
        if not _is_row(cells):
            raise InputError(f"{line.place}: Expected a word and then a tag such as B-PER or O.")
        if len(cells) != len(rows[0]):
            raise InputError(
                f"{line.place}: Found {len(cells)} columns, but line {sentence[0].number} has "
                f"{len(rows[0])}. If a word holds a space, split the columns by tabs."
            )
    numbered = all(cells[0] == str(number) for number, cells in enumerate(rows, start=1))
    if numbered and len(rows) > 3 and len(rows[0]) > 2:
        raise InputError(f"{sentence[0].place}: The first column numbers the words. Remove it.")
    return rows


def _is_row(cells: list[str]) -> bool:
    return len(cells) > 1 and _TAG.fullmatch(cells[-1]) is not None


def _to_record(sentences: list[list[Line]], vocab: Vocab) -> Record:
    words: list[str] = []
    tags: list[str] = []
    starts: list[bool] = []
    for sentence in sentences:
        for position, cells in enumerate(_rows(sentence)):
            words.append(cells[0])
            tags.append(cells[-1])
            starts.append(position == 0)
        # Headlines and table rows have no full stop, so only a line end sets them apart.
        words.append("\n")
        tags.append("O")
        starts.append(False)
    spaces = ["\n" not in pair for pair in pairwise(words)]
    doc = Doc(vocab, words[:-1], spaces, sent_starts=list(starts[:-1]))
    doc.set_ents([Span(doc, start, end, label) for start, end, label in _entities(tags)])
    with located(sentences[0][0].place):
        return Record.from_doc(doc)


def _entities(tags: list[str]) -> Iterator[tuple[int, int, str]]:
    """Read IOB1, IOB2, BIOES and BILOU alike. The last tag is "O"."""
    start, previous = 0, "O"
    for position, tag in enumerate(tags):
        if not (tag[0] in "IEL" and previous[0] in "BI" and tag[2:] == previous[2:]):
            if previous != "O":
                yield start, position, previous[2:]
            start = position
        previous = tag
