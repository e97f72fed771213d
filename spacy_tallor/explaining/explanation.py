"""What `explain` returns: plain data for `dataclasses.asdict`, which `str` makes readable."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from reprlib import repr as brief
from typing import Any

from ..rules import Rule
from ..rules.wording import in_words, quote

_SHOWN_UNCHECKED = 5
_ON_AGREEMENT = "Agreement is no measure of being right: the tagger learned from these rules."


@dataclass(frozen=True)
class WordedRule:
    """A `Rule`, with its condition in the one-line form and in plain words.

    agreement (float | None): With the tagger. It is no measure of being right.
    """

    id: str
    label: str
    condition: str
    wording: str
    seed: bool
    iteration: int
    support: int | None
    agreement: float | None

    @classmethod
    def of(cls, rule: Rule) -> "WordedRule":
        forms = str(rule.condition), in_words(rule.condition)
        statistics = rule.support, rule.agreement
        return cls(rule.id, rule.label, *forms, not rule.iteration, rule.iteration, *statistics)

    def __repr__(self) -> str:
        return f"<WordedRule: {self.label} if {brief(self.wording)}>"

    def __str__(self) -> str:
        notes = ["seed" if self.seed else f"learned in iteration {self.iteration}"]
        if self.support is not None:
            notes.append(f"support {self.support:,}")
        if self.agreement is not None:
            notes.append(f"agreement with the tagger {self.agreement:.0%}")
        return f"{self.label} if {self.wording} [{', '.join(notes)}]"


@dataclass(frozen=True)
class NearTerm:
    """A seed or learned term, and the cosine between its vector and an entity's."""

    term: str
    label: str
    seed: bool
    similarity: float

    def __str__(self) -> str:
        origin = "seed" if self.seed else "learned"
        return f"{quote(self.term)} {self.label} [{origin}, similarity {self.similarity:.2f}]"


@dataclass(frozen=True)
class ExplainedEntity:
    """An entity, by character offsets, and the evidence on it.

    score (float | None): None if its component gives none.
    rules (list[WordedRule]): The rules that match it and have its label.
    opposing (list[WordedRule]): Those that match it and have another label.
    nearest (list[NearTerm]): The terms most like it, if `rules` is empty.
    triggers (list[dict]): For each prototype that its sentence retrieved, the "label", and the
        "words" of the sentence that did most to retrieve it.
    """

    text: str
    start: int
    end: int
    label: str
    score: float | None
    rules: list[WordedRule]
    opposing: list[WordedRule]
    nearest: list[NearTerm]
    triggers: list[dict[str, Any]]

    def __repr__(self) -> str:
        return f"<ExplainedEntity: {brief(self.text)} {self.label} at {self.start}-{self.end}>"

    def __str__(self) -> str:
        return self.describe("No rule matches.")

    def describe(self, if_unmatched: str) -> str:
        score = "no score" if self.score is None else f"score {self.score:.2f}"
        lines = []
        if if_unmatched and not self.rules:
            lines.append(f"No rule for {self.label} matches." if self.opposing else if_unmatched)
        triggers = [f"{t['label']}: {', '.join(map(quote, t['words']))}" for t in self.triggers]
        lines += _section("Rules that match:", self.rules)
        lines += _section("Rules that vote for another label:", self.opposing)
        lines += _section("Nearest terms (a likeness, not the cause):", self.nearest)
        lines += _section("Prototypes that its sentence retrieved, and by which words:", triggers)
        heading = f"{quote(self.text)} {self.label}, {score}, at {self.start}-{self.end}"
        return "\n".join(_section(heading, lines)) or heading


@dataclass(frozen=True)
class Explanation:
    """The entities of a text.

    checked (int): How many rules were tried on it.
    unchecked (list[WordedRule]): The rules that need lemmas, tags or a parse that it did not get.
    """

    text: str
    entities: list[ExplainedEntity]
    checked: int
    unchecked: list[WordedRule]

    def __repr__(self) -> str:
        return f"<Explanation: {len(self.entities):,} entities in {brief(self.text)}>"

    def __str__(self) -> str:
        if not self.entities:
            return "The pipeline finds no entities in this text."
        if self.unchecked:
            unmatched, notes = "No rule that could be checked matches.", [self._unchecked_note()]
        elif self.checked:
            unmatched, notes = "No rule matches.", []
        else:
            unmatched, notes = (
                "",
                ["There are no rules to check. Name a file of them with --rules."],
            )
        shown = [rule for entity in self.entities for rule in (*entity.rules, *entity.opposing)]
        if any(rule.agreement is not None for rule in (*shown, *self.unchecked[:_SHOWN_UNCHECKED])):
            notes.append(_ON_AGREEMENT)
        return "\n\n".join([*(entity.describe(unmatched) for entity in self.entities), *notes])

    def _unchecked_note(self) -> str:
        count = len(self.unchecked)
        heading = (
            f"{count:,} of {count + self.checked:,} rules could not be checked without lemmas, "
            "tags or a parse. Name a pipeline that sets them with --base."
        )
        more = [f"and {count - _SHOWN_UNCHECKED:,} more"] if count > _SHOWN_UNCHECKED else []
        return "\n".join(_section(heading, [*self.unchecked[:_SHOWN_UNCHECKED], *more]))


def _section(heading: str, items: Sequence[object]) -> Iterator[str]:
    if items:
        yield heading
        yield from (f"  {item}" for item in items)
