"""A corpus's train and dev as one profile, with their gold over its words."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spacy_tallor import Reporter
from spacy_tallor.corpus import Record
from spacy_tallor.learning.judging import lexicon_encoders
from spacy_tallor.learning.seeds.seeding import listed_terms
from spacy_tallor.lexicon.profile import Profile
from spacy_tallor.runtime.encoding import Encoders
from spacy_tallor.runtime.loading import choose_base
from spacy_tallor.runtime.parsing import parse_records
from spacy_tallor.settings import load_settings
from spacy_tallor.text.spans import LabelledSpans, pack
from spacy_tallor.text.tokenizer import with_name_tokenizer
from spacy_tallor.text.words import Mask, Words
from spacy_tallor.training.new_pipeline import blank_like

from ..corpora import Corpus

LOWER_CASE, FOREIGN = "lower case", "foreign"


@dataclass(frozen=True)
class Part:
    records: list[Record]
    words: Words


class Annotated:
    """Each split is encoded by itself, so that a bootstrap on train finds it in the cache.

    disguise (str): "lower case", or "foreign" to be read like a language that has no parser. Either
        takes only the last split.
    """

    def __init__(self, corpus: Corpus, disguise: str = "") -> None:
        self.corpus, self.disguise = corpus, disguise
        self.settings = load_settings("xx" if disguise == FOREIGN else corpus.lang)
        self.labels = sorted({seed.label for seed in corpus.seeds()})
        terms = listed_terms(corpus.seeds())
        self.base = with_name_tokenizer(choose_base(None, corpus.lang), terms)
        if disguise == FOREIGN:
            self.base = blank_like(self.base, self.labels)
        train, dev = corpus.read("train"), corpus.read("dev")[: corpus.max_dev]
        if disguise == LOWER_CASE:
            train, dev = (list(map(_in_lower_case, records)) for records in (train, dev))
        self._dev = {record.text for record in dev}
        splits = [train] if self._dev <= {record.text for record in train} else [train, dev]
        self.parts = [
            Part(records, parse_records(records, self.base, 10**7, Reporter()))
            for records in (splits[-1:] if disguise else splits)
        ]
        self.records = [record for part in self.parts for record in part.records]
        self.words = Words(doc for part in self.parts for doc in part.words.docs)
        self.encoders = lexicon_encoders(self.settings)

    @cached_property
    def in_dev(self) -> Mask:
        """For each document."""
        marks = np.array([record.text in self._dev for record in self.records])
        marks[: -len(self.parts[-1].records)] = False
        return marks

    @cached_property
    def labelled(self) -> Mask:
        """For each word, whether its split has gold."""
        marks = [any(record.mentions for record in part.records) for part in self.parts]
        return np.repeat(marks, [len(part.words) for part in self.parts])

    @cached_property
    def gold(self) -> LabelledSpans:
        """The mentions that fit the tokens, without overlaps."""
        spans, labels = [], []
        for number, (record, doc) in enumerate(zip(self.records, self.words.docs, strict=True)):
            for start, end, label in record.mentions or ():
                span = doc.char_span(start, end)
                if span and (rows := self.words.rows(number, span))[0] < rows[1]:
                    spans.append(pack(*rows))
                    labels.append(self.labels.index(label))
        return LabelledSpans.certain(spans, labels).union().longest_first()

    @cached_property
    def tables(self) -> list[np.ndarray]:
        encode = Encoders(self.settings, Reporter()).encode
        return [
            np.vstack([encode(part.words, encoder).vectors[:] for part in self.parts])
            for encoder in self.encoders
        ]

    @cached_property
    def profile(self) -> Profile:
        return Profile(self.words, self.tables, Encoders(self.settings, Reporter()).probe())


def _in_lower_case(record: Record) -> Record:
    """A few letters grow in lower case, and would move the offsets."""
    text = "".join(letter.lower()[0] for letter in record.text)
    return replace(record, text=text, doc=None)
