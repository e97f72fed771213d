"""Findings as the JSON that the page's scripts show."""

import hashlib
import json
from typing import Any
from uuid import uuid4

import numpy as np

from ..corpus.feedback import HEADING
from ..corpus.formulas import FORMULA
from ..corpus.metrics import Scores
from ..corpus.term_files import label_key
from ..rules import Rule
from ..rules.conditions import fingerprint
from ..rules.wording import in_words
from .excerpts import common_names, examples, passages
from .findings import Findings, Item, Question

_EXAMPLES_IN_QUESTION, _EXAMPLES_IN_ROW = 5, 3
_REACH_OF_QUESTION, _REACH_OF_SEED, _REACH_OF_RULE = 12, 7, 4
_ROWS_WITH_EXAMPLES = 5000
_COMMON_NAMES = 8
_ERRORS_IN_GROUP = 15
_ERROR_CHARACTERS = 300
_MEASURES = ("number", "labelled", "entities", "agreement", "rules")


def page_content(findings: Findings) -> dict[str, Any]:
    words, entities = findings.words, findings.entities
    return {
        "project": _project(findings),
        # Tells two runs apart even if they find the same.
        "run": uuid4().hex,
        "heading": HEADING,
        "formula": FORMULA.pattern,
        "labels": list(findings.labels),
        "documents": len(words.docs),
        "words": len(words),
        "entities": np.bincount(entities.labels, minlength=len(findings.labels)).tolist(),
        "questions": [_question(question, findings) for question in findings.questions],
        "seeds": _rows(findings.seeds, findings, _REACH_OF_SEED),
        "rules": _rows(findings.rules, findings, _REACH_OF_RULE),
        "passages": passages(words, entities),
        "history": [{name: float(past[name]) for name in _MEASURES} for past in findings.history],
        "stopReason": findings.stop_reason,
        "feedback": _feedback(findings),
        "devCurve": {int(number): float(f1) for number, f1 in findings.dev_curve.items()},
        "dev": _dev(findings.dev) if findings.dev else None,
    }


def _project(findings: Findings) -> str:
    """A name for the corpus and labels, under which the browser keeps decisions."""
    digest = hashlib.sha256(json.dumps(list(findings.labels)).encode())
    digest.update(findings.words.column("ORTH").tobytes())
    return digest.hexdigest()[:16]


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "key": hashlib.sha256(fingerprint(rule.condition).encode()).hexdigest()[:12],
        "text": rule.term or str(rule.condition),
        "isTerm": rule.term is not None,
        "label": rule.label,
    }


def _feedback(findings: Findings) -> list[dict[str, Any]]:
    """The page compares labels exactly, so those that were typed get the run's spelling."""
    spellings = {label_key(label): label for label in findings.labels}
    return [
        {**_rule(rule), "label": spellings.get(label_key(rule.label), rule.label), "accepts": yes}
        for rule, yes in findings.feedback.decisions()
    ]


def _item(item: Item, findings: Findings, n_examples: int, reach: int) -> dict[str, Any]:
    rule = item.rule
    return {
        **_rule(rule),
        "support": len(item.spans) if rule.support is None else int(rule.support),
        "agreement": None if rule.agreement is None else round(float(rule.agreement), 3),
        "iteration": rule.iteration,
        "warning": item.warning,
        "examples": examples(findings.words, item.spans, n_examples, reach),
    }


def _rows(items: list[Item], findings: Findings, reach: int) -> list[dict[str, Any]]:
    return [
        _item(item, findings, _EXAMPLES_IN_ROW * (i < _ROWS_WITH_EXAMPLES), reach)
        for i, item in enumerate(items)
    ]


def _question(question: Question, findings: Findings) -> dict[str, Any]:
    item = question.item
    return {
        **_item(item, findings, _EXAMPLES_IN_QUESTION, _REACH_OF_QUESTION),
        "inWords": in_words(item.rule.condition),
        "stake": int(question.stake),
        "tagged": bool(question.tagged),
        "common": common_names(findings.words, item.spans, _COMMON_NAMES),
    }


def _dev(scores: Scores) -> dict[str, Any]:
    errors = [
        {
            "group": group,
            "total": found.total(),
            "commonest": [
                (text[:_ERROR_CHARACTERS], count)
                for text, count in found.most_common(_ERRORS_IN_GROUP)
            ],
        }
        for group, found in scores.errors.items()
    ]
    by_label = [(label, counts.to_dict()) for label, counts in scores.by_label.items()]
    return {**scores.to_dict(), "by_label": by_label, "errors": errors}
