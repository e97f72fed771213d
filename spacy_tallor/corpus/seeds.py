"""Read seeds: terms in a table, patterns, or rules."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import InputError, located
from ..rules import Rule
from ..rules.syntax import looks_like_rule
from ..words import make_key
from .lines import looks_like_object, parse_object, read_lines
from .seed_table import read_table

Seeds = str | PathLike[str] | Mapping[str, Iterable[str]] | Iterable[Rule | str]

_TEXT_ATTRIBUTES = {"lower", "text", "orth", "lemma", "norm"}


def read_seeds(path: Seeds) -> list[Rule]:
    """Read seeds as rules, each of them once.

    path (Seeds): The path of a table of labels and terms, a patterns file or a rules file; a
        mapping of labels to terms; or an iterable of Rules or of their one-line forms.
    """
    rules = list(_read(path))
    if not rules:
        name = path if isinstance(path, str | PathLike) else "The input"
        raise InputError(f"{name} holds no seeds.")
    spellings: dict[str, str] = {}
    for label, _ in Counter(rule.label for rule in rules).most_common():
        spellings.setdefault(_label_key(label), label)
    respelled = (replace(rule, label=spellings[_label_key(rule.label)]) for rule in rules)
    return list({rule.id: rule for rule in respelled}.values())


def _label_key(label: str) -> str:
    return make_key(label).rstrip(".:")


def _read(seeds: Seeds) -> Iterator[Rule]:
    if isinstance(seeds, str | PathLike):
        yield from _read_file(Path(seeds))
    elif isinstance(seeds, Mapping):
        for label, terms in seeds.items():
            is_many = isinstance(terms, Iterable) and not isinstance(terms, str)
            for term in terms if is_many else [terms]:
                if not isinstance(term, str) or not isinstance(label, str):
                    raise InputError(f"A label and a term are strings, unlike {label!r}: {term!r}.")
                yield Rule.for_term(term, label)
    else:
        for number, seed in enumerate(seeds, start=1):
            with located(f"Seed {number}"):
                if not isinstance(seed, str | Rule):
                    raise InputError(f"Expected a Rule or its one-line form, but found {seed!r}.")
                yield Rule.parse(seed) if isinstance(seed, str) else seed


def _read_file(path: Path) -> Iterator[Rule]:
    table = []
    for line in read_lines(path):
        text = line.text.strip()
        if not text or text.startswith("# "):
            continue
        with located(line.place):
            if looks_like_object(text) or path.suffix.lower() in (".json", ".jsonl"):
                yield _from_object(parse_object(text))
            elif looks_like_rule(text):
                yield Rule.parse(text)
            else:
                table.append(line)
    yield from (Rule.for_term(term, label) for term, label in read_table(table))


def _from_object(row: dict[str, Any]) -> Rule:
    match row:
        case {"label": str(label), "pattern": str(term)}:
            return Rule.for_term(term, label)
        case {"label": str(label), "pattern": list(tokens)}:
            return Rule.for_term(" ".join(map(_token_text, tokens)), label)
        case {"pattern": _}:
            raise InputError('A pattern needs a string "label" and a string or list "pattern".')
    return Rule.from_row(row)


def _token_text(token: Any) -> str:
    if isinstance(token, dict) and len(token) == 1:
        [(attribute, value)] = token.items()
        if attribute.lower() in _TEXT_ATTRIBUTES and isinstance(value, str):
            return value
    raise InputError(f"The pattern's token {token} is not a plain word. Write it as a rule.")
