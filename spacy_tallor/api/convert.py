"""Write a corpus in another format."""

from pathlib import Path

from ..corpus import Corpus, read_corpus
from ..corpus.chunks import in_chunks
from ..corpus.writers import Entry, choose_format, render_part, without_summary, write_parts
from ..progress import Reporter
from ..runtime.loading import load_pipeline
from ..storage.destination import Destination
from .inputs import data_paths


def convert(
    corpus: Corpus,
    output: str | Path,
    *,
    to: str | None = None,
    lang: str = "en",
    force: bool = False,
    reporter: Reporter | None = None,
) -> int:
    """Write a corpus with its labels to a file, and return its number of documents.

    Spans that the format cannot hold are counted in a warning.

    to (str | None): "jsonl", "docbin", "conll", "csv", "tsv", "prodigy" or "label-studio". By
        default the suffix of `output` tells it.
    lang (str): The language whose tokenizer splits the texts, if the format needs tokens.
    force (bool): Replace a file that tallor did not write, or that was edited since.
    """
    destination = Destination(output, data_paths(corpus), force=force)
    to = choose_format(destination.path, to)
    nlp = load_pipeline(f"blank:{lang.lower()}")
    records = map(without_summary, read_corpus(corpus, reporter=reporter))
    parts = (render_part(list(map(Entry, chunk)), nlp, to) for chunk in in_chunks(records))
    return write_parts(parts, destination, to, reporter or Reporter())
