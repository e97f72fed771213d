"""Writers of corpora."""

from .entry import Entry
from .output import choose_format, render_part, write_parts
from .table import without_summary

__all__ = ["Entry", "choose_format", "render_part", "without_summary", "write_parts"]
