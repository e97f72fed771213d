"""Load the base pipeline, and parse a corpus with it once."""

from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..corpus import Record
from ..errors import InputError
from ..progress import Reporter
from .cache import Cache, digest

_ATTRIBUTES = ["ORTH", "LEMMA", "POS", "TAG", "HEAD", "DEP", "SENT_START"]
_ENTITY_OUTPUTS = {"doc.ents", "doc.spans"}
_PARSE_BATCH_WORDS = 10_000


def load_pipeline(source: str | Path | Language) -> Language:
    if isinstance(source, Language):
        return source
    try:
        return spacy.load(source)
    except OSError:
        raise InputError(
            f"{source} is neither an installed spaCy pipeline nor a pipeline's folder. For one "
            f"of spaCy's own, run: python -m spacy download {Path(source).name}"
        ) from None
    except ImportError as error:
        raise InputError(f"Cannot load {source}: {error}") from None


def entity_pipes(base: Language) -> list[str]:
    """The components that tag entities. They never run: nothing is to be learned from them."""
    return [n for n in base.pipe_names if _ENTITY_OUTPUTS & set(base.get_pipe_meta(n).assigns)]


def parse_corpus(records: Sequence[Record], base: Language, reporter: Reporter) -> list[Doc]:
    """Docs with what `base` can say of their grammar. A parse that a record brings is kept."""
    docs = [record.tokenize(base) for record in records]
    skipped = entity_pipes(base)

    def parse() -> bytes:
        batch_size = max(_PARSE_BATCH_WORDS * len(docs) // sum(map(len, docs)), 1)
        # Copies, so that each one's tensors are freed as soon as it is stored.
        unparsed = (doc.copy() for doc in docs if not doc.has_annotation("DEP"))
        parsed = base.pipe(unparsed, disable=skipped, batch_size=batch_size)
        stored = DocBin(_ATTRIBUTES)
        for doc in reporter.track(docs, "Parsing", len(docs)):
            stored.add(doc if doc.has_annotation("DEP") else next(parsed))
        return stored.to_bytes()

    given = (doc.to_array([*_ATTRIBUTES, "SPACY"]) for doc in docs)
    model = base.to_bytes(exclude=["vocab", "meta.json", *skipped])
    content = Cache().fetch(f"parse-{digest(model, base.pipe_names, *given)}", parse)
    return list(DocBin().from_bytes(bytes(content)).get_docs(base.vocab))
