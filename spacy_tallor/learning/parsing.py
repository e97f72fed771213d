"""Load the base pipeline, and parse a corpus with it once."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from thinc.api import Model

from ..corpus import Record
from ..errors import InputError
from ..pipeline.stanza_models import languages_in
from ..pipeline.stanza_parser import StanzaParser
from ..progress import Reporter
from ..words import Words
from .cache import Cache, digest
from .output import PIPELINE, recover_output

_ATTRIBUTES = ["ORTH", "LEMMA", "POS", "TAG", "HEAD", "DEP", "SENT_START"]
_ENTITY_OUTPUTS = {"doc.ents", "doc.spans"}
_PARSE_BATCH_WORDS = 10_000


def load_pipeline(source: str | Path | Language) -> Language:
    if isinstance(source, Language):
        return source
    recover_output(Path(source).parent if Path(source).name == PIPELINE else Path(source))
    try:
        inner = Path(source, PIPELINE)
        return spacy.load(inner if (inner / "meta.json").is_file() else source)
    except OSError:
        raise InputError(
            f"{source} is neither an installed spaCy pipeline nor a pipeline's folder. For one "
            f"of spaCy's own, run: python -m spacy download {Path(source).name}"
        ) from None
    except ImportError as error:
        raise InputError(f"Cannot load {source}: {error}") from None


def choose_base(base: str | Path | Language | None, lang: str | None) -> Language:
    """The given pipeline, or else the language's small one if it is installed, or a blank one.

    The strings "stanza" and "stanza:FOLDER" give spaCy's tokenizer and Stanza's models.
    """
    if isinstance(base, str) and base.partition(":")[0] == "stanza":
        return _stanza_base(base.partition(":")[2], lang)
    if base is not None:
        nlp = load_pipeline(base)
        if lang and lang.lower() != nlp.lang:
            raise InputError(f"The base pipeline's language is {nlp.lang!r}, and not {lang!r}.")
        return nlp
    lang = (lang or "en").lower()
    for name in filter(spacy.util.is_package, [f"{lang}_core_web_sm", f"{lang}_core_news_sm"]):
        return load_pipeline(name)
    return _blank(lang)


def _stanza_base(folder: str, lang: str | None) -> Language:
    present = languages_in(Path(folder).expanduser()) if folder else []
    # Stanza's folder for Chinese is "zh-hans".
    default = present[0].partition("-")[0] if len(present) == 1 else "en"
    nlp = _blank((lang or default).lower())
    parser = nlp.add_pipe("stanza_parser", config={"folder": folder or None})
    assert isinstance(parser, StanzaParser)
    parser.load()
    return nlp


def _blank(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        reason = f"Use a code such as en or de. ({str(error).splitlines()[0]})"
        raise InputError(f"spaCy cannot load the language {lang!r}. {reason}") from None


def entity_pipes(base: Language) -> list[str]:
    """The components that tag entities. They never run: nothing is to be learned from them."""
    return [n for n in base.pipe_names if _ENTITY_OUTPUTS & set(base.get_pipe_meta(n).assigns)]


def parse_records(
    records: Iterable[Record], base: Language, max_words: int, reporter: Reporter
) -> Words:
    docs, total = [], 0
    for record in records:
        docs.append(record.tokenize(base))
        if (total := total + len(docs[-1])) > max_words:
            raise InputError(
                f"The corpus passes the limit of {max_words:,} words in document {len(docs):,}. "
                "Bootstrap on a sample of it, or raise `max_words` under [loop] in a config."
            )
    return Words(parse_corpus(docs, base, reporter))


def parse_corpus(docs: Sequence[Doc], base: Language, reporter: Reporter) -> list[Doc]:
    """Docs with what `base` can say of their grammar. A parse that a Doc brings is kept."""
    skipped = entity_pipes(base)

    def parse() -> bytes:
        batch_size = max(_PARSE_BATCH_WORDS * len(docs) // max(sum(map(len, docs)), 1), 1)
        # Copies, so that each one's tensors are freed as soon as it is stored.
        unparsed = (doc.copy() for doc in docs if not doc.has_annotation("DEP"))
        parsed = base.pipe(unparsed, disable=skipped, batch_size=batch_size)
        stored = DocBin(_ATTRIBUTES)
        for doc in reporter.track(docs, "Parsing", len(docs)):
            stored.add(doc if doc.has_annotation("DEP") else next(parsed))
        return stored.to_bytes()

    given = (doc.to_array([*_ATTRIBUTES, "SPACY"]) for doc in docs)
    model = _model_bytes(base, skipped)
    content = Cache().fetch(f"parse-{digest(model, base.pipe_names, *given)}", parse)
    return list(DocBin().from_bytes(bytes(content)).get_docs(base.vocab))


def _model_bytes(base: Language, skipped: list[str]) -> bytes:
    content = base.to_bytes(exclude=["vocab", "meta.json", *skipped])
    if base.vocab.vectors.size:
        content += base.vocab.vectors.to_bytes(exclude=["strings"])
    models = (pipe.model for _, pipe in base.pipeline if hasattr(pipe, "model"))
    for layer in (layer for model in models if isinstance(model, Model) for layer in model.walk()):
        # A loaded transformer is named after a temporary file, which differs in every run.
        if name := getattr(getattr(layer, "transformer", None), "name_or_path", None):
            content = content.replace(name.encode(), b"")
    return content
