"""What a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..corpus.feedback import Feedback
from ..corpus.metrics import Scores
from ..rules import Rule
from ..text.spans import LabelledSpans
from ..text.words import Ints, Words


@dataclass(frozen=True)
class Item:
    """A term or rule, with the spans of `Findings.words` that it matches."""

    rule: Rule
    spans: Ints
    warning: str | None = None


@dataclass(frozen=True)
class Question:
    """Whether an item's matches have its label.

    stake (int): An estimate of how many labels the answer changes.
    tagged (bool): Whether the tagger now gives them that label. If not, it may have missed a name.
    """

    item: Item
    stake: int
    tagged: bool


@dataclass(frozen=True)
class Findings:
    """What a bootstrap found.

    entities (LabelledSpans): What the tagger finds in `words`, with indices into `labels`.
    rules (list[Item]): The learned rules.
    questions (list[Question]): The best first.
    history (list[Mapping]): Each iteration's number, labelled, entities, agreement and rules.
    feedback (Feedback): The decisions of earlier rounds.
    dev_curve (dict[int, float]): The F1 on the dev file, from 0 to 1, by iteration.
    """

    words: Words
    labels: Sequence[str]
    entities: LabelledSpans
    seeds: list[Item]
    rules: list[Item]
    questions: list[Question]
    history: list[Mapping[str, Any]]
    stop_reason: str
    feedback: Feedback = field(default_factory=Feedback)
    dev_curve: dict[int, float] = field(default_factory=dict)
    dev: Scores | None = None
