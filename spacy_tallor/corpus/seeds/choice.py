"""Read seeds: terms in a table or a mapping, patterns, or rules."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ...errors import InputError, located
from ...rules import Rule
from ...rules.conditions import check_unicode
from ...rules.syntax import looks_like_rule
from ..lines import Line, looks_like_object
from ..python_values import DataFrame
from ..readers.formats import suffix_of
from ..term_files import label_key, read_term_lines, split_rows
from .json import read_json
from .objects import read_objects
from .table import read_table
from .workbook import read_workbook
from .yaml import read_yaml

Seeds = (
    str
    | PathLike[str]
    | Mapping[str, Iterable[str]]
    | Iterable[Rule | str | Sequence[Any] | Mapping[str, Any]]
    | DataFrame
)


def read_seeds(path: Seeds) -> list[Rule]:
    """Read seeds as rules, each of them once.

    path (Seeds): The path of a table, a mapping, a patterns file or a rules file, or a `Source`
        that names its encoding too; a mapping of labels to terms, or of terms to labels; a pandas
        Series or DataFrame; or an iterable of pairs, dicts, Rules or their one-line forms.
    """
    rules = list(_read_file(path) if isinstance(path, str | PathLike) else read_objects(path))
    name = path if isinstance(path, str | PathLike) else "The input"
    if not rules:
        raise InputError(f"{name} holds no seeds.")
    spellings: dict[str, str] = {}
    for label, _ in Counter(rule.label for rule in rules).most_common():
        with located(name):
            check_unicode(label)
        spellings.setdefault(label_key(label), label)
    labels = (spellings[label_key(rule.label)] for rule in rules)
    respelled = (
        rule if label == rule.label else replace(rule, label=label)
        for rule, label in zip(rules, labels, strict=True)
    )
    return list({rule.id: rule for rule in respelled}.values())


def _read_file(source: str | PathLike[str]) -> Iterator[Rule]:
    path = Path(source)
    suffix = suffix_of(path)
    if suffix in (".xlsx", ".xlsm"):
        return read_workbook(path)
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: Cannot read a {suffix} file. Save it as .xlsx or as CSV.")
    lines = read_term_lines(source)
    if suffix in (".yaml", ".yml"):
        return read_yaml(lines)
    lines = [line for line in lines if (text := line.text.strip()) and not text.startswith("# ")]
    if suffix in (".json", ".jsonl") or (lines and lines[0].text.strip() in ("[", "{")):
        return read_json(lines)
    return _read_mixed(lines)


def _read_mixed(lines: list[Line]) -> Iterator[Rule]:
    table = []
    for line in lines:
        if looks_like_object(line.text):
            yield from read_json([line])
        elif looks_like_rule(line.text):
            with located(line.place):
                yield Rule.parse(line.text.strip())
        else:
            table.append(line)
    yield from read_table(split_rows(table))
