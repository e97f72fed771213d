"""A rule, and its row in a rules file."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import InputError
from .conditions import (
    TOKEN_STRING,
    And,
    Condition,
    Not,
    Or,
    Predicate,
    fingerprint,
    predicates,
    to_json,
)
from .syntax import parse_condition, parse_rule

FORMAT_VERSION = 2

_REPR_CHARACTERS = 120
_DETAIL_CHECKS: dict[str, Callable[[Any], bool]] = {
    "iteration": lambda value: type(value) is int and value >= 0,
    "support": lambda value: type(value) is int and value >= 0,
    "agreement": lambda value: type(value) in (int, float) and 0 <= value <= 1,
    "lemmas": lambda value: type(value) is bool,
}


@dataclass(frozen=True)
class Rule:
    """If a span meets the condition, it has the label.

    iteration (int): When the rule was learned, or 0 for a seed.
    support (int | None): How many spans it matched in the corpus.
    agreement (float | None): The share of those to which the tagger gave its label. The tagger
        learned from the rules, so this is no measure of being right.
    lemmas (bool): Whether it was learned from lemmas, and so needs them.

    EXAMPLE:
        >>> rule = Rule.parse('PreNgram="move to the" and POSTag="PROPN PROPN" -> LOC')
        >>> rule.kind
        'PreNgram and POSTag'
    """

    condition: Condition
    label: str
    iteration: int = field(default=0, compare=False)
    support: int | None = field(default=None, compare=False)
    agreement: float | None = field(default=None, compare=False)
    lemmas: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", " ".join(self.label.split()))
        if not self.label:
            raise InputError(f"The rule {self.condition} has no label.")

    def __str__(self) -> str:
        return f"{self.condition} -> {self.label}"

    def __repr__(self) -> str:
        condition = str(self.condition)
        if len(condition) > _REPR_CHARACTERS:
            condition = f"{condition[:_REPR_CHARACTERS]}..."
        return f"<Rule: {condition} -> {self.label}>"

    @classmethod
    def parse(cls, text: str) -> "Rule":
        return cls(*parse_rule(text))

    @classmethod
    def for_term(cls, term: str, label: str) -> "Rule":
        return cls(Predicate(TOKEN_STRING, term), label)

    @cached_property
    def id(self) -> str:
        """A name that depends only on what the rule means, so that it is the same in every run."""
        meaning = f"[{json.dumps(fingerprint(self.condition))}, {json.dumps(self.label)}]"
        return hashlib.sha256(meaning.encode()).hexdigest()[:12]

    @property
    def kind(self) -> str:
        """The kinds of predicate in the rule, such as "PreNgram and POSTag"."""
        kinds = dict.fromkeys(predicate.kind for predicate in predicates(self.condition))
        return (" or " if isinstance(self.condition, Or) else " and ").join(kinds)

    @property
    def term(self) -> str | None:
        """The words of a rule that is one TokenString."""
        condition = self.condition
        if isinstance(condition, Predicate) and condition.kind == TOKEN_STRING:
            return condition.value
        return None

    @property
    def is_compound(self) -> bool:
        return isinstance(self.condition, And | Or | Not)

    @property
    def requires(self) -> set[str]:
        """The token annotations without which the rule cannot be matched."""
        annotations = {"LEMMA"} if self.lemmas else set()
        return annotations.union(*(p.requires for p in predicates(self.condition)))

    def to_row(self) -> dict[str, Any]:
        details = {name: getattr(self, name) for name in _DETAIL_CHECKS}
        return {
            "id": self.id,
            "label": self.label,
            "condition": str(self.condition),
            **{name: value for name, value in details.items() if value is not None},
            "version": FORMAT_VERSION,
        }

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Rule":
        version = row.get("version", FORMAT_VERSION)
        if version not in (1, "1", FORMAT_VERSION, str(FORMAT_VERSION)):
            raise InputError(
                f"The rule has format version {version!r}, and this release reads up to "
                f"version {FORMAT_VERSION}. Upgrade spacy_tallor."
            )
        condition, label = row.get("condition"), row.get("label")
        if not isinstance(condition, str) or not isinstance(label, str):
            raise InputError('A rule needs the strings "label" and "condition".')
        details = {}
        for key, value in row.items():
            # That is its key in version 1.
            name = "agreement" if key == "precision" and "agreement" not in row else key
            if name in _DETAIL_CHECKS and value is not None:
                if not _DETAIL_CHECKS[name](value):
                    raise InputError(f'{value!r} is not a valid "{key}". Correct or remove it.')
                details[name] = value
        return cls(parse_condition(condition), label, **details)


def write_rules(path: str | Path, rules: Iterable[Rule]) -> None:
    """Write a rules file, with one JSON object on each line."""
    lines = (to_json(rule.to_row()) + "\n" for rule in rules)
    Path(path).write_text("".join(lines), encoding="utf-8")
