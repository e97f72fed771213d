"""A corpus's train and dev as one profile, with their gold over its words."""

from dataclasses import dataclass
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
from spacy_tallor.settings import EncoderSettings, load_settings
from spacy_tallor.text.spans import LabelledSpans, pack
from spacy_tallor.text.tokenizer import with_name_tokenizer
from spacy_tallor.text.words import Mask, Words

from ..corpora import Corpus


@dataclass(frozen=True)
class Part:
    records: list[Record]
    words: Words


class Annotated:
    """Each split is encoded by itself, so that a bootstrap on train finds it in the cache."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.settings = corpus, load_settings(corpus.lang)
        self.labels = sorted({seed.label for seed in corpus.seeds()})
        self.base = with_name_tokenizer(
            choose_base(None, corpus.lang), listed_terms(corpus.seeds())
        )
        train, dev = corpus.read("train"), corpus.read("dev")[: corpus.max_dev]
        self._dev = {record.text for record in dev}
        included = self._dev <= {record.text for record in train}
        self.parts = [
            Part(records, parse_records(records, self.base, 10**7, Reporter()))
            for records in ([train] if included else [train, dev])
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

    def vectors(self, encoder: EncoderSettings, first_part: int = 0) -> np.ndarray:
        encoders = Encoders(self.settings, Reporter())
        parts = self.parts[first_part:]
        return np.vstack([encoders.encode(part.words, encoder).vectors[:] for part in parts])

    @cached_property
    def tables(self) -> list[np.ndarray]:
        return list(map(self.vectors, self.encoders))

    @cached_property
    def profile(self) -> Profile:
        return Profile(self.words, self.tables, Encoders(self.settings, Reporter()).probe())
