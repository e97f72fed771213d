"""From unlabelled text and seeds to a tagger and rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import torch
from spacy.language import Language
from spacy.tokens import Doc

from ..corpus import Corpus, Seeds, read_corpus, read_labelled, read_seeds
from ..metrics import Scores
from ..models.encoder import build_word_encoder
from ..pipeline.span_tagger import SpanTagger
from ..progress import Reporter
from ..rules import Rule, write_rules
from ..rules.plurals import with_singulars
from ..rules.proposal import RULE_KINDS, possible_kinds
from ..rules.requirements import check_annotations
from ..words import Words
from .cache import digest
from .checkpoint import Checkpoint
from .encoding import CachedEncoder, load_probe
from .lexicon import Lexicon
from .loop import Iteration, Loop, State
from .monitor import Monitor
from .new_pipeline import new_pipeline
from .output import RULES, check_output, write_output
from .parsing import choose_base, entity_pipes, parse_corpus, tokenize_corpus
from .rule_learning import RuleIndex
from .seed_checks import check_conflicts, check_occurrence
from .settings import Overrides, Settings, load_settings


@dataclass(frozen=True)
class Bootstrapped:
    """What a bootstrap learned.

    nlp (Language): A pipeline that sets `doc.ents`.
    rules (list[Rule]): The seeds, and then the learned rules from the best down.
    history (list[Iteration]): What each iteration did.
    dev_scores (dict[int, Scores]): The scores on `dev` after each iteration that this call ran.
    """

    nlp: Language
    rules: list[Rule]
    history: list[Iteration]
    dev_scores: dict[int, Scores]


def bootstrap(
    texts: Corpus,
    seeds: Seeds,
    *,
    output: str | Path | None = None,
    lang: str | None = None,
    base: str | Path | Language | None = None,
    config: Overrides | list[Overrides] | None = None,
    dev: Corpus | None = None,
    reporter: Reporter | None = None,
) -> Bootstrapped:
    """Learn a tagger and rules. Any labels that the texts carry are ignored.

    texts (Corpus): The path of a corpus file, or an iterable of strings or Docs.
    seeds (Seeds): The path of a seeds file, a mapping of labels to terms, or rules.
    output (str | Path | None): A folder to write `pipeline` and `rules.jsonl` to.
    lang (str | None): A language code. The default is the base's language, or else English.
    base (str | Path | Language | None): The pipeline that tokenizes and parses. The default is
        spaCy's small one for the language if it is installed, and a blank one if not.
    config (Overrides | list[Overrides] | None): A config file, a nested mapping such as
        `{"loop": {"seed": 1}}`, or a list of them in which the later wins.
    dev (Corpus | None): Gold data to log scores on. It changes nothing else.
    reporter (Reporter | None): Receives progress. The default logs to "spacy_tallor".

    EXAMPLE:
        result = bootstrap("abstracts.txt", {"Drug": ["aspirin", "morphine", "warfarin"]})
        print(result.nlp("She was given ibuprofen.").ents)
    """
    reporter = reporter or Reporter()
    rules = read_seeds(seeds)
    check_conflicts(rules)
    records = list(read_corpus(texts))
    gold = None if dev is None else read_labelled(dev)
    if output is not None:
        check_output(Path(output))
    parser = choose_base(base, lang)
    overrides = config if isinstance(config, list) else [] if config is None else [config]
    settings = load_settings(str(parser.lang), *overrides)
    docs = tokenize_corpus(records, parser, settings.loop.max_words)
    rules, index = _match_seeds(
        rules, parse_corpus(docs, parser, reporter), parser, settings, reporter
    )
    with torch.random.fork_rng(devices=[]):
        nlp, tagger = new_pipeline(parser, index.labels, settings)
        monitor = Monitor(gold, parser, tagger, settings, reporter) if gold else None
        state, scores, checkpoint = _learn(tagger, index, rules, monitor, settings, reporter)
    if output is not None:
        write_output(Path(output), nlp, {RULES: lambda path: write_rules(path, state.rules)})
    checkpoint.discard()
    return Bootstrapped(nlp, state.rules, state.history, scores)


def _match_seeds(
    seeds: list[Rule], docs: Sequence[Doc], base: Language, settings: Settings, reporter: Reporter
) -> tuple[list[Rule], RuleIndex]:
    words = Words(docs)
    check_annotations(seeds, words)
    seeds = with_singulars(seeds, lambda terms: base.pipe(terms, disable=entity_pipes(base)))
    index = RuleIndex(words, sorted({seed.label for seed in seeds}), settings.tagger.max_width)
    check_occurrence(seeds, index, reporter)
    if len(kinds := possible_kinds(words)) < len(RULE_KINDS):
        reporter.warn(
            "The text has no parse, so the only kinds of rule that can be learned are: "
            f"{'; '.join(map(' and '.join, kinds))}. For all kinds, install a spaCy pipeline for "
            "the language with `python -m spacy download`, or name one as the base."
        )
    return seeds, index


def _learn(
    tagger: SpanTagger,
    index: RuleIndex,
    seeds: list[Rule],
    monitor: Monitor | None,
    settings: Settings,
    reporter: Reporter,
) -> tuple[State, dict[int, Scores], Checkpoint]:
    words, tuning = index.words, settings.fine_tuning.when
    encoder = CachedEncoder(tagger.model.get_ref("tok2vec"), reporter)
    probe = load_probe(settings, reporter)
    vectors = compared = encoder.encode_words(words)
    if settings.selection.enabled and settings.selection.layers:
        selector = build_word_encoder(settings.encoder.name, settings.selection.layers)
        compared = CachedEncoder(selector, reporter).encode_words(words)
    lexicon = Lexicon(words, vectors, index.vote(seeds), len(index.labels), probe, settings)
    del probe
    text = words.text, words.lemma, words.pos, words.head, words.sentence, words.spaced
    given = [seed.to_row() for seed in seeds], settings.model_dump(), version("spacy_tallor")
    key = digest(encoder.fingerprint, *text, *given)
    checkpoint = Checkpoint(key, tagger.model, with_encoder=tuning == "each")
    saved = checkpoint.load()
    loop = Loop(tagger, index, lexicon, vectors, compared, settings, reporter)
    state = loop.resume(saved) if saved else loop.start(seeds)
    scores = {}
    while not loop.is_finished(state):
        state = loop.step(state)
        checkpoint.save(state)
        last = state.history[-1]
        if monitor:
            scores[last.number] = monitor.score(tuned=tuning == "each")
        reporter.info(f"{last}; dev {scores[last.number].total}" if monitor else str(last))
    loop.finish(state)
    if monitor and tuning == "end":
        reporter.info(f"Fine-tuned; dev {monitor.score(tuned=True).total}")
    return state, scores, checkpoint
