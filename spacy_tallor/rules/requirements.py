"""Check that Docs have what rules look at."""

from collections.abc import Iterable

from ..errors import InputError
from ..text.words import Words
from .rule import Rule

_DESCRIPTIONS = {"LEMMA": "lemmas", "POS": "part-of-speech tags", "DEP": "a dependency parse"}


def check_annotations(rules: Iterable[Rule], words: Words) -> None:
    present: set[str] = set()
    for rule in rules:
        for annotation in sorted(rule.requires - present):
            if not words.has(annotation):
                raise InputError(
                    f"The rule {rule} needs {_DESCRIPTIONS[annotation]}, which the text lacks. "
                    "Use a pipeline that sets them, such as en_core_web_sm: as the base of a "
                    "bootstrap, or with rule_labeler added after its components."
                )
            present.add(annotation)
