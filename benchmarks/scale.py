"""Bootstrap on a large corpus and on a tenth of it, and tag ten million words with the result."""

from pathlib import Path
from tempfile import TemporaryDirectory

import spacy

from spacy_tallor import convert, distill
from spacy_tallor.corpus import read_corpus

from .commands import run_command
from .corpora import Corpus
from .runs import print_row
from .streaming import measure_streaming

_STREAMED_WORDS = 10_000_000


def measure_scale(corpus: Corpus) -> None:
    with TemporaryDirectory() as folder:
        measure_growth(corpus, Path(folder, "teacher"))
        measure_student(corpus, Path(folder, "teacher"), Path(folder, "student"))


def measure_growth(corpus: Corpus, folder: Path) -> None:
    """Each run starts from an empty cache. The larger one's output stays in `folder`."""
    texts = _texts(corpus, "train", "dev")
    print_row("tallor bootstrap", "Words", "Seconds", "Words/s", "Peak GB")
    for name, part in {"A tenth": texts[::10], "All": texts}.items():
        words = sum(map(len, spacy.blank(corpus.lang).pipe(part)))
        with TemporaryDirectory() as scratch:
            convert(part, path := Path(scratch, "corpus.jsonl"))
            options = "--seeds", corpus.folder / "seeds.tsv", "--output", folder
            seconds, peak = run_command("bootstrap", path, *options, cache=Path(scratch, "cache"))
        print_row(name, words, round(seconds), round(words / seconds), peak)


def measure_student(corpus: Corpus, teacher: Path, student: Path) -> None:
    distill(teacher, _texts(corpus, "train")[::10], output=student)
    measure_streaming(student, _texts(corpus, "test"), _STREAMED_WORDS)


def _texts(corpus: Corpus, *splits: str) -> list[str]:
    return [record.text for split in splits for record in read_corpus(corpus.path(split))]
