"""CoNLL columns: a word and its tag on each line, and a blank line after each sentence."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ...errors import InputError, located
from ..lines import Line
from ..notes import TITLE_SKIPPED, Notes
from ..record import Record, check_length
from ..tags import TAG, tagged_ranges
from .conll_layout import Layout, find_layout, is_comment

_DOCUMENT_MARK = "-DOCSTART-"
_LINES_FOR_LAYOUT = 1000
_WORDS_IN_VOCAB = 50_000

_Sentence = list[tuple[Line, list[str]]]


def read_conll(lines: Iterable[Line], notes: Notes) -> Iterator[Record]:
    """Yield a record for each document, or for each sentence if the file marks no documents."""
    lines = iter(lines)
    opening = list(islice(lines, _LINES_FOR_LAYOUT))
    layout = find_layout([line for line in opening if _DOCUMENT_MARK not in line.text])
    vocab = Vocab()
    marked = False
    # The first document often has no mark, so sentences wait until one comes or the file ends.
    sentences: list[_Sentence] = []
    for sentence in _sentences(chain(opening, lines), layout, notes):
        if sentence is None:
            if sentences:
                yield _to_record(sentences, layout, vocab)
            marked, sentences = True, []
            # Documents share a vocabulary, which must not grow with the file.
            vocab = vocab if len(vocab) < _WORDS_IN_VOCAB else Vocab()
        elif sentence:
            sentences.append(sentence)
    for document in [sentences] if marked and sentences else ([one] for one in sentences):
        yield _to_record(document, layout, vocab)


def _sentences(lines: Iterable[Line], layout: Layout, notes: Notes) -> Iterator[_Sentence | None]:
    """Yield the rows of each sentence, which may be none, and None for each document mark."""
    header = layout.split(layout.header.text) if layout.header else None
    sentence: _Sentence = []
    key = ""
    for line in lines:
        cells = layout.split(line.text)
        if any(cell.startswith(_DOCUMENT_MARK) for cell in cells):
            yield from (sentence, None)
            sentence = []
        elif not cells or cells == header:
            yield sentence
            sentence = []
        elif layout.header and line.number < layout.header.number:
            notes.add(line.place, TITLE_SKIPPED)
        elif sentence or not is_comment(cells):
            _check_row(line, cells, layout)
            if layout.sentence is not None and cells[layout.sentence] not in ("", key):
                yield sentence
                sentence, key = [], cells[layout.sentence]
            if any(cell != "O" for i in layout.other_tags for cell in cells[i : i + 1]):
                notes.add(
                    line.place, "Only one column of entity tags is read. This word has another."
                )
            sentence.append((line, cells))
    yield sentence


def _check_row(line: Line, cells: list[str], layout: Layout) -> None:
    is_wide_enough = len(cells) > max(1, layout.word, layout.tag, layout.sentence or 0)
    if not (is_wide_enough and cells[layout.word] and TAG.fullmatch(cells[layout.tag])):
        order = "a tag such as B-PER or O, and then a word"
        if not 0 <= layout.tag < layout.word:
            order = "a word and then a tag such as B-PER or O"
        raise InputError(f"{line.place}: Expected {order}.")


def _to_record(sentences: list[_Sentence], layout: Layout, vocab: Vocab) -> Record:
    words: list[str] = []
    tags: list[str] = []
    starts: list[bool] = []
    for sentence in sentences:
        first, first_cells = sentence[0]
        for line, cells in sentence:
            if len(cells) != len(first_cells):
                raise InputError(
                    f"{line.place}: Found {len(cells)} columns, but line {first.number} has "
                    f"{len(first_cells)}. If a word holds a space, split the columns by tabs."
                )
            words.append(cells[layout.word])
            tags.append(cells[layout.tag])
            starts.append(line is first)
        # Headlines and table rows have no full stop, so only a line end sets them apart.
        words.append("\n")
        tags.append("O")
        starts.append(False)
    spaces = ["\n" not in pair for pair in pairwise(words)]
    with located(sentences[0][0][0].place):
        check_length(sum(map(len, words[:-1])) + sum(spaces))
        doc = Doc(vocab, words[:-1], spaces, sent_starts=list(starts[:-1]))
        doc.set_ents([Span(doc, start, end, label) for start, end, label in tagged_ranges(tags)])
        return Record.from_doc(doc)
