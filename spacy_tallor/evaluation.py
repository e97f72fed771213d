"""Score a pipeline against gold."""

from dataclasses import replace

from .corpus import Corpus, read_labelled
from .corpus.record import mentions_of
from .metrics import Scores, score_mentions
from .progress import Reporter
from .tagging import Pipeline, annotate


def evaluate(pipeline: Pipeline, gold: Corpus, *, reporter: Reporter | None = None) -> Scores:
    """Score exact offsets and labels against every gold mention.

    gold (Corpus): The path of a labelled corpus file, or Docs with entities.
    """
    records = read_labelled(gold)
    compared, inside_tokens = [], 0
    for record, doc in annotate(pipeline, records, len(records), reporter):
        mentions = set(record.mentions or ())
        inside_tokens += sum(doc.char_span(m.start, m.end) is None for m in mentions)
        compared.append((mentions_of(doc.ents), mentions))
    return replace(score_mentions(compared), inside_tokens=inside_tokens)
