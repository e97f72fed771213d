"""Fit a scorer on the episodes of some corpora."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from spacy_tallor.lexicon.features.prior import Prior
from spacy_tallor.lexicon.scorer import Network, Scorer, prior_key, tabulate
from spacy_tallor.models.trigger.crf import crf_loss

from .annotated import FOREIGN, Annotated
from .episodes import PASSAGE_WORDS, Episode, draw_episodes
from .priors import gather_sums, solve_prior

_EPISODES = 24
_DISGUISED_SHARE = 0.3
# An episode that wants less than this share of its corpus's names is drawn so much more often.
# Without those, the scorer would give a label to any name, and take a city for a weekday.
_NARROW_SHARE, _NARROW_WEIGHT = 0.7, 2.5
_NETWORKS = 4
_STEPS = 750
_PASSAGES_IN_STEP = 3
_LEARN_RATE = 6e-3
_WEIGHT_DECAY = 0.1
# Whole passages are shifted by this much, so that no network can tell a corpus by its levels.
_NOISE = 0.1
_HIDING_RATES = {"case": 0.12, "tag": 0.2, "probe": 0.15, "prior": 0.1}
_LONGEST_SEQUENCE = 48


@dataclass(frozen=True)
class _Lessons:
    """A corpus's episodes, with what the prior adds to each, and the cues of all its words."""

    episodes: list[Episode]
    added: list[dict[str, np.ndarray]]
    cues: dict[str, np.ndarray]


class Fitter:
    def __init__(self, corpora: Sequence[Annotated]) -> None:
        self._corpora = corpora
        self._episodes = [draw_episodes(c, _EPISODES // (1 + bool(c.disguise))) for c in corpora]
        # Read as foreign, a corpus has the same vectors from the prior's encoder.
        self._sums = [(c.corpus.source, gather_sums(c)) for c in corpora if c.disguise != FOREIGN]

    def fit(self, without: str = "") -> Scorer:
        """without (str): A source of which nothing is to be used."""
        chosen = [i for i, c in enumerate(self._corpora) if c.corpus.source != without]
        corpora = [self._corpora[i] for i in chosen]
        # Corpora of one source count for less each.
        sizes = Counter((c.corpus.source, c.disguise) for c in corpora)
        odds = np.array([sizes[c.corpus.source, c.disguise] ** -0.5 for c in corpora])
        odds[[bool(c.disguise) for c in corpora]] *= _DISGUISED_SHARE
        lessons = [self._lessons(i, without) for i in chosen]
        first = lessons[0]
        names = [*first.episodes[0].names, *first.added[0]], list(first.cues)
        networks = [_train(lessons, odds / odds.sum(), *names, seed) for seed in range(_NETWORKS)]
        priors = {prior_key(corpora[0].encoders[-1]): self._prior({without})}
        return Scorer(torch.nn.ModuleList(networks), *names, priors)

    def _prior(self, without: set[str]) -> np.ndarray:
        return solve_prior([s for source, s in self._sums if source not in without])

    def _lessons(self, number: int, without: str) -> _Lessons:
        """The prior must not have seen the corpus, since it will not have seen a user's."""
        corpus, episodes = self._corpora[number], self._episodes[number]
        weights = self._prior({without, corpus.corpus.source})
        sample = corpus.profile.sample
        prior = Prior.read(corpus.tables[-1], weights, sample)
        added = [
            tabulate([prior.features(e.seeds, sample)], e.rows.ravel(), e.seeds.n_labels)
            for e in episodes
        ]
        return _Lessons(episodes, added, corpus.profile.cues | prior.named_cues())


def _train(
    corpora: list[_Lessons], odds: np.ndarray, features: list[str], cues: list[str], seed: int
) -> Network:
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), Network(len(features), len(cues))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    pace = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARN_RATE, _STEPS, pct_start=0.1)
    for _ in range(_STEPS):
        for number in rng.choice(len(corpora), _PASSAGES_IN_STEP, p=odds):
            _passage_loss(network, corpora[number], (features, cues), rng).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        pace.step()
    return network


def _passage_loss(
    network: Network, corpus: _Lessons, names: tuple[list[str], ...], rng: np.random.Generator
) -> torch.Tensor:
    densities = np.array([episode.density for episode in corpus.episodes])
    odds = np.where(densities < _NARROW_SHARE * densities.max(), _NARROW_WEIGHT, 1)
    number = rng.choice(len(odds), p=odds / odds.sum())
    episode = corpus.episodes[number]
    at = rng.integers(len(episode.rows))
    part = slice(at * PASSAGE_WORDS, (at + 1) * PASSAGE_WORDS)
    added = np.stack([values[part] for values in corpus.added[number].values()], axis=-1)
    cues = np.stack([values[episode.rows[at]] for values in corpus.cues.values()], axis=-1)
    features = torch.cat([torch.tensor(episode.features[at]), torch.tensor(added)], dim=-1)
    hidden = tuple(group for group, rate in _HIDING_RATES.items() if rng.random() < rate)
    inputs = [
        values.float() * torch.tensor([not name.startswith(hidden) for name in columns])
        + _NOISE * torch.randn(values.shape[1:])
        for values, columns in zip((features, torch.tensor(cues)), names, strict=True)
    ]
    emissions = network(*inputs)
    opens = episode.opens[at] | (np.arange(PASSAGE_WORDS) % _LONGEST_SEQUENCE == 0)
    lengths = np.diff(np.flatnonzero(opens), append=PASSAGE_WORDS)
    free = torch.zeros(emissions.shape[1], emissions.shape[1])
    loss = crf_loss(emissions, free, lengths, episode.tags[at], np.ones(len(lengths)))
    # So that a corpus with many entities does not drown the others.
    return loss / (PASSAGE_WORDS * (episode.density + 0.01) ** 0.5)
