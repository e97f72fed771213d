"""Encode a corpus for the lexicon, and judge its spans by the seeds."""

from ..errors import InputError
from ..lexicon.features.prior import Prior
from ..lexicon.lexicon import Lexicon, build_lexicon, score_spans
from ..lexicon.profile import Profile
from ..lexicon.scorer import SHIPPED, Scorer, prior_key
from ..lexicon.seed_mentions import SeedMentions
from ..runtime.encoding import Encoders
from ..settings import EncoderSettings, Settings
from ..text.spans import LabelledSpans
from .seeds.seeding import Seeding


def lexicon_encoders(settings: Settings) -> list[EncoderSettings]:
    """Other layers of the same model would add too little to be worth a second pass."""
    first, second = settings.encoder, settings.second_encoder
    return [first, second] if settings.likeness.enabled and first.name != second.name else [first]


def judge_corpus(seeding: Seeding, encoders: Encoders, settings: Settings) -> Lexicon:
    index, guesses = seeding.index, LabelledSpans.certain()
    if not len(index.words):
        raise InputError("The unlabelled text has no word to learn from. Give more.")
    scorer = Scorer.load(settings.likeness.scorer or SHIPPED)
    probe, chosen = encoders.probe(), lexicon_encoders(settings)
    tables = [encoders.encode(index.words, encoder).vectors for encoder in chosen]
    profile = Profile(index.words, tables, probe)
    if settings.likeness.enabled and len(matches := seeding.mentions()):
        prior = Prior.read(tables[-1], scorer.priors.get(prior_key(chosen[-1])), profile.sample)
        seeds = SeedMentions(index.words, matches, len(index.labels))
        guesses = score_spans(profile, seeds, scorer, prior)
    return build_lexicon(profile, guesses, seeding.answers(), settings.likeness)
