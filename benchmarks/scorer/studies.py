"""Write the fits, and score each corpus's dev by the lexicon alone, which takes seconds."""

from collections.abc import Sequence
from statistics import mean

import numpy as np

from spacy_tallor import Reporter
from spacy_tallor.corpus.metrics import score_records
from spacy_tallor.corpus.record import mentions_of
from spacy_tallor.learning.rule_learning import RuleIndex
from spacy_tallor.learning.seeds.seeding import settle_case, sow
from spacy_tallor.lexicon.features.prior import Prior
from spacy_tallor.lexicon.lexicon import build_lexicon, score_spans
from spacy_tallor.lexicon.scorer import SHIPPED, Scorer, prior_key
from spacy_tallor.lexicon.seed_mentions import SeedMentions
from spacy_tallor.pipeline.doc_writing import by_doc, to_spans

from ..corpora import Corpus
from ..runs import print_row
from .annotated import FOREIGN, LOWER_CASE, Annotated
from .fitting import Fitter


def fit_scorers(corpora: Sequence[Corpus]) -> None:
    """The one that ships, and one without each source, for the figures of its corpora."""
    fitted = [corpus for corpus in corpora if corpus.source]
    fitter = Fitter([annotated for corpus in fitted for annotated in with_disguises(corpus)])
    fitter.fit().save(SHIPPED)
    for source, path in {corpus.source: corpus.scorer for corpus in fitted}.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        fitter.fit(without=source).save(path)


def with_disguises(corpus: Corpus) -> list[Annotated]:
    """Most of the gold is English with capitals, and users' text often is not."""
    disguises = ("", LOWER_CASE, FOREIGN) if corpus.lang == "en" else ("",)
    return [Annotated(corpus, disguise) for disguise in disguises]


def measure_lexicons(corpora: dict[str, Corpus]) -> None:
    results = []
    for name, corpus in corpora.items():
        annotated = Annotated(corpus)
        scores, reach = _score_dev(annotated)
        results.append(scores.total.f1)
        print_row(name, scores.total, f"{reach:.0%} of gold fits the tokens")
        print("  ", ", ".join(f"{label} {100 * c.f1:.0f}" for label, c in scores.by_label.items()))
        for kind, strings in scores.errors.items():
            commonest = "; ".join(f"{text} {count}" for text, count in strings.most_common(6))
            print(f"   {kind}, {strings.total()}: {commonest}")
    print_row("Mean", 100 * mean(results))


def _score_dev(corpus: Annotated) -> tuple:
    """The scores, and the share of the gold that fits the tokens."""
    words, profile, labels = corpus.words, corpus.profile, corpus.labels
    told = settle_case(corpus.corpus.seeds(), [], words, corpus.base)
    seeding = sow(told, [], RuleIndex(words, labels, 1), set(), corpus.base, Reporter())
    scorer = Scorer.load(corpus.corpus.scorer)
    weights = scorer.priors[prior_key(corpus.encoders[-1])]
    prior = Prior.read(corpus.tables[-1], weights, profile.sample)
    guesses = score_spans(
        profile, SeedMentions(words, seeding.mentions(), len(labels)), scorer, prior
    )
    names = seeding.listed.hold(build_lexicon(profile, guesses, [], corpus.settings.likeness).names)
    found = seeding.listed.hold(profile.abbreviations.spread(names, len(words)))
    parts, chosen = list(by_doc(words, found)), np.flatnonzero(corpus.in_dev)
    predicted = [mentions_of(to_spans(words, found[parts[i]], labels)) for i in chosen]
    reach = len(corpus.gold) / sum(len(record.mentions or ()) for record in corpus.records)
    return score_records([corpus.records[i] for i in chosen], predicted), reach
