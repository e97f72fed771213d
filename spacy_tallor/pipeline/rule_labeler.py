"""The `rule_labeler` component."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.lines import parse_object, read_lines
from ..corpus.seeds.choice import Seeds, read_seeds
from ..errors import InputError, located
from ..rules import Matcher, Rule, write_rules
from ..rules.listing import Listing
from ..rules.plurals import with_singulars
from ..rules.requirements import check_annotations
from ..rules.scoring import vote_by_span
from ..storage.damage import reading
from ..text.spans import LabelledSpans, split_at
from ..text.words import Ints, Words
from .batch_pipe import BatchPipe
from .doc_writing import ASSIGNS, add_entities, by_doc, check_threshold, set_span_group, to_spans
from .scorer import SCORE_WEIGHTS
from .span_scores import register_score

_RULES_FILE = "rules.jsonl"
_LISTING_FILE = "listed.json"


@Language.factory(
    "rule_labeler",
    assigns=ASSIGNS,
    default_config={
        "spans_key": "rules",
        "max_width": 8,
        "threshold": 0.0,
        "annotate_ents": True,
        "overwrite": False,
        "scorer": {"@scorers": "spacy_tallor.entity_scorer.v1"},
    },
    default_score_weights=SCORE_WEIGHTS,
)
def make_rule_labeler(
    nlp: Language,
    name: str,
    spans_key: str,
    max_width: int,
    threshold: float,
    annotate_ents: bool,
    overwrite: bool,
    scorer: Callable | None,
) -> "RuleLabeler":
    return RuleLabeler(
        nlp,
        name,
        spans_key=spans_key,
        max_width=max_width,
        threshold=threshold,
        annotate_ents=annotate_ents,
        overwrite=overwrite,
        scorer=scorer,
    )


class RuleLabeler(BatchPipe):
    """Label spans by a majority vote of the rules that match them.

    A tie goes to the label that sorts first. `doc.spans[spans_key]` gets every matched span. In
    the group's `attrs`, "rules" lists the ids of the rules that fired on each span, and "scores"
    the share of them that gave its label. Of spans that overlap, `doc.ents` gets the longest,
    then the one with the higher score, then the earlier.

    listing (Listing): Listed and rejected names, as a tagger has. A match that would spoil one of
        the first, or that is one of the second, has no vote.

    EXAMPLE:
        labeler = nlp.add_pipe("rule_labeler")
        labeler.add_rules(['PreNgram="live in" and POSTag="PROPN" -> LOC'])
        doc = nlp("She lives in Dallas.")
        group = doc.spans["rules"]
        print(group[0], [str(labeler[rule_id]) for rule_id in group.attrs["rules"][0]])
    """

    def __init__(
        self,
        nlp: Language,
        name: str = "rule_labeler",
        *,
        spans_key: str,
        max_width: int,
        threshold: float = 0.0,
        annotate_ents: bool,
        overwrite: bool,
        scorer: Callable | None,
    ) -> None:
        """
        spans_key (str): The span group to write.
        max_width (int): The most words in a span. A term or a Shape matches at any length.
        threshold (float): The lowest share of a span's votes that its label needs.
        annotate_ents (bool): Add the spans to `doc.ents`.
        overwrite (bool): Let them replace earlier entities that they overlap.
        """
        register_score()
        self.nlp = nlp
        self.name = name
        self.spans_key = spans_key
        self.max_width = int(max_width)
        if self.max_width < 1:
            raise InputError(f"Set max_width of {name} to 1 or more, not {max_width}.")
        self.threshold = check_threshold(threshold, name)
        self.annotate_ents = annotate_ents
        self.overwrite = overwrite
        self.scorer = scorer
        self.listing = Listing()
        self._set_rules([])

    def __len__(self) -> int:
        return len(self._rules)

    def __getitem__(self, rule_id: str) -> Rule:
        return self._by_id[rule_id]

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self._rules

    @property
    def labels(self) -> tuple[str, ...]:
        return self._labels

    def add_rules(self, rules: Seeds) -> None:
        """Add rules from a seeds or rules file, a mapping of labels to terms, or an iterable."""
        new = read_seeds(rules)
        # Other tokenizers than spaCy's own may set lemmas themselves.
        tokenizer = getattr(self.nlp.tokenizer, "base", self.nlp.tokenizer)
        if self._lemmatizing_steps() or type(tokenizer) is not Tokenizer:
            new = with_singulars(new, self._analyse)
        self._set_rules([*self._rules, *new])

    def remove(self, rule_id: str) -> None:
        if rule_id not in self._by_id:
            raise InputError(f"{self.name} has no rule with the id {rule_id!r}.")
        self._set_rules(rule for rule in self._rules if rule.id != rule_id)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        rules: Any = None,
    ) -> None:
        """Replace the rules with `rules`, if any are given, such as the path of a rules file."""
        if rules is not None:
            self._set_rules([])
            self.listing = Listing()
            self.add_rules(rules)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        settings = {"spans_key": self.spans_key, "annotate_ents": self.annotate_ents}
        return self.scorer(examples, **settings | kwargs) if self.scorer else {}

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        rows, listed = [rule.to_row() for rule in self._rules], self.listing.to_stored()
        return srsly.msgpack_dumps({"rules": rows, "listed": listed} if listed else rows)

    def from_bytes(self, bytes_data: bytes, *, exclude: Sequence[str] = ()) -> "RuleLabeler":
        saved: Any = srsly.msgpack_loads(bytes_data)
        saved = saved if isinstance(saved, dict) else {"rules": saved, "listed": {}}
        self._set_rules(map(Rule.from_row, saved["rules"]))
        self.listing = Listing.from_stored(saved["listed"])
        return self

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        write_rules(Path(path, _RULES_FILE), self._rules)
        Path(path, _LISTING_FILE).unlink(missing_ok=True)
        if listed := self.listing.to_stored():
            srsly.write_json(Path(path, _LISTING_FILE), dict(listed))

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> "RuleLabeler":
        rules = []
        for line in read_lines(Path(path, _RULES_FILE)):
            if line.text.strip():
                with located(line.place):
                    rules.append(Rule.from_row(parse_object(line.text)))
        self._set_rules(rules)
        with reading(listed := Path(path, _LISTING_FILE)):
            stored: Any = srsly.read_json(listed) if listed.exists() else {}
            self.listing = Listing.from_stored(stored)
        return self

    def _set_rules(self, rules: Iterable[Rule]) -> None:
        self._by_id = {rule.id: rule for rule in rules}
        self._rules = tuple(self._by_id.values())
        self._labels = tuple(sorted({rule.label for rule in self._rules}))
        self._requirements = {need: rule for rule in self._rules for need in rule.requires}
        # The matcher gives a span's rules in its own order, and the output lists them by id.
        ids = sorted(self._by_id)
        ordered = [self._by_id[rule_id] for rule_id in ids]
        self._ids = np.array(ids, dtype=str)
        self._rule_labels = np.searchsorted(self._labels, [rule.label for rule in ordered])
        self._matcher = Matcher([rule.condition for rule in ordered], self.max_width)

    def _analyse(self, terms: list[str]) -> Iterable[Doc]:
        return self.nlp.pipe(terms, disable=self.nlp.pipe_names[self._lemmatizing_steps() :])

    def _lemmatizing_steps(self) -> int:
        """The length of the pipeline as far as the last lemmatizer before this component."""
        needed = 0
        for count, (name, pipe) in enumerate(self.nlp.pipeline, start=1):
            if pipe is self:
                break
            if "token.lemma" in self.nlp.get_pipe_meta(name).assigns:
                needed = count
        return needed

    def _find(self, words: Words) -> tuple[Ints, Ints]:
        matched, positions = self._matcher.find(words)
        if not self.listing.labels:
            return matched, positions
        labels = [*self._labels, *sorted(self.listing.labels.difference(self._labels))]
        found = LabelledSpans.certain(matched, self._rule_labels[positions])
        allowed = self.listing.find(words, labels).allows(found)
        return matched[allowed], positions[allowed]

    def _annotate(self, docs: list[Doc]) -> None:
        if not self._rules:
            raise InputError(f"{self.name} has no rules. Give it some with `add_rules`.")
        words = Words(docs)
        check_annotations(self._requirements.values(), words)
        matched, positions = self._find(words)
        voted, firsts = vote_by_span(matched, self._rule_labels[positions], len(self._labels))
        ids = self._ids[positions].tolist()
        fired = [ids[first:last] for first, last in pairwise([*firsts.tolist(), len(ids)])]
        if self.threshold:
            sure = voted.scores >= self.threshold
            voted, fired = voted[sure], list(compress(fired, sure.tolist()))
        spans, scores = to_spans(words, voted, self._labels), voted.scores.tolist()
        for doc, part in zip(docs, by_doc(words, voted), strict=True):
            set_span_group(doc, self.spans_key, spans[part], scores=scores[part], rules=fired[part])
        if self.annotate_ents:
            longest = voted.longest()
            winners = [spans[position] for position in longest.tolist()]
            for doc, part in zip(docs, split_at(voted.spans[longest], words.bounds), strict=True):
                add_entities(doc, winners[part], overwrite=self.overwrite, key=self.spans_key)
