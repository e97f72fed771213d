"""One document, whatever file it came from."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import InputError

MAX_CHARACTERS = 1_000_000
_USUAL_KEY = "sc"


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
        check_length(len(self.text))
        _check_unicode(self.text, "the text")
        # An empty mention is kept, as a sure miss, because published corpora have a few.
        for start, end, label in self.mentions or ():
            _check_unicode(label, "a label")
            if not 0 <= start <= end <= len(self.text):
                raise InputError(
                    f"The span from {start} to {end} is backwards or lies outside its text of "
                    f"{len(self.text)} characters."
                )
        if self.mentions:
            object.__setattr__(self, "mentions", tuple(map(self._trimmed, self.mentions)))

    def _trimmed(self, mention: Mention) -> Mention:
        """A dragged mouse often takes in a blank, and no prediction would match that."""
        start, end, label = mention
        covered = self.text[start:end]
        if name := covered.strip():
            start += len(covered) - len(covered.lstrip())
            end = start + len(name)
        return Mention(start, end, label)

    @classmethod
    def from_doc(cls, doc: Doc, key: str | None = None) -> "Record":
        """key (str | None): The span group that holds the gold, if `doc.ents` does not."""
        if key in doc.spans:
            return cls(doc.text, mentions_of(doc.spans[key]), doc=doc)
        labelled = doc.has_annotation("ENT_IOB") or not len(doc)
        return cls(doc.text, mentions_of(doc.ents) if labelled else None, doc=doc)

    def tokenize(self, nlp: Language) -> Doc:
        """A new Doc that keeps the file's tokens and parse, but none of its labels."""
        if self.doc is None:
            return nlp.make_doc(self.text)
        return unpack_tokens(pack_tokens(self.doc), nlp.vocab)


def pack_tokens(doc: Doc) -> bytes:
    """A Doc's tokens and parse, in bytes that are the same in every process."""
    content = doc.to_dict(exclude=["spans", "tensor", "user_data"])
    return srsly.msgpack_dumps({**content, "strings": sorted(content["strings"])})


def unpack_tokens(content: bytes, vocab: Vocab) -> Doc:
    doc = Doc(vocab).from_bytes(content)
    doc.set_ents([], default="missing")
    return doc


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(
            f"The document passes the limit of {MAX_CHARACTERS:,} characters. Split it into "
            "shorter documents."
        )


def _check_unicode(text: str, name: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"Character {error.start + 1} of {name} is not Unicode.") from None


def check_quote(found: str, quoted: str) -> None:
    """Compare the text at a span's offsets with the file's own copy of it."""
    # Tools blank out punctuation, such as quotation marks, in their copy.
    if re.findall(r"\w", found) != re.findall(r"\w", quoted):
        raise InputError(f"The offsets point at {found[:200]!r}, not at {quoted[:200]!r}.")


def gold_key(docs: Sequence[Doc]) -> str | None:
    """The span group that holds the gold of some Docs, or None for `doc.ents`.

    That is spaCy's usual "sc" if it has every entity, or the only group of Docs without tags.
    """
    keys = {key for doc in docs for key in doc.spans if all(s.label for s in doc.spans[key])}
    if _USUAL_KEY in keys:
        grouped = (doc for doc in docs if _USUAL_KEY in doc.spans)
        whole = all({*mentions_of(d.ents)} <= {*mentions_of(d.spans[_USUAL_KEY])} for d in grouped)
        return _USUAL_KEY if whole else None
    tagged = any(len(doc) and doc.has_annotation("ENT_IOB") for doc in docs)
    return keys.pop() if len(keys) == 1 and not tagged else None


def mentions_of(spans: Iterable[Span]) -> tuple[Mention, ...]:
    return tuple(Mention(span.start_char, span.end_char, span.label_) for span in spans)


def as_records(items: Iterable[str | Doc | Record]) -> Iterator[Record]:
    for item in items:
        if isinstance(item, str):
            yield Record(item)
        elif isinstance(item, Doc):
            yield Record.from_doc(item, gold_key([item]))
        elif isinstance(item, Record):
            yield item
        else:
            raise InputError(f"A corpus holds strings or Docs, not {type(item).__name__}.")
