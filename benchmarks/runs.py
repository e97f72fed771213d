"""Bootstrap on the text of train, and score the tagger and the rules on another split."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import spacy

from spacy_tallor import Bootstrapped, Reporter, Rule, bootstrap
from spacy_tallor.corpus import Mention, Record
from spacy_tallor.corpus.metrics import Counts, score_mentions
from spacy_tallor.corpus.record import mentions_of
from spacy_tallor.learning.monitor import Monitor
from spacy_tallor.learning.seeds.seeding import listed_terms
from spacy_tallor.runtime.chunk_tagger import annotate
from spacy_tallor.runtime.loading import choose_base
from spacy_tallor.runtime.parsing import parse_corpus
from spacy_tallor.text.tokenizer import with_name_tokenizer

from .corpora import Corpus


@dataclass(frozen=True)
class Run:
    result: Bootstrapped
    predicted: list[dict[Mention, float]]
    counts: Counts

    @property
    def curve(self) -> list[float]:
        """The F1 after each iteration, in percent."""
        return [100 * scores.total.f1 for scores in self.result.dev_scores.values()]


class Bench:
    """A corpus and the split to score on. Encodings come from the cache after the first run."""

    def __init__(self, corpus: Corpus, split: str, *, all_labels: bool = False) -> None:
        self.corpus = corpus
        self.base = with_name_tokenizer(
            choose_base(None, corpus.lang), listed_terms(corpus.seeds())
        )
        self.train = corpus.read("train", all_labels)
        self.gold = corpus.read(split, all_labels)

    @property
    def labelled(self) -> list[Record]:
        """Train, or dev if train has no labels."""
        return self.train if any(r.mentions for r in self.train) else self.corpus.read("dev")

    def run(
        self,
        *config: object,
        seeds: Sequence[Rule] | None = None,
        texts: Sequence[Record] | None = None,
        curve: bool = False,
        **options: object,
    ) -> Run:
        """curve (bool): Score after each iteration too."""
        unlabelled = [replace(record, mentions=None) for record in texts or self.train]
        seeds = seeds or self.corpus.seeds()
        dev = self.gold if curve else None
        unseen = {"likeness": {"scorer": str(self.corpus.scorer)}}
        options |= {"base": self.base, "config": [unseen, *config], "dev": dev}
        result = bootstrap(unlabelled, seeds, **options)
        predicted = self.predict(result.nlp)
        return Run(result, predicted, self.score(predicted))

    def predict(self, nlp: spacy.Language) -> list[dict[Mention, float]]:
        """What `tag` gives, from cached vectors."""
        [(_, tagger)] = nlp.pipeline
        return Monitor(self.gold, nlp, tagger, Reporter()).predict()

    def tag(self, nlp: spacy.Language) -> list[tuple[Mention, ...]]:
        """As a user's pipeline does."""
        return [mentions_of(doc.ents) for doc in annotate(nlp, self.gold)]

    def score(self, predicted: Sequence[Collection[Mention]]) -> Counts:
        return score_mentions(zip(predicted, (r.mentions for r in self.gold), strict=True)).total

    def score_rules(self, rules: Sequence[Rule]) -> Counts:
        """Apply rules alone, through `rule_labeler`."""
        if not rules:
            return self.score([() for _ in self.gold])
        labeler = spacy.blank(self.corpus.lang).add_pipe("rule_labeler")
        labeler.add_rules(rules)
        docs = labeler.pipe(doc.copy() for doc in self.parsed)
        return self.score([mentions_of(doc.ents) for doc in docs])

    @cached_property
    def parsed(self) -> list:
        docs = [record.tokenize(self.base) for record in self.gold]
        return parse_corpus(docs, self.base, Reporter())


def print_row(*cells: object) -> None:
    """Print a row of a Markdown table, in which Counts take three cells."""
    texts = []
    for cell in cells:
        if isinstance(cell, Counts):
            texts += [f"{100 * rate:.1f}" for rate in (cell.precision, cell.recall, cell.f1)]
        else:
            texts.append(f"{cell:.1f}" if isinstance(cell, float) else str(cell))
    print(f"| {' | '.join(texts)} |", flush=True)
