"""Score a pipeline against gold."""

import json
from dataclasses import replace
from pathlib import Path

from spacy.language import Language

from ..corpus import Corpus, read_labelled
from ..corpus.metrics import Scores, score_records
from ..corpus.record import mentions_of
from ..corpus.writers.output import writing_text
from ..progress import Reporter
from ..runtime.chunk_tagger import annotate
from ..runtime.loading import Pipeline, entity_pipes, load_pipeline
from ..storage.destination import Destination
from .inputs import data_paths, pipeline_paths


def evaluate(
    pipeline: Pipeline,
    gold: Corpus,
    *,
    output: str | Path | None = None,
    force: bool = False,
    reporter: Reporter | None = None,
) -> Scores:
    """Score exact offsets and labels against every gold mention, and group the errors.

    gold (Corpus): The path of a labelled corpus file, a `Source`, or Docs with entities.
    output (str | Path | None): A JSON file to write the scores to.
    force (bool): Replace a file that tallor did not write, or that was edited since.
    """
    reporter = reporter or Reporter()
    inputs = [*data_paths(gold), *pipeline_paths(pipeline)]
    destination = None if output is None else Destination(output, inputs, force=force)
    records = read_labelled(gold, reporter=reporter)
    nlp = load_pipeline(pipeline)
    predicted, inside_tokens = [], 0
    docs = reporter.track(annotate(nlp, records), "Tagging", len(records))
    for record, doc in zip(records, docs, strict=True):
        mentions = set(record.mentions or ())
        inside_tokens += sum(doc.char_span(m.start, m.end) is None for m in mentions)
        predicted.append(mentions_of(doc.ents))
    scores = replace(score_records(records, predicted), inside_tokens=inside_tokens)
    _check_labels(nlp, scores, reporter)
    if destination:
        with writing_text(destination) as file:
            file.write(json.dumps(scores.to_dict(), indent=2) + "\n")
    return scores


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
