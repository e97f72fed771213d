"""A reader for `spacy train` that takes a corpus in any format."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..corpus import Record, Source, count_left_out, labelled_doc, read_corpus
from ..errors import InputError
from ..progress import Reporter

Augmenter = Callable[[Language, Example], Iterable[Example]]

_ATTRIBUTES = ["NORM", "LEMMA", "POS", "TAG", "MORPH", "ENT_IOB", "ENT_TYPE"]


@registry.readers("spacy_tallor.Corpus.v1")
def make_corpus_reader(
    path: Path | None,
    format: str | None = None,
    encoding: str | None = None,
    text_column: str | None = None,
    gold_preproc: bool = False,
    max_length: int = 0,
    limit: int = 0,
    augmenter: Augmenter | None = None,
) -> Callable[[Language], Iterable[Example]]:
    if path is None:
        raise InputError("The corpus has no path. Set one, as with --paths.train and --paths.dev.")
    return CorpusReader(
        Source(path, format, encoding, text_column),
        gold_preproc=gold_preproc,
        max_length=max_length,
        limit=limit,
        augmenter=augmenter,
    )


class _WarnOnce(Reporter):
    """Training reads a corpus again in each epoch."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def warn(self, message: str) -> None:
        if message not in self._given:
            self._given.add(message)
            super().warn(message)


class CorpusReader:
    """Yield Examples with the gold in `reference.ents`. Both Docs have the file's tokens and parse.

    gold_preproc (bool): Make an Example of each sentence, if the file marks sentences.
    max_length (int): Split a document of this many tokens or more into sentences, and skip what is
        still as long. 0 is no limit.
    limit (int): Read only this many documents. 0 is no limit.
    """

    def __init__(
        self,
        source: Source,
        *,
        gold_preproc: bool = False,
        max_length: int = 0,
        limit: int = 0,
        augmenter: Augmenter | None = None,
    ) -> None:
        self.source = source
        self.gold_preproc = gold_preproc
        self.max_length = max_length
        self.limit = limit
        self.augmenter = augmenter
        self._reporter = _WarnOnce()

    def __call__(self, nlp: Language) -> Iterator[Example]:
        counts: Counter[str] = Counter()
        for record in islice(read_corpus(self.source, reporter=self._reporter), self.limit or None):
            doc = labelled_doc(record, nlp)
            counts["Documents with no labels, not even an empty list"] += record.mentions is None
            counts["Gold spans left out, as they cut a token or overlap"] += count_left_out(
                record, doc
            )
            for reference in filter(len, self._pieces(doc)):
                if self._is_long(reference):
                    counts[f"Texts skipped for max_length = {self.max_length}"] += 1
                    continue
                example = Example(Record(reference.text, doc=reference).tokenize(nlp), reference)
                yield from self.augmenter(nlp, example) if self.augmenter else [example]
        for what, count in (+counts).items():
            self._reporter.warn(f"{self.source}: {what}: {count:,}.")

    def _is_long(self, doc: Doc) -> bool:
        return 0 < self.max_length <= len(doc)

    def _pieces(self, doc: Doc) -> Iterator[Doc]:
        if not ((self.gold_preproc or self._is_long(doc)) and doc.has_annotation("SENT_START")):
            yield doc
            return
        # `Span.as_doc` would go through the whole document again for each sentence.
        structure = ["HEAD", "DEP"] if doc.has_annotation("DEP") else ["SENT_START"]
        names: list[int | str] = [*_ATTRIBUTES, *structure]
        array: Any = doc.to_array(names)
        start = 0
        for sentence in doc.sents:
            # Sentences that one entity runs across stay together.
            if sentence.end == len(doc) or doc[sentence.end].ent_iob_ != "I":
                span = doc[start : sentence.end]
                piece = Doc(doc.vocab, [t.text for t in span], [bool(t.whitespace_) for t in span])
                yield piece.from_array(names, array[start : sentence.end])
                start = sentence.end
