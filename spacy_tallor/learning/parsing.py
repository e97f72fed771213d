"""Load the base pipeline, and parse a corpus with it once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from thinc.api import Model

from ..corpus import Record
from ..corpus.writers.docbin import join_docbins
from ..damage import check_config, check_files, damaged, in_brief
from ..errors import InputError
from ..files import checksum
from ..pipeline.stanza_models import languages_in
from ..pipeline.stanza_parser import StanzaParser
from ..progress import Reporter
from ..words import Words
from ..workers import map_in_order
from .cache import Cache, digest
from .output import PIPELINE, pipeline_in, recover_output, saved_checksums, saved_config

_ATTRIBUTES = ["ORTH", "LEMMA", "POS", "TAG", "HEAD", "DEP", "SENT_START"]
_ENTITY_OUTPUTS = {"doc.ents", "doc.spans"}
_PARSE_BATCH_WORDS = 10_000
_BATCHES_TO_REPAY_WORKER = 10


def load_pipeline(source: str | Path | Language) -> Language:
    if isinstance(source, Language):
        return source
    recover_output(Path(source).parent if Path(source).name == PIPELINE else Path(source))
    folder = pipeline_in(Path(source))
    config = folder / "config.cfg"
    if config.is_file():
        check_config(config, saved_config(folder))
    try:
        return spacy.load(source if folder == Path(source) else folder)
    except ImportError as error:
        raise InputError(f"Cannot load {source}: {error}") from None
    except Exception as error:  # Each file's parser raises its own kinds.
        _explain_failure(source, folder, error)


def _explain_failure(source: str | Path, folder: Path, error: Exception) -> NoReturn:
    if isinstance(source, str) and source.isidentifier() and spacy.util.is_package(source):
        package = spacy.util.get_package_path(source)
        folder = next((path.parent for path in package.glob("*/config.cfg")), folder)
    if not any((folder / name).is_file() for name in ("meta.json", "config.cfg")):
        raise InputError(
            f"{source} is neither an installed spaCy pipeline nor a pipeline's folder. For one "
            f"of spaCy's own, run: python -m spacy download {Path(source).name}"
        ) from None
    if isinstance(error, InputError):
        raise error
    check_files(folder)
    changed = [path for path, digest in saved_checksums(folder).items() if checksum(path) != digest]
    # Users edit the config and the meta, so a change there says least.
    for path in sorted(changed, key=lambda path: path.name in ("config.cfg", "meta.json")):
        raise damaged(path, in_brief(error)) from error
    reason = " ".join(str(error).split())
    raise InputError(f"Cannot load the pipeline of {folder / 'config.cfg'}: {reason}") from error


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


def tokenize_records(records: Iterable[Record], base: Language, max_words: int) -> list[Doc]:
    docs, total = [], 0
    for record in records:
        docs.append(record.tokenize(base))
        if (total := total + len(docs[-1])) > max_words:
            raise InputError(
                f"The corpus passes the limit of {max_words:,} words in document {len(docs):,}. "
                "Learn from a sample of it, or raise `max_words` under [loop] in a config."
            )
    return docs


def parse_records(
    records: Iterable[Record], base: Language, max_words: int, reporter: Reporter
) -> Words:
    docs = tokenize_records(records, base, max_words)
    content = _fetch_parse(docs, base, reporter)
    docs.clear()  # So that the corpus is never in memory twice.
    return Words(_to_docs(content, base))


def parse_corpus(docs: Sequence[Doc], base: Language, reporter: Reporter) -> list[Doc]:
    """Docs with what `base` can say of their grammar. A parse that a Doc brings is kept."""
    return _to_docs(_fetch_parse(docs, base, reporter), base)


def _to_docs(content: bytes, base: Language) -> list[Doc]:
    return list(DocBin().from_bytes(content).get_docs(base.vocab))


def _fetch_parse(docs: Sequence[Doc], base: Language, reporter: Reporter) -> bytes:
    def parse() -> bytes:
        batches = list(_batches(docs))
        repays = len(batches) // _BATCHES_TO_REPAY_WORKER
        parts = map_in_order(partial(_parse_batch, base), batches, repays=repays)
        return join_docbins(reporter.track(parts, "Parsing", len(batches)))

    given = (doc.to_array([*_ATTRIBUTES, "SPACY"]) for doc in docs)
    name = f"parse-{digest(model_bytes(base, entity_pipes(base)), base.pipe_names, *given)}"
    return bytes(Cache().fetch(name, parse))


@dataclass
class _Batch:
    """Docs, which travel to a worker as bytes, and so without their whole vocabulary."""

    docs: list[Doc | bytes]

    def __getstate__(self) -> dict[str, list[bytes]]:
        return {"docs": [d.to_bytes() if isinstance(d, Doc) else d for d in self.docs]}


def _batches(docs: Sequence[Doc]) -> Iterator[_Batch]:
    """At least one run of Docs, each with a batch of those that need a parse."""
    size = max(_PARSE_BATCH_WORDS * len(docs) // max(sum(map(len, docs)), 1), 1)
    starts = [i for i, doc in enumerate(docs) if not doc.has_annotation("DEP")][size::size]
    return (_Batch(list(docs[start:end])) for start, end in pairwise([0, *starts, len(docs)]))


def _parse_batch(base: Language, batch: _Batch) -> bytes:
    # Copies, so that their tensors are freed with the batch.
    docs = [d.copy() if isinstance(d, Doc) else Doc(base.vocab).from_bytes(d) for d in batch.docs]
    wanted = [i for i, doc in enumerate(docs) if not doc.has_annotation("DEP")]
    unparsed = [docs[i] for i in wanted]
    parsed = base.pipe(unparsed, disable=entity_pipes(base), batch_size=max(len(wanted), 1))
    for i, doc in zip(wanted, parsed, strict=True):
        docs[i] = doc
    return DocBin(_ATTRIBUTES, docs=docs).to_bytes()


def model_bytes(base: Language, skipped: list[str]) -> bytes:
    content = base.to_bytes(exclude=["vocab", "meta.json", *skipped])
    if base.vocab.vectors.size:
        content += base.vocab.vectors.to_bytes(exclude=["strings"])
    models = (pipe.model for _, pipe in base.pipeline if hasattr(pipe, "model"))
    layers = (layer for model in models if isinstance(model, Model) for layer in model.walk())
    for shim in (shim for layer in layers for shim in layer.shims):
        # A loaded transformer is named after a temporary file, which differs in every run.
        if name := getattr(shim._model, "name_or_path", None):
            content = content.replace(name.encode(), b"")
    return content
