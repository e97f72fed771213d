"""Readers of corpora and seeds."""

from .gold_docs import count_left_out, labelled_doc
from .readers.choice import Corpus, read_corpus, read_labelled
from .record import Mention, Record
from .seeds.choice import Seeds, read_seeds
from .source import Source

__all__ = [
    "Corpus",
    "Mention",
    "Record",
    "Seeds",
    "Source",
    "count_left_out",
    "labelled_doc",
    "read_corpus",
    "read_labelled",
    "read_seeds",
]
