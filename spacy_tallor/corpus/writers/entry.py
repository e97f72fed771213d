"""What every writer is given."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from spacy.language import Language

from ..record import Mention, Record


@dataclass(frozen=True)
class Entry:
    """A record to write, with a score for each mention if those are predictions."""

    record: Record
    scores: Mapping[Mention, float | None] = field(default_factory=dict)

    @property
    def mentions(self) -> list[Mention]:
        return list(dict.fromkeys(self.record.mentions or ()))

    def fields(self, reserved: Collection[str] = ("text", "spans")) -> dict[str, Any]:
        """The record's fields, with "input_" before any name that the format needs itself."""
        renamed = {}
        for name, value in self.record.fields.items():
            if name.lower() in reserved:
                while name.lower() in reserved or name in self.record.fields:
                    name = f"input_{name}"
            renamed[name] = value
        return renamed

    def span(self, mention: Mention) -> dict[str, Any]:
        score = {"score": self.scores[mention]} if mention in self.scores else {}
        return {**mention._asdict(), **score}

    def to_row(self) -> dict[str, Any]:
        row = {"text": self.record.text, **self.fields()}
        if self.record.mentions is not None:
            text = self.record.text
            row["spans"] = [
                {**m._asdict(), "text": text[m.start : m.end], **self.span(m)}
                for m in self.record.mentions
            ]
        return row


@dataclass(frozen=True)
class Job:
    """What a writer uses, and what it has to report.

    nlp (Language): Tokenizes records that have no tokens.
    losses (Counter): For each way to end a warning that starts with a number, that number.
    """

    nlp: Language
    losses: Counter[str] = field(default_factory=Counter)

    def without_empty(self, entry: Entry) -> list[Mention]:
        """The mentions that can be shown, which are those with more than whitespace."""
        kept = [m for m in entry.mentions if entry.record.text[m.start : m.end].strip()]
        self.losses["spans are blank, and were left out."] += len(entry.mentions) - len(kept)
        return kept
