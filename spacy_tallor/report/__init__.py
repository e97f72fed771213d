"""The page on which a user sees what was learned, and corrects it."""

from .findings import Findings, Item, Question
from .page import write_report

__all__ = ["Findings", "Item", "Question", "write_report"]
