"""One document, whatever file it came from."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..errors import InputError

MAX_CHARACTERS = 1_000_000


class Mention(NamedTuple):
    """A labelled stretch of text, by character offsets."""

    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Record:
    """A text with what its file says about it.

    mentions (tuple[Mention, ...] | None): The gold mentions, or None for an unlabelled text.
    fields (Mapping): Whatever else the file holds for it, such as an id.
    doc (Doc | None): The file's own tokens, and their parse if it has one.
    """

    text: str
    mentions: tuple[Mention, ...] | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    doc: Doc | None = None

    def __post_init__(self) -> None:
        if len(self.text) > MAX_CHARACTERS:
            raise InputError(
                f"The document has {len(self.text):,} characters, and the limit is "
                f"{MAX_CHARACTERS:,}. Split it into shorter documents."
            )
        try:
            self.text.encode()
        except UnicodeEncodeError as error:
            raise InputError(f"Character {error.start + 1} of the text is not Unicode.") from None
        # An empty mention is kept, as a sure miss, because published corpora have a few.
        for start, end, _ in self.mentions or ():
            if not 0 <= start <= end <= len(self.text):
                raise InputError(
                    f"The span from {start} to {end} is backwards or lies outside its text of "
                    f"{len(self.text)} characters."
                )

    @classmethod
    def from_doc(cls, doc: Doc) -> "Record":
        labelled = doc.has_annotation("ENT_IOB") or not len(doc)
        return cls(doc.text, mentions_of(doc.ents) if labelled else None, doc=doc)

    def tokenize(self, nlp: Language) -> Doc:
        """A new Doc that keeps the file's tokens and parse, but none of its labels."""
        if self.doc is None:
            return nlp.make_doc(self.text)
        content = self.doc.to_bytes(exclude=["spans", "tensor", "user_data"])
        doc = Doc(nlp.vocab).from_bytes(content)
        doc.set_ents([], default="missing")
        return doc


def mentions_of(spans: Iterable[Span]) -> tuple[Mention, ...]:
    return tuple(Mention(span.start_char, span.end_char, span.label_) for span in spans)


def as_records(items: Iterable[str | Doc | Record]) -> Iterator[Record]:
    for item in items:
        if isinstance(item, str):
            yield Record(item)
        elif isinstance(item, Doc):
            yield Record.from_doc(item)
        elif isinstance(item, Record):
            yield item
        else:
            raise InputError(f"A corpus holds strings or Docs, not {type(item).__name__}.")
