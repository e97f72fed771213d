"""From unlabelled text and seeds, or labelled sentences, to a tagger and rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from textwrap import shorten

from spacy.language import Language

from ..corpus import Corpus, Seeds, read_corpus, read_labelled, read_seeds
from ..corpus.feedback import Decision, Feedback, read_decisions, write_feedback
from ..corpus.metrics import Scores
from ..devices import fork_randomness
from ..learning.loop import Iteration
from ..learning.monitor import Monitor
from ..learning.review import gather_findings
from ..learning.rule_learning import RuleIndex
from ..learning.rules_only import standalone_rules
from ..learning.run import run_loop
from ..learning.seeds.checks import choose_labels
from ..learning.seeds.doubts import ABSENT
from ..learning.seeds.from_gold import seeds_from
from ..learning.seeds.seeding import listed_terms, settle_case, sow
from ..progress import Reporter
from ..report import write_report
from ..rules import Rule, write_rules
from ..runtime.loading import choose_base
from ..runtime.parsing import parse_records
from ..settings import Config, load_settings
from ..storage.run_folder import FEEDBACK, REPORT, RULES, RULES_ONLY, check_output, save
from ..text.tokenizer import with_name_tokenizer
from ..training.gold import label_names, prepare
from ..training.new_pipeline import Component, check_triggers, new_pipeline, widen_to_seeds
from .inputs import data_paths, pipeline_folder
from .rules_pipeline import rules_pipeline

FeedbackSource = str | PathLike[str] | Feedback


@dataclass(frozen=True)
class Bootstrapped:
    """What a bootstrap learned.

    nlp (Language): A pipeline that sets `doc.ents`.
    rules (list[Rule]): The seeds, and then the learned rules from the best down.
    history (list[Iteration]): What each iteration did.
    dev_scores (dict[int, Scores]): The scores on `dev` after each iteration that this call ran.
    questions (list[Rule]): The terms and rules that are most worth reviewing, from the best down.
    rules_only (list[Rule]): The rules of `rules_pipeline`.
    """

    nlp: Language
    rules: list[Rule]
    history: list[Iteration]
    dev_scores: dict[int, Scores]
    questions: list[Rule]
    rules_only: list[Rule]

    def rules_pipeline(self) -> Language:
        """A pipeline with no neural network. It holds the names that were found in the texts."""
        return rules_pipeline(self.nlp, self.rules_only)

    def __repr__(self) -> str:
        labels = sorted({rule.label for rule in self.rules})
        return (
            f"<Bootstrapped: {shorten(', '.join(labels), 60)}; {len(self.rules):,} rules, "
            f"{len(self.history)} iterations, {len(self.questions):,} questions>"
        )


def bootstrap(
    texts: Corpus,
    seeds: Seeds | None = None,
    *,
    labelled: Corpus | None = None,
    feedback: FeedbackSource | Sequence[FeedbackSource] = (),
    output: str | Path | None = None,
    lang: str | None = None,
    base: str | Path | Language | None = None,
    component: Component = "span_tagger",
    config: Config = None,
    dev: Corpus | None = None,
    reporter: Reporter | None = None,
) -> Bootstrapped:
    """Learn a tagger and rules. Any labels that the texts carry are ignored.

    texts (Corpus): The path of a corpus file, or an iterable of strings or Docs.
    seeds (Seeds | None): The path of a seeds file, a mapping of labels to terms, or rules.
    labelled (Corpus | None): Labelled sentences to learn from, beside seeds or in their place.
    feedback: A feedback file, a `Feedback`, or a list of them in which the later wins.
    output (str | Path | None): A folder for `pipeline`, `rules.jsonl`, `rules_only.jsonl` and
        `report.html`. It keeps the feedback in `feedback.tsv`, which later runs into it start from.
    lang (str | None): A language code. The default is the base's language, or else English.
    base (str | Path | Language | None): The pipeline that tokenizes and parses. The default is
        spaCy's small one for the language if it is installed, and a blank one if not.
    component (str): The tagger to train, "span_tagger" or "dep_trigger_ner".
    config (Config): A config file, a nested mapping such as
        `{"loop": {"seed": 1}}`, or a list of them in which the later wins.
    dev (Corpus | None): Gold data to log scores on. It changes nothing else.
    reporter (Reporter | None): Receives progress. The default logs to "spacy_tallor".

    EXAMPLE:
        result = bootstrap("abstracts.txt", {"Drug": ["aspirin", "morphine", "warfarin"]})
        print(result.nlp("She was given ibuprofen.").ents)
    """
    reporter = reporter or Reporter()
    folder = None if output is None else Path(output)
    rules = [] if seeds is None else read_seeds(seeds)
    records = list(read_corpus(texts, reporter=reporter))
    examples = [] if labelled is None else read_labelled(labelled, reporter=reporter)
    held_out = None if dev is None else read_labelled(dev, reporter=reporter)
    if folder:
        check_output(folder, inputs=data_paths(texts, seeds, labelled, dev, pipeline_folder(base)))
    decisions = _gather_feedback(feedback, folder, reporter)
    taught = label_names(examples)
    typed = listed_terms([*rules, *(rule for rule, _ in decisions)])
    parser = with_name_tokenizer(choose_base(base, lang), typed)
    settings = load_settings(str(parser.lang), config)
    words = parse_records(records, parser, settings.loop.max_words, reporter)
    told = settle_case(rules, decisions, words, parser)
    names = choose_labels(told.decided, taught, reporter)
    gold = prepare(examples, names, parser, settings, reporter) if examples else None
    index = RuleIndex(words, names, settings.tagger.max_width)
    derived = seeds_from(gold, names) if gold else []
    seeding = sow(told, derived, index, taught, parser, reporter, shapes=settings.rules.shapes)
    corpora = [words, gold.words] if gold else [words]
    settings = check_triggers(settings, component, corpora, reporter)
    settings = widen_to_seeds(settings, seeding.mentions())
    with fork_randomness():
        nlp, tagger = new_pipeline(parser, names, component, settings, labelled=bool(gold))
        tagger.listing = seeding.listing_for_tagger(reporter)
        monitor = Monitor(held_out, parser, tagger, reporter) if held_out else None
        run = run_loop(tagger, seeding, gold, monitor, settings, reporter)
    findings = gather_findings(run, seeding, told.feedback)
    for seed in findings.seeds:
        if seed.warning not in (None, ABSENT):
            reporter.warn(f"Check the seed {seed.rule}. {seed.warning}")
    state = run.state
    rules_only = standalone_rules(seeding, state.rules, state.predictions, len(state.history))
    if folder:
        files: dict[str, Callable[[Path], object]] = {
            RULES: lambda path: write_rules(path, state.rules),
            RULES_ONLY: lambda path: write_rules(path, rules_only),
            REPORT: lambda path: write_report(path, findings),
        }
        if told.feedback or (folder / FEEDBACK).exists():
            files[FEEDBACK] = lambda path: write_feedback(path, told.feedback)
        save(folder, nlp, files, reporter)
    run.checkpoint.discard()
    questions = [question.item.rule for question in findings.questions]
    return Bootstrapped(nlp, state.rules, state.history, run.dev_scores, questions, rules_only)


def _gather_feedback(
    given: FeedbackSource | Sequence[FeedbackSource], folder: Path | None, reporter: Reporter
) -> list[Decision]:
    rounds = [given] if isinstance(given, str | PathLike | Feedback) else list(given)
    if folder and (earlier := folder / FEEDBACK).exists():
        reporter.info(f"Starting from the feedback in {earlier}. Delete it to start afresh.")
        rounds.insert(0, earlier)
    return read_decisions(*rounds)
