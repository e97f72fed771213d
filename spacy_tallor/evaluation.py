"""Score a pipeline against gold."""

from dataclasses import replace

from spacy.language import Language

from .annotating import annotate
from .corpus import Corpus, read_labelled
from .corpus.record import mentions_of
from .learning.parsing import entity_pipes, load_pipeline
from .metrics import Scores, score_records
from .progress import Reporter
from .tagging import Pipeline


def evaluate(pipeline: Pipeline, gold: Corpus, *, reporter: Reporter | None = None) -> Scores:
    """Score exact offsets and labels against every gold mention, and group the errors.

    gold (Corpus): The path of a labelled corpus file, a `Source`, or Docs with entities.
    """
    reporter = reporter or Reporter()
    records = read_labelled(gold, reporter=reporter)
    nlp = load_pipeline(pipeline)
    predicted, inside_tokens = [], 0
    docs = reporter.track(annotate(nlp, records), "Tagging", len(records))
    for record, doc in zip(records, docs, strict=True):
        mentions = set(record.mentions or ())
        inside_tokens += sum(doc.char_span(m.start, m.end) is None for m in mentions)
        predicted.append(mentions_of(doc.ents))
    scores = score_records(records, predicted)
    _check_labels(nlp, scores, reporter)
    return replace(scores, inside_tokens=inside_tokens)


def _check_labels(nlp: Language, scores: Scores, reporter: Reporter) -> None:
    # A component need not declare its labels.
    known = {label for label, counts in scores.by_label.items() if counts.predicted}
    known.update(*(getattr(nlp.get_pipe(name), "labels", ()) for name in entity_pipes(nlp)))
    gold = {label for label, counts in scores.by_label.items() if counts.gold}
    if unknown := sorted(gold - known):
        reporter.warn(
            f"The pipeline lacks the gold's labels {unknown}, so their mentions count as errors. "
            f"Its own are {sorted(known)}. Labels are compared exactly, letter case included: "
            "rename those that mean the same, in the gold or in the seeds."
        )
