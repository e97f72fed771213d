"""A table of the terms and rules that a user has accepted or rejected."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from ..errors import InputError, located
from ..rules import Predicate, Rule
from ..rules.conditions import TOKEN_STRING, fingerprint
from ..rules.syntax import looks_like_rule, parse_condition
from .formats import suffix_of
from .lines import Line, read_lines
from .seed_table import _LABEL_HEADERS, _TERM_HEADERS, Row, _names, _unnamed_column, split_rows
from .seeds import _FENCE, _label_key
from .source import Source
from .table import _unescape
from .writers.table import _cell

FORMAT_VERSION = 1
HEADING = f"# spacy_tallor feedback version {FORMAT_VERSION}\ndecision\tlabel\tterm\trule\n"

_VERSION = re.compile(r'\s*"?# spacy_tallor feedback\D*(\d+)', re.IGNORECASE)
_COMMENT = re.compile(rf'\s*"?#(?: |$)|{_FENCE.pattern}$')
_ENDS_IN_LABEL = re.compile(r'->[^"]*$')
_HEADERS = {
    "decision": {"decision", "decisions", "answer", "action", "verdict"},
    "label": _LABEL_HEADERS,
    "term": _TERM_HEADERS,
    "rule": {"rule", "rules", "condition"},
}
_ACCEPTS = {
    **dict.fromkeys(("accept", "accepted", "yes", "y", "true", "1", "keep", "add"), True),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "0", "drop", "remove"), False),
}

_Decision = tuple[Rule, bool]


@dataclass(frozen=True)
class Feedback:
    """What a user has decided. A term is a TokenString rule. It is false when it is empty."""

    accepted: tuple[Rule, ...] = ()
    rejected: tuple[Rule, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.accepted or self.rejected)

    def decisions(self) -> list[_Decision]:
        """Each rule, and whether it is accepted."""
        return [(rule, True) for rule in self.accepted] + [(rule, False) for rule in self.rejected]


def read_feedback(*sources: str | PathLike[str] | Feedback) -> Feedback:
    """Add up rounds of feedback, from the earliest to the latest.

    A later decision on a condition and label wins, and a condition is accepted under one label.

    sources (str | PathLike | Feedback): Paths, `Source`s that name an encoding, or Feedback.
    """
    spellings: dict[str, str] = {}
    accepted: dict[str, Rule] = {}
    rejected: dict[str, Rule] = {}
    for source in sources:
        for typed, accepts in source.decisions() if isinstance(source, Feedback) else _read(source):
            rule = replace(typed, label=spellings.setdefault(_label_key(typed.label), typed.label))
            condition = fingerprint(rule.condition)
            if accepts:
                accepted[condition] = rule
                rejected.pop(rule.id, None)
            else:
                rejected[rule.id] = rule
                if condition in accepted and accepted[condition].id == rule.id:
                    del accepted[condition]
    return Feedback(tuple(accepted.values()), tuple(rejected.values()))


def write_feedback(path: str | PathLike[str], feedback: Feedback) -> None:
    """Write a feedback file, which `read_feedback` reads back."""
    rows = (
        f"{'accept' if accepts else 'reject'}\t{_spell(rule.label)}\t{_condition_cells(rule)}\n"
        for rule, accepts in feedback.decisions()
    )
    # Without the mark of utf-8-sig, Excel does not take the file for UTF-8.
    Path(path).write_text(HEADING + "".join(rows), encoding="utf-8-sig")


def term_of(rule: Rule) -> str | None:
    """The words of a rule that is one TokenString."""
    condition = rule.condition
    if isinstance(condition, Predicate) and condition.kind == TOKEN_STRING:
        return condition.value
    return None


def _condition_cells(rule: Rule) -> str:
    """The columns `term` and `rule`, of which one is empty."""
    term = term_of(rule)
    return f"{_spell(term)}\t" if term and '="' not in term else f"\t{rule.condition}"


def _spell(text: str) -> str:
    cell = _cell(text)
    return '"' + cell.replace('"', '""') + '"' if cell.startswith('"') else cell


def _read(source: str | PathLike[str]) -> Iterator[_Decision]:
    path = Path(source)
    if suffix_of(path) in (".xlsx", ".xlsm", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: Cannot read feedback from a workbook. Save it as CSV or TSV.")
    lines = list(read_lines(path, source.encoding if isinstance(source, Source) else None))
    _check_version(lines)
    rows = split_rows([line for line in lines if not _COMMENT.match(line.text)])
    header = None
    for row in rows:
        if _is_header(row):
            header = row
        elif header:
            if any(not header.cell(column) for column in row.filled):
                raise _unnamed_column(row)
            with located(row.place):
                yield _decision(row, _columns(header))
        elif len(row.filled) > 2 and any(_label_key(cell) in _ACCEPTS for cell in row.cells):
            raise _no_header(row)
    if rows and not header:
        raise _no_header(rows[0])


def _check_version(lines: list[Line]) -> None:
    for line in lines:
        if (match := _VERSION.match(line.text)) and match[1] != str(FORMAT_VERSION):
            raise InputError(
                f"{line.place}: The feedback has format version {match[1]}, and this release "
                f"reads version {FORMAT_VERSION}. Upgrade spacy_tallor."
            )


def _columns(header: Row) -> dict[str, int]:
    """Where each column is. Its own name comes before the other names for it."""
    names = _names(header.cells)
    found = {role: i for i, name in enumerate(names) for role in _HEADERS if name in _HEADERS[role]}
    return found | {role: names.index(role) for role in _HEADERS if role in names}


def _is_header(row: Row) -> bool:
    roles = _columns(row).keys()
    return roles > {"decision", "label"} and _ACCEPTS.keys().isdisjoint(_names(row.cells[:1]))


def _no_header(row: Row) -> InputError:
    return InputError(
        f"{row.place}: Expected a header above this row. Start the table with the names "
        "'decision', 'label', 'term' and 'rule', split by tabs or commas."
    )


def _decision(row: Row, columns: dict[str, int]) -> _Decision:
    word, label, term, condition = (
        _unescape(row.cell(columns[role])) if role in columns else "" for role in _HEADERS
    )
    if _label_key(word) not in _ACCEPTS:
        raise InputError(
            f"Expected the decision 'accept' or 'reject', but found {word!r}. To change a label, "
            "reject the old one and accept the new one, each in its own row."
        )
    if bool(term) == bool(condition):
        raise InputError("Expected either a term or a rule, each in its own column.")
    if '="' in term and looks_like_rule(term):
        condition = term
    if _ENDS_IN_LABEL.search(condition):
        rule = Rule.parse(condition)
        if label and _label_key(label) != _label_key(rule.label):
            raise InputError(f"The row has two labels, {label!r} and {rule.label!r}. Remove one.")
    else:
        rule = Rule(parse_condition(condition), label) if condition else Rule.for_term(term, label)
    return rule, _ACCEPTS[_label_key(word)]
