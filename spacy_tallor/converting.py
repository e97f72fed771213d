"""Write a corpus as JSONL or as a DocBin."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import filter_spans

from .corpus import Corpus, Record, read_corpus
from .errors import InputError
from .files import replacing
from .learning.parsing import choose_base
from .progress import Reporter


def convert(
    corpus: Corpus, output: str | Path, *, lang: str = "en", reporter: Reporter | None = None
) -> int:
    """Write a corpus to a `.jsonl` or `.spacy` file, and return its number of documents.

    JSONL keeps every span. A DocBin, which is for `spacy train`, cannot hold a span that cuts a
    token or overlaps a longer one, so the words of those get no tag.

    lang (str): The language whose tokenizer makes a DocBin's tokens.
    """
    output = Path(output)
    if output.suffix.lower() not in (".jsonl", ".spacy"):
        raise InputError(f"{output}: Cannot write this format. End the name in .jsonl or .spacy.")
    records = list(read_corpus(corpus))
    if output.suffix.lower() == ".jsonl":
        write_jsonl(output, map(_to_row, records))
        return len(records)
    nlp = choose_base(None, lang)
    docs = [_to_doc(record, nlp) for record in records]
    if lost := sum(len(set(r.mentions or ())) for r in records) - sum(len(d.ents) for d in docs):
        (reporter or Reporter()).warn(f"{lost:,} spans cut a token or overlap, and were left out.")
    with replacing(output) as draft:
        DocBin(docs=docs).to_disk(draft)
    return len(docs)


def write_jsonl(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _to_row(record: Record) -> dict[str, Any]:
    row = {"text": record.text, **record.fields}
    if record.mentions is not None:
        row["spans"] = [mention._asdict() for mention in record.mentions]
    return row


def _to_doc(record: Record, nlp: Language) -> Doc:
    doc = record.tokenize(nlp)
    if record.mentions is not None:
        entities = filter_spans(filter(None, (doc.char_span(*m) for m in record.mentions)))
        tagged = {token.i for entity in entities for token in entity}
        touched = (doc.char_span(*mention, alignment_mode="expand") for mention in record.mentions)
        unknown = {token.i for span in touched for token in span or ()} - tagged
        doc.set_ents(entities, missing=[doc[i : i + 1] for i in unknown])
    return doc
