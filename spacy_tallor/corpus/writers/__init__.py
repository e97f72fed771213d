"""Writers of corpora."""

from .entry import Entry
from .output import choose_format, write_corpus
from .table import without_summary

__all__ = ["Entry", "choose_format", "without_summary", "write_corpus"]
