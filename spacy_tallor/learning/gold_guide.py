"""Label a corpus with a tagger that was trained on labelled sentences and sees more than ours.

It reads both encoders, and what the whole corpus says of each word. None of that is at hand when
new text is tagged, so the tagger that is shipped learns it from the guide's labels.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from thinc.api import Model

from ..lexicon.term_space import TermSpace
from ..lexicon.terms import averaging
from ..models.trigger.model import build_trigger_model
from ..pipeline.dep_trigger_ner import DepTriggerNER
from ..pipeline.entity_tagger import SETTINGS
from ..settings import Settings
from ..text.brackets import close_brackets
from ..text.consistency import harmonize
from ..text.spans import LabelledSpans, covered, singles
from ..text.vectors import EncodedWords, Table, project, sample_rows
from ..text.words import Floats, Ints, Mask
from ..training.labels import Labels
from ..training.routine import fit, fit_inputs

_DIMENSIONS = 192
_WHITENING = 0.15
_CORPUS_SHARE = 0.3
_MAX_WEAK_SHARE = 0.5
_SURE = 0.45
_DOUBTFUL = 0.2


class _Features:
    """Each word's vectors side by side, joined only when a batch asks for them."""

    def __init__(self, parts: list[tuple[Table, Ints | None]], scales: list[float]) -> None:
        self._parts, self._scales = parts, scales

    def __len__(self) -> int:
        return len(self._parts[0][0])

    def __getitem__(self, rows: Ints | slice) -> Floats:
        picked = (table[rows if index is None else index[rows]] for table, index in self._parts)
        scaled = (p.astype(np.float32) / s for p, s in zip(picked, self._scales, strict=True))
        return np.hstack(list(scaled))


class GoldGuide:
    """gold (Labels): The labelled sentences, with the vectors of the tagger's encoder."""

    def __init__(
        self,
        gold: Labels,
        words: EncodedWords,
        second_views: Sequence[Table],
        space: TermSpace,
        n_labels: int,
        settings: Settings,
    ) -> None:
        """second_views (Sequence): The lexicon's vectors of the gold, and of the corpus."""
        self.gold, self._words, self._n_labels = gold, words, n_labels
        counts = np.bincount(gold.entities.labels, minlength=n_labels)
        balance = settings.labelled.balance
        self._weak_shares = np.minimum(balance / (balance + counts), _MAX_WEAK_SHARE)
        taught, corpus = _with_features(gold.words, words, second_views, space)
        width = taught.vectors[np.zeros(1, np.int64)].shape[1]
        features: Model = Model("features", lambda *_: ([], None), dims={"nO": width})
        model = build_trigger_model(features, settings.triggers.width)
        model.set_dim("nO", n_labels + 1)
        options = {**SETTINGS, "triggers": "none", "match_steps": 0, "consistency": True}
        tagger = DepTriggerNER(words.docs[0].vocab, model.initialize(), **options)
        fit_inputs(tagger, taught)
        rng = np.random.default_rng(settings.loop.seed)
        fit(tagger, replace(gold, words=taught), settings.labelled, rng)
        guesses = tagger.guess(corpus, 0)
        self._guesses = harmonize(words, guesses, 0, _CORPUS_SHARE, across_docs=True)

    def revise(self, weak: LabelledSpans) -> tuple[LabelledSpans, Mask]:
        """Weigh the weak labels against the guide's, which count more the more gold there is.

        RETURNS: The entities, and the words that are left in doubt.
        """
        ours, shares = self._guesses, self._weak_shares
        votes = [
            replace(ours, scores=ours.scores * (1 - shares[ours.labels])),
            replace(weak, scores=shares[weak.labels]),
        ]
        mixed = LabelledSpans.joined(votes).pooled(self._n_labels)
        entities = close_brackets(self._words, mixed[mixed.scores >= _SURE].surest_first())
        return entities, covered(mixed.spans[mixed.scores > _DOUBTFUL], len(self._words))


def _with_features(
    taught: EncodedWords, corpus: EncodedWords, second_views: Sequence[Table], space: TermSpace
) -> list[EncodedWords]:
    numbers: dict[str, int] = {}
    types = np.array([numbers.setdefault(key, len(numbers)) for key in corpus.lower])
    rows = np.arange(len(corpus))
    by_type = averaging(singles(rows), types, len(corpus))
    sampled = sample_rows(len(rows))
    own = corpus.vectors
    tables = [by_type @ project(own, own[sampled], _WHITENING, _DIMENSIONS)]
    if space.probed is not None:
        tables.append(by_type @ space.head_of_word @ space.probed)
    # The last row stands for any word that the corpus lacks.
    tables = [np.vstack([table, table.mean(axis=0)]) for table in tables]
    samples = [own[sampled], second_views[1][sampled], *tables]
    scales = [float(np.var(s, axis=0, dtype=np.float32).mean()) ** 0.5 or 1 for s in samples]
    featured = []
    for words, second in zip((taught, corpus), second_views, strict=True):
        index = np.array([numbers.get(key, -1) for key in words.lower])
        parts = [(words.vectors, None), (second, None), *((table, index) for table in tables)]
        featured.append(EncodedWords(words, _Features(parts, scales)))
    return featured
