"""Labelled sentences as something to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacy.language import Language
from spacy.training import Example

from ..corpus import Record, count_left_out, labelled_doc
from ..errors import InputError
from ..pipeline.gold import align_gold
from ..progress import Reporter
from ..runtime.encoding import CachedEncoder
from ..runtime.parsing import parse_records
from ..settings import Settings
from ..text.spans import LabelledSpans
from ..text.words import Mask, Words
from .labels import Labels


@dataclass(frozen=True)
class Gold:
    """unknown (Mask): The words whose label is missing."""

    words: Words
    entities: LabelledSpans
    unknown: Mask

    def encoded(self, encoder: CachedEncoder) -> Labels:
        return Labels(encoder.encode_words(self.words), self.entities, self.unknown)


def label_names(records: Sequence[Record]) -> set[str]:
    return {mention.label for record in records for mention in record.mentions or ()}


def prepare(
    records: Sequence[Record],
    names: Sequence[str],
    base: Language,
    settings: Settings,
    reporter: Reporter,
) -> Gold:
    """Parse the records, and put their gold on their words."""
    words = parse_records(records, base, settings.loop.max_words, reporter)
    references = [labelled_doc(record, base) for record in records]
    entities, unknown = align_gold(words, list(map(Example, words.docs, references)), "", names)
    if not len(entities):
        raise InputError("Every labelled span starts or ends inside a token. Check the offsets.")
    if left_out := sum(map(count_left_out, records, references)):
        reporter.warn(f"{left_out:,} labelled spans cut a token or overlap, and are not learned.")
    return Gold(words, entities, unknown)
