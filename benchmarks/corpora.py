"""Where each corpus's files lie under the data folder."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from spacy_tallor import Rule, read_seeds
from spacy_tallor.corpus import Record, read_corpus


@dataclass(frozen=True)
class Corpus:
    folder: Path
    files: dict[str, str]
    lang: str = "en"
    max_documents: int | None = None

    def path(self, split: str) -> Path:
        return self.folder / self.files[split]

    def seeds(self) -> list[Rule]:
        return read_seeds(self.folder / "seeds.tsv")

    def read(self, split: str, all_labels: bool = False) -> list[Record]:
        """A split, with the mentions of the labels that have seeds, or of all labels."""
        records = list(islice(read_corpus(self.path(split)), self.max_documents))
        if all_labels:
            return records
        labels = {seed.label for seed in self.seeds()}
        return [
            replace(record, mentions=tuple(m for m in record.mentions or () if m.label in labels))
            for record in records
        ]


def find_corpora(data: Path) -> dict[str, Corpus]:
    def named(pattern: str, names: tuple[str, ...] = ("train", "dev", "test")) -> dict[str, str]:
        return dict(zip(("train", "dev", "test"), map(pattern.format, names), strict=True))

    cdr = named("CDR_{}Set.PubTator.txt", ("Training", "Development", "Test"))
    return {
        "bc5cdr": Corpus(data / "bc5cdr", cdr),
        "conll2003": Corpus(data / "conll2003", named("{}.txt")),
        "chemdner": Corpus(data / "chemdner", named("paper-{}.jsonl.gz")),
        "chemdner-abstracts": Corpus(data / "chemdner", named("{}.jsonl.gz"), max_documents=1000),
        "food": Corpus(data / "food", named("{}.jsonl")),
        "germeval": Corpus(data / "germeval", named("{}.jsonl"), lang="de"),
    }
