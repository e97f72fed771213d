"""Set up the loop for a corpus, and iterate it to its end with a checkpoint at each step."""

from dataclasses import dataclass
from importlib.metadata import version

from ..corpus.metrics import Scores
from ..lexicon.lexicon import Lexicon
from ..pipeline.entity_tagger import EntityTagger
from ..progress import Reporter
from ..runtime.cache import digest
from ..runtime.encoding import Encoders
from ..settings import Settings
from ..text.spans import LabelledSpans
from ..training.gold import Gold
from .checkpoint import Checkpoint
from .gold_guide import GoldGuide
from .judging import judge_corpus
from .loop import Loop, State
from .monitor import Monitor
from .seeds.seeding import Seeding


@dataclass(frozen=True)
class Run:
    """A finished run. Its checkpoint stays until the caller has saved the result.

    guesses (LabelledSpans): What the model alone finds, without the listed names.
    dev_scores (dict[int, Scores]): The monitor's scores after each iteration.
    last_scores (Scores | None): Its scores of the final tagger.
    """

    state: State
    lexicon: Lexicon
    guesses: LabelledSpans
    stop_reason: str
    dev_scores: dict[int, Scores]
    last_scores: Scores | None
    checkpoint: Checkpoint


def run_loop(
    tagger: EntityTagger,
    seeding: Seeding,
    gold: Gold | None,
    monitor: Monitor | None,
    settings: Settings,
    reporter: Reporter,
) -> Run:
    loop, lexicon, checkpoint = _set_up(tagger, seeding, gold, settings, reporter)
    tuning = settings.fine_tuning.when
    saved = checkpoint.load()
    state = loop.resume(saved) if saved else loop.start()
    scores, last_scores = {}, None
    while not (stop_reason := loop.stop_reason(state)):
        state = loop.step(state)
        checkpoint.save(state)
        last = state.history[-1]
        if monitor:
            scores[last.number] = last_scores = monitor.score(tuned=tuning == "each")
        reporter.info(f"{last}; dev {last_scores.total}" if last_scores else str(last))
    state = loop.finish(state)
    if monitor and tuning == "end":
        last_scores = monitor.score(tuned=True)
        reporter.info(f"Fine-tuned; dev {last_scores.total}")
    guesses = tagger.guess(loop.words, tagger.threshold).surest_first().union()
    return Run(state, lexicon, guesses, stop_reason, scores, last_scores, checkpoint)


def _set_up(
    tagger: EntityTagger,
    seeding: Seeding,
    gold: Gold | None,
    settings: Settings,
    reporter: Reporter,
) -> tuple[Loop, Lexicon, Checkpoint]:
    plain, guide, encoders = seeding.index.words, None, Encoders(settings, reporter)
    own = settings.labelled_encoder if gold else settings.encoder
    encoder = encoders.adopt(own, tagger.model.get_ref("tok2vec"))
    lexicon = judge_corpus(seeding, encoders, settings)
    words = compared = encoders.encode(plain, own)
    if settings.selection.enabled:
        layers = settings.selection.layers or settings.encoder.layers
        compared = encoders.encode(plain, settings.encoder.model_copy(update={"layers": layers}))
    text: list = [lexicon.judged.spans, lexicon.judged.scores]
    text += [words.text, words.lemma, words.pos, words.head, words.sentence, words.spaced]
    if gold:
        reporter.info(f"Learning from {len(gold.entities):,} labelled entities.")
        views = [encoders.encode(w, settings.encoder).vectors for w in (gold.words, plain)]
        taught = gold.encoded(encoder)
        guide = GoldGuide(taught, words, views, lexicon.profile.space, len(tagger.labels), settings)
        text += [gold.words.text, gold.words.head, gold.unknown, *vars(gold.entities).values()]
    rules = [[rule.to_row() for rule in part] for part in (seeding.rules, seeding.rejected)]
    given = rules, tagger.name, settings.model_dump(), version("spacy_tallor")
    key = digest(encoder.fingerprint, *text, *given)
    checkpoint = Checkpoint(key, tagger, with_encoder=settings.fine_tuning.when == "each")
    loop = Loop(tagger, words, seeding, lexicon, guide, compared.vectors, settings, reporter)
    return loop, lexicon, checkpoint
