"""The `stanza_parser` component."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import IDS as POS_TAGS
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, MorphAnalysis, Span, Token
from spacy.training.batchers import minibatch_by_words

from ...devices import fork_randomness
from ...text.layout import PAUSES
from ..batch_pipe import BatchPipe
from ..placement import make_forks_safe
from .models import fingerprint, load_stanza
from .ud_chunks import ud_noun_chunks

# The parser's memory grows with the square of a sentence's length, and with the longest word.
MAX_SENTENCE_WORDS = 150
_MAX_WORD_CHARACTERS = 100
_BATCH_WORDS = 3000

# For a token, the index of its head and the label of the arc.
_Arcs = dict[Token, tuple[int, str]]


@Language.factory(
    "stanza_parser",
    assigns=[
        *("token.lemma", "token.pos", "token.tag", "token.morph"),
        *("token.head", "token.dep", "token.is_sent_start", "doc.sents"),
    ],
    default_config={"folder": None},
)
def make_stanza_parser(nlp: Language, name: str, folder: str | None) -> "StanzaParser":
    # On the vocab, so that it holds for Docs that come back from a DocBin or another process.
    nlp.vocab.get_noun_chunks = ud_noun_chunks  # type: ignore[assignment]
    return StanzaParser(str(nlp.lang), name, folder=folder)


class StanzaParser(BatchPipe):
    """Put Stanza's lemmas, tags, morphology, sentence starts and trees on spaCy's own tokens.

    Sentence boundaries that a Doc already has are kept. The models are read on first use, and
    are neither downloaded nor saved with the pipeline.

    folder (str | None): A folder of Stanza's models. The default is the one it downloads to.

    EXAMPLE:
        nlp = spacy.blank("en")
        nlp.add_pipe("stanza_parser")
        print(list(nlp("She gave the dog a bone.").noun_chunks))
    """

    def __init__(self, lang: str, name: str = "stanza_parser", *, folder: str | None) -> None:
        make_forks_safe()
        self.name = name
        self.lang = lang
        self.folder = Path(folder).expanduser() if folder else None
        self._stanza: Any = None
        self._fingerprint = b""

    def load(self) -> None:
        """Read the models now, so that a missing one is reported before any work."""
        if self._stanza is None:
            with fork_randomness():
                self._stanza = load_stanza(self.lang, self.folder)
            self._fingerprint = fingerprint(self._stanza)

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        """Checksums of the models, so that `nlp.to_bytes()` changes when they do."""
        self.load()
        return self._fingerprint

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_stanza": None}

    def _annotate(self, docs: list[Doc]) -> None:
        self.load()
        docs = list(dict.fromkeys(docs))
        arcs: _Arcs = {}
        with fork_randomness():
            sentences = [sentence for split in self._split(docs) for sentence in split]
            pieces = (piece for sentence in sentences for piece in _cut(_words(sentence)))
            for batch in minibatch_by_words(pieces, _BATCH_WORDS):
                self._parse(batch, arcs)
        for sentence in sentences:
            _connect(sentence, arcs)
        for doc in docs:
            doc.noun_chunks_iterator = ud_noun_chunks  # type: ignore[attr-defined]
            rows = [(arcs[t][0] - t.i, doc.vocab.strings.add(arcs[t][1])) for t in doc]
            if rows:
                # A head to the left is a negative offset, which spaCy stores unsigned.
                doc.from_array(["HEAD", "DEP"], (np.array(rows, object) % 2**64).astype(np.uint64))

    def _split(self, docs: list[Doc]) -> Iterator[list[Span]]:
        """Each Doc's sentences. A guess counts only where the Doc leaves the matter open."""
        undecided = [d for d in docs if any(w.is_sent_start is None for w in _words(d[:])[1:])]
        guesses = set(self._guess_starts(undecided))
        for doc in docs:
            guesses.difference_update(_words(doc[:])[:1])
            starts = [
                token.i
                for token in doc
                if not token.i
                or token.is_sent_start
                or (token.is_sent_start is None and token in guesses)
            ]
            yield [doc[start:end] for start, end in pairwise([*starts, len(doc)])]

    def _guess_starts(self, docs: list[Doc]) -> Iterator[Token]:
        from stanza import Document

        tokenizer = self._stanza.processors["tokenize"]
        if tokenizer.config.get("pretokenized"):
            for doc, starts in zip(docs, Sentencizer().predict(docs), strict=True):
                # A start that falls on a blank belongs to the next word.
                words = pairwise(_words(doc[:]))
                yield from (word for last, word in words if any(starts[last.i + 1 : word.i + 1]))
            return
        for batch in minibatch_by_words(docs, _BATCH_WORDS):
            forms = [[_form(token) + token.whitespace_ for token in doc] for doc in batch]
            split = tokenizer.bulk_process([Document([], text="".join(parts)) for parts in forms])
            for doc, parts, result in zip(batch, forms, split, strict=True):
                offsets = {sentence.tokens[0].start_char for sentence in result.sentences}
                places = zip(doc, accumulate(map(len, parts), initial=0), strict=False)
                yield from (token for token, offset in places if offset in offsets)

    def _parse(self, pieces: list[list[Token]], arcs: _Arcs) -> None:
        from stanza import Document

        rows = [[{"id": i, "text": _form(t)} for i, t in enumerate(p, 1)] for p in pieces]
        parsed = self._stanza(Document(rows), processors="pos,lemma,depparse")
        for tokens, sentence in zip(pieces, parsed.sentences, strict=True):
            for token, word in zip(tokens, sentence.words, strict=True):
                known = word.lemma not in (None, "_") and word.text == token.text
                token.lemma_ = word.lemma if known else token.text
                token.pos_ = word.upos if word.upos in POS_TAGS else "X"
                token.tag_ = word.xpos or token.pos_
                token.morph = MorphAnalysis(token.vocab, word.feats or "")
                if word.head:
                    label = "dep" if word.deprel in (None, "root") else word.deprel
                    arcs[token] = tokens[word.head - 1].i, label


def _words(span: Span) -> list[Token]:
    return [token for token in span if not token.is_space]


def _form(token: Token) -> str:
    return token.text[:_MAX_WORD_CHARACTERS]


def _cut(words: list[Token]) -> Iterator[list[Token]]:
    """Cut a sentence that is too long to parse whole, after punctuation if there is some."""
    start = 0
    while len(words) - start > MAX_SENTENCE_WORDS:
        ends = range(start + MAX_SENTENCE_WORDS, start + MAX_SENTENCE_WORDS // 2, -1)
        end = next((end for end in ends if words[end - 1].text in PAUSES), ends[0])
        yield words[start:end]
        start = end
    if words:
        yield words[start:]


def _connect(sentence: Span, arcs: _Arcs) -> None:
    """Make one tree of a sentence: its first root takes the other pieces, and words the blanks."""
    words = _words(sentence) or [sentence[0]]
    root = next(word for word in words if word not in arcs)
    arcs[root] = root.i, "ROOT"
    neighbour = words[0]
    for token in sentence:
        if token.is_space:
            token.lemma_, token.pos_, token.tag_ = token.text, "SPACE", "_SP"
            token.morph = MorphAnalysis(token.vocab, "")
        else:
            neighbour = token
        arcs.setdefault(token, ((neighbour if token.is_space else root).i, "dep"))
