"""Logical rules: their language, matching and scoring."""

from .conditions import And, Condition, Not, Or, Predicate
from .matching.matcher import Matcher
from .rule import Rule, write_rules

__all__ = [
    "And",
    "Condition",
    "Matcher",
    "Not",
    "Or",
    "Predicate",
    "Rule",
    "write_rules",
]
