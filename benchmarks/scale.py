"""Bootstrap on a large corpus and on a tenth of it, each from an empty cache."""

from pathlib import Path
from tempfile import TemporaryDirectory

import spacy

from spacy_tallor import convert
from spacy_tallor.corpus import read_corpus

from .commands import run_command
from .corpora import Corpus
from .runs import print_row


def measure_scale(corpus: Corpus, folder: Path) -> None:
    """Use the text of all of train and dev, and leave the larger run's output in `folder`."""
    texts = [r.text for split in ("train", "dev") for r in read_corpus(corpus.path(split))]
    print_row("tallor bootstrap", "Words", "Seconds", "Words/s", "Peak GB")
    for name, part in {"A tenth": texts[::10], "All": texts}.items():
        words = sum(map(len, spacy.blank(corpus.lang).pipe(part)))
        with TemporaryDirectory() as scratch:
            convert(part, path := Path(scratch, "corpus.jsonl"))
            options = "--seeds", corpus.folder / "seeds.tsv", "--output", folder
            seconds, peak = run_command("bootstrap", path, *options, cache=Path(scratch, "cache"))
        print_row(name, words, round(seconds), round(words / seconds), peak)
