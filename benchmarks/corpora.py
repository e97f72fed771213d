"""Where each corpus's files lie under the data folder."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from spacy_tallor import Rule, read_seeds
from spacy_tallor.corpus import Record, read_corpus
from spacy_tallor.lexicon.scorer import SHIPPED

TUNED = ("bc5cdr", "conll2003", "chemdner", "food", "germeval")
# For each of the wider ten, its language, and its source if the scorer is fitted on it.
WIDER = {
    **dict.fromkeys(("music", "science", "politics"), ("en", "crossner")),
    **{name: ("en", name) for name in ("threats", "tweets", "biology", "wet_lab")},
    "numbers": ("en", ""),
    "russian": ("ru", ""),
    "chinese": ("zh", ""),
}

_LEFT_OUT = Path(__file__).parent.parent / "metrics" / "scorers"


@dataclass(frozen=True)
class Corpus:
    """source (str): If the scorer is fitted on it, the name under which it is left out."""

    folder: Path
    files: dict[str, str]
    lang: str = "en"
    max_documents: int | None = None
    max_dev: int | None = None
    source: str = ""

    @property
    def scorer(self) -> Path:
        """A fit that has not seen it."""
        return _LEFT_OUT / f"without-{self.source}.safetensors" if self.source else SHIPPED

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
        "bc5cdr": Corpus(data / "bc5cdr", cdr, max_dev=150),
        "conll2003": Corpus(data / "conll2003", named("{}.txt")),
        "chemdner": Corpus(data / "chemdner", named("paper-{}.jsonl.gz"), max_dev=1200),
        "chemdner-abstracts": Corpus(data / "chemdner", named("{}.jsonl.gz"), max_documents=1000),
        "food": Corpus(data / "food", named("{}.jsonl"), source="food"),
        "germeval": Corpus(data / "germeval", named("{}.jsonl"), "de", source="germeval"),
        **{
            name: Corpus(data / name, named("{}.jsonl"), lang, source=source)
            for name, (lang, source) in WIDER.items()
        },
    }
