"""Readers of corpora and seeds."""

from .readers import Corpus, read_corpus, read_labelled
from .record import Mention, Record
from .seeds import Seeds, read_seeds

__all__ = ["Corpus", "Mention", "Record", "Seeds", "read_corpus", "read_labelled", "read_seeds"]
