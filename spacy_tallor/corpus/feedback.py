"""A table of the terms and rules that a user has accepted or rejected."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from ..errors import InputError, located
from ..rules import Rule
from ..rules.conditions import fingerprint
from ..rules.syntax import looks_like_rule, parse_condition
from .formulas import escape_formula, unescape_formula
from .lines import Line
from .readers.formats import suffix_of
from .term_files import (
    LABEL_HEADERS,
    TERM_HEADERS,
    Row,
    column_names,
    label_key,
    read_term_lines,
    split_rows,
    unnamed_column,
)

FORMAT_VERSION = 1
HEADING = f"# spacy_tallor feedback version {FORMAT_VERSION}\ndecision\tlabel\tterm\trule\n"

_VERSION = re.compile(r'\s*"?# spacy_tallor feedback\D*(\d+)', re.IGNORECASE)
_COMMENT = re.compile(r'\s*"?#(?: |$)')
_ENDS_IN_LABEL = re.compile(r'->[^"]*$')
_HEADERS = {
    "decision": {"decision", "decisions", "answer", "action", "verdict"},
    "label": LABEL_HEADERS,
    "term": TERM_HEADERS,
    "rule": {"rule", "rules", "condition"},
}
_ACCEPTS: dict[str, bool | None] = {
    **dict.fromkeys(("accept", "accepted", "yes", "y", "true", "1", "keep", "add"), True),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "0", "drop", "remove"), False),
    **dict.fromkeys(("clear", "cleared"), None),
}

# A rule is accepted (True), rejected (False), or cleared of an earlier decision (None).
Decision = tuple[Rule, bool | None]


@dataclass(frozen=True)
class Feedback:
    """What a user has decided. A term is a TokenString rule. It is false when it is empty."""

    accepted: tuple[Rule, ...] = ()
    rejected: tuple[Rule, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.accepted or self.rejected)

    def decisions(self) -> list[tuple[Rule, bool]]:
        """Each rule, and whether it is accepted."""
        return [(rule, True) for rule in self.accepted] + [(rule, False) for rule in self.rejected]


def read_feedback(*sources: str | PathLike[str] | Feedback) -> Feedback:
    """Add up rounds of feedback, from the earliest to the latest.

    A later decision on a condition and label wins, and a condition is accepted under one label.
    A `clear` takes back an earlier decision, and is not itself kept.

    sources (str | PathLike | Feedback): Paths, `Source`s that name an encoding, or Feedback.
    """
    return add_up(read_decisions(*sources))


def read_decisions(*sources: str | PathLike[str] | Feedback) -> list[Decision]:
    """Every decision of some rounds, in order."""
    rounds = (one.decisions() if isinstance(one, Feedback) else _read(one) for one in sources)
    return [decision for decisions in rounds for decision in decisions]


def add_up(decisions: Iterable[Decision]) -> Feedback:
    spellings: dict[str, str] = {}
    accepted: dict[str, Rule] = {}
    rejected: dict[str, Rule] = {}
    for typed, accepts in decisions:
        rule = replace(typed, label=spellings.setdefault(label_key(typed.label), typed.label))
        condition = fingerprint(rule.condition)
        if accepts:
            accepted[condition] = rule
        elif condition in accepted and accepted[condition].id == rule.id:
            del accepted[condition]
        if accepts is False:
            rejected[rule.id] = rule
        else:
            rejected.pop(rule.id, None)
    return Feedback(tuple(accepted.values()), tuple(rejected.values()))


def write_feedback(path: str | PathLike[str], feedback: Feedback) -> None:
    """Write a feedback file, which `read_feedback` reads back."""
    rows = (
        f"{'accept' if accepts else 'reject'}\t{_spell(rule.label)}\t{_condition_cells(rule)}\n"
        for rule, accepts in feedback.decisions()
    )
    # Without the mark of utf-8-sig, Excel does not take the file for UTF-8.
    Path(path).write_text(HEADING + "".join(rows), encoding="utf-8-sig")


def _condition_cells(rule: Rule) -> str:
    """The columns `term` and `rule`, of which one is empty."""
    term = rule.term
    return f"{_spell(term)}\t" if term and '="' not in term else f"\t{rule.condition}"


def _spell(text: str) -> str:
    cell = escape_formula(text)
    return '"' + cell.replace('"', '""') + '"' if cell.startswith('"') else cell


def _read(source: str | PathLike[str]) -> Iterator[Decision]:
    path = Path(source)
    if suffix_of(path) in (".xlsx", ".xlsm", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: Cannot read feedback from a workbook. Save it as CSV or TSV.")
    lines = read_term_lines(source)
    _check_version(lines)
    rows = split_rows([line for line in lines if not _COMMENT.match(line.text)])
    header = None
    for row in rows:
        if _is_header(row):
            header = row
        elif header:
            if any(not header.cell(column) for column in row.filled):
                raise unnamed_column(row)
            with located(row.place):
                yield _decision(row, _columns(header))
        elif len(row.filled) > 2 and any(label_key(cell) in _ACCEPTS for cell in row.cells):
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
    names = column_names(header.cells)
    found = {role: i for i, name in enumerate(names) for role in _HEADERS if name in _HEADERS[role]}
    return found | {role: names.index(role) for role in _HEADERS if role in names}


def _is_header(row: Row) -> bool:
    roles = _columns(row).keys()
    return roles > {"decision", "label"} and _ACCEPTS.keys().isdisjoint(column_names(row.cells[:1]))


def _no_header(row: Row) -> InputError:
    return InputError(
        f"{row.place}: Expected a header above this row. Start the table with the names "
        "'decision', 'label', 'term' and 'rule', split by tabs or commas."
    )


def _decision(row: Row, columns: dict[str, int]) -> Decision:
    word, label, term, condition = (
        unescape_formula(row.cell(columns[role])) if role in columns else "" for role in _HEADERS
    )
    if label_key(word) not in _ACCEPTS:
        raise InputError(
            f"Expected the decision 'accept', 'reject' or 'clear', but found {word!r}. To change a "
            "label, reject the old one and accept the new one, each in its own row."
        )
    if bool(term) == bool(condition):
        raise InputError("Expected either a term or a rule, each in its own column.")
    if '="' in term and looks_like_rule(term):
        condition = term
    if _ENDS_IN_LABEL.search(condition):
        rule = Rule.parse(condition)
        if label and label_key(label) != label_key(rule.label):
            raise InputError(f"The row has two labels, {label!r} and {rule.label!r}. Remove one.")
    else:
        rule = Rule(parse_condition(condition), label) if condition else Rule.for_term(term, label)
    return rule, _ACCEPTS[label_key(word)]
