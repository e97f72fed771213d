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

from ..corpus import Record, Source, labelled_doc, read_corpus
from ..corpus.record import mentions_of
from ..errors import InputError
from ..pipeline.gold import LEFT_OUT
from ..progress import Reporter

Augmenter = Callable[[Language, Example], Iterable[Example]]

_GOLD: list[int | str] = ["ENT_IOB", "ENT_TYPE"]
_ATTRIBUTES = ["NORM", "LEMMA", "POS", "TAG", "MORPH", *_GOLD]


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
    base: str | None = None,
) -> Callable[[Language], Iterable[Example]]:
    if path is None:
        raise InputError("The corpus has no path. Set one, as with --paths.train and --paths.dev.")
    return CorpusReader(
        Source(path, format, encoding, text_column),
        gold_preproc=gold_preproc,
        max_length=max_length,
        limit=limit,
        augmenter=augmenter,
        base=base,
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
    base (str | Language | None): A pipeline, "stanza" or "stanza:FOLDER", to parse the documents
        that have no parse. It runs once, and they then stay in memory.
    """

    def __init__(
        self,
        source: Source,
        *,
        gold_preproc: bool = False,
        max_length: int = 0,
        limit: int = 0,
        augmenter: Augmenter | None = None,
        base: str | Language | None = None,
    ) -> None:
        self.source = source
        self.gold_preproc = gold_preproc
        self.max_length = max_length
        self.limit = limit
        self.augmenter = augmenter
        self.base = base
        self._reporter = _WarnOnce()
        self._parsed: dict[Language, list[tuple[Record, Doc]]] = {}

    def __call__(self, nlp: Language) -> Iterator[Example]:
        counts: Counter[str] = Counter()
        for record, doc in self._read(nlp):
            counts["Documents with no labels, not even an empty list"] += record.mentions is None
            left_out = sorted({*(record.mentions or ())} - {*mentions_of(doc.ents)})
            counts["Gold spans left out, as they cut a token or overlap"] += len(left_out)
            offset = 0
            for reference in filter(len, self._pieces(doc)):
                first, offset = offset, offset + len(reference.text)
                if own := [m for m in left_out if first <= m.start < offset]:
                    reference.user_data[LEFT_OUT] = [(a - first, b - first, c) for a, b, c in own]
                if self._is_long(reference):
                    counts[f"Texts skipped for max_length = {self.max_length}"] += 1
                    continue
                example = Example(_unlabelled(reference, nlp), reference)
                yield from self.augmenter(nlp, example) if self.augmenter else [example]
        for what, count in (+counts).items():
            self._reporter.warn(f"{self.source}: {what}: {count:,}.")

    def _read(self, nlp: Language) -> Iterable[tuple[Record, Doc]]:
        records = islice(read_corpus(self.source, reporter=self._reporter), self.limit or None)
        labelled = ((record, labelled_doc(record, nlp)) for record in records)
        if not self.base:
            return labelled
        if nlp not in self._parsed:
            self._parsed = {nlp: list(self._parse(list(labelled), nlp))}
        return self._parsed[nlp]

    def _parse(
        self, labelled: list[tuple[Record, Doc]], nlp: Language
    ) -> Iterator[tuple[Record, Doc]]:
        """The base parses the tokens of `nlp`, which are those that the tagger will meet."""
        # Every `spacy.blank()` may import this module, and must stay light.
        from .loading import choose_base
        from .parsing import parse_corpus

        base = choose_base(self.base, nlp.lang)
        bare = [_unlabelled(doc, base) for _, doc in labelled if not doc.has_annotation("DEP")]
        parsed = iter(parse_corpus(bare, base, self._reporter))
        for record, doc in labelled:
            if not doc.has_annotation("DEP"):
                gold: Any = doc.to_array(_GOLD)
                doc = _unlabelled(next(parsed), nlp).from_array(_GOLD, gold)
            yield record, doc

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


def _unlabelled(doc: Doc, nlp: Language) -> Doc:
    """A copy of the tokens and their parse, in the vocab of `nlp`."""
    return Record(doc.text, doc=doc).tokenize(nlp)
