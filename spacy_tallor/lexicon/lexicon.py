"""What the corpus as a whole says about its spans, before any tagger is trained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..settings import LikenessSettings
from ..text.spans import LabelledSpans, covered, number_distinct, pairs
from ..text.words import Floats, Mask
from .corrections import Answer, correct
from .features import Features
from .features.likeness import likeness
from .features.noun_phrases import judge_noun_phrases
from .features.prior import Prior
from .features.surface import mark_spans, surface
from .neighbours import consult_neighbours
from .profile import Profile
from .scorer import Scorer
from .seed_mentions import SeedMentions

# The say that noun phrases have on a label whose seeds are all common nouns.
_SECOND_OPINION = 0.6
# With fewer in the corpus, small letters say nothing.
_LEAST_CAPITALS = 0.05


@dataclass(frozen=True)
class Lexicon:
    """The spans of a corpus that may be names.

    guesses (LabelledSpans): The candidates, which may overlap. A score is the probability of a
        name less the threshold, and is called its margin.
    judged (LabelledSpans): The likeliest of those that do not overlap.
    doubtful (Mask): The words that may be in a name, and so must not be taught as negatives.
    """

    profile: Profile
    guesses: LabelledSpans
    judged: LabelledSpans
    doubtful: Mask

    @property
    def names(self) -> LabelledSpans:
        return self.judged[self.judged.scores > 0]

    def weigh(self, predictions: LabelledSpans) -> LabelledSpans:
        """Add each name's margin to its score. A tagger is sure of any frequent weak label."""
        margins = self.names.scores_of(predictions.spans)
        return replace(predictions, scores=predictions.scores + margins)


def gather_features(profile: Profile, seeds: SeedMentions, nouns: LabelledSpans) -> list[Features]:
    """All but the prior's, which depend on the fit."""
    phrases = mark_spans("noun phrase", nouns, len(profile.words), seeds.n_labels)
    return [*likeness(profile, seeds), *surface(profile, seeds), phrases]


def score_spans(
    profile: Profile, seeds: SeedMentions, scorer: Scorer, prior: Prior
) -> LabelledSpans:
    """The candidates, sorted, each with its likeliest label and the probability of a name."""
    words, nouns = profile.words, judge_noun_phrases(profile, seeds)
    features = [*gather_features(profile, seeds, nouns), prior.features(seeds, profile.sample)]
    guesses = scorer(words, features, profile.cues | prior.named_cues(), seeds.n_labels)
    guesses = consult_neighbours(profile, seeds, guesses)
    shares = _SECOND_OPINION * _common_nouns(profile, seeds)
    votes = [
        replace(guesses, scores=guesses.scores * (1 - shares[guesses.labels])),
        replace(nouns, scores=nouns.scores * shares[nouns.labels]),
    ]
    mixed = LabelledSpans.joined(votes).pooled(seeds.n_labels)
    return mixed[mixed.scores > 0]


def build_lexicon(
    profile: Profile, guesses: LabelledSpans, answers: Sequence[Answer], settings: LikenessSettings
) -> Lexicon:
    """answers (Sequence[Answer]): Further terms that the user has accepted or rejected."""
    words = profile.words
    if not settings.enabled:
        return Lexicon(profile, guesses, guesses, profile.terms.nominal)
    guesses = replace(guesses, scores=guesses.scores - settings.threshold)
    judged = guesses.surest_first()
    if answers and len(judged):
        names = number_distinct(tuple(words.singular[a:b]) for a, b in pairs(judged.spans))
        judged = correct(judged, names, profile.space.describe(judged.spans, names), answers)
    doubtful = covered(judged.spans[judged.scores > -settings.doubt], len(words))
    if settings.doubt:
        # The spelling of a short form that is never defined tells nothing.
        short = np.array([sum(map(str.isupper, text)) > 1 for text in words.text])
        doubtful |= short & profile.terms.content & (profile.cues["defined"] == 0)
    return Lexicon(profile, guesses, judged, doubtful)


def _common_nouns(profile: Profile, seeds: SeedMentions) -> Floats:
    """For each label, how far its seeds are noun phrases in small letters, by a writer's choice."""
    small = profile.words.column("IS_LOWER") * profile.terms.content * profile.cues["tag known"]
    return seeds.usual(small) * (profile.cues["case used"][0] > _LEAST_CAPITALS)
