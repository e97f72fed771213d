"""Learning from a random sample of train's sentences."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import mean

from spacy_tallor import train
from spacy_tallor.corpus import Record

from .baseline import score_ner
from .runs import Bench, print_row
from .samples import sample, split_sentences

SHARES = ["3", "5", "10", "20"]
# The options of `train` for each row. spaCy's own `ner` is a row too.
VARIANTS = {
    "triggers off": {"config": {"triggers": {"kind": "none"}}},
    "primary only": {"config": {"triggers": {"kind": "primary"}}},
    "secondary only": {"config": {"triggers": {"kind": "secondary"}}},
    "merged encoders": {"config": {"triggers": {"merged": True}}},
    "span_tagger": {"component": "span_tagger"},
}
NER = "spaCy's ner"

_VARIANT_SHARE = 5
_NER_EPOCHS = 20


def measure_shares(bench: Bench, shares: Sequence[str], repeats: int, *, unlabelled: bool) -> None:
    sentences = split_sentences(bench.train, bench.base)
    texts = [replace(record, mentions=None) for record in bench.train] if unlabelled else None
    print_row("Share", "Sentences", "F1", "F1 of each sample")
    for share in shares:
        samples = [sample(sentences, float(share), seed) for seed in range(repeats)]
        _print_scores([f"{share}%", len(samples[0])], _score(bench, samples, unlabelled=texts))


def measure_variants(bench: Bench, rows: Sequence[str], repeats: int) -> None:
    sentences = split_sentences(bench.train, bench.base)
    samples = [sample(sentences, _VARIANT_SHARE, seed) for seed in range(repeats)]
    for row in rows:
        if row == NER:
            scores = [100 * score_ner(bench, records, _NER_EPOCHS).f1 for records in samples]
        else:
            scores = _score(bench, samples, **VARIANTS[row])
        _print_scores([row], scores)


def _score(bench: Bench, samples: list[list[Record]], config: object = None, **options) -> list:
    scores = []
    for seed, records in enumerate(samples):
        nlp = train(records, base=bench.base, config=[config, {"loop": {"seed": seed}}], **options)
        scores.append(100 * bench.score(bench.predict(nlp)).f1)
    return scores


def _print_scores(names: list, scores: list[float]) -> None:
    print_row(*names, mean(scores), ", ".join(f"{score:.1f}" for score in scores))
