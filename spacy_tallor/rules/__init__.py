"""Logical rules: their language, matching and scoring."""

from .conditions import And, Condition, Not, Or, Predicate
from .matching.matcher import Matcher
from .matching.matches import Matches
from .rule import Rule, write_rules

__all__ = [
    "And",
    "Condition",
    "Matcher",
    "Matches",
    "Not",
    "Or",
    "Predicate",
    "Rule",
    "write_rules",
]
