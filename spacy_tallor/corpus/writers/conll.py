"""CoNLL columns: a word and its IOB2 tag on each line."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import TextIO

from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from ..record import Mention
from .entry import Entry, Job
from .tokens import cut_tokens

_DOCUMENT_MARK = "-DOCSTART-"


def write_conll(entries: Iterable[Entry], file: TextIO, job: Job) -> None:
    for entry in entries:
        text = entry.record.text
        mentions = _without_overlaps(job.without_empty(entry), len(text), job)
        if not text.strip():
            job.losses["documents are blank, and were left out."] += 1
            continue
        if entry.record.mentions is None:
            job.losses["documents have no labels, but their words are tagged O."] += 1
        doc = entry.record.tokenize(job.nlp)
        offsets = [
            (start, end) for start, end in cut_tokens(doc, mentions) if text[start:end].strip()
        ]
        starts = [start for start, _ in offsets]
        tags = _tags(starts, mentions, job)
        openers = {0} | {bisect_left(starts, offset) for offset in _sentence_starts(doc)}
        file.write(f"{_DOCUMENT_MARK}\tO\n")
        for position, ((start, end), tag) in enumerate(zip(offsets, tags, strict=True)):
            if position in openers and not tag.startswith("I"):
                file.write("\n")
            # A word must not pass for the start of a document.
            word = " ".join(text[start:end].split()).replace(_DOCUMENT_MARK, _DOCUMENT_MARK[1:])
            file.write(f"{word}\t{tag}\n")
        file.write("\n")


def _without_overlaps(mentions: list[Mention], length: int, job: Job) -> list[Mention]:
    """Keep the longer of two, and then the earlier, as `doc.ents` does."""
    kept, taken = [], bytearray(length)
    for mention in sorted(mentions, key=lambda m: (m.start - m.end, m.start)):
        if not (taken[mention.start] or taken[mention.end - 1]):
            taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
            kept.append(mention)
    job.losses["spans overlap others, and were left out."] += len(mentions) - len(kept)
    return kept


def _tags(starts: list[int], mentions: list[Mention], job: Job) -> list[str]:
    tags = ["O"] * len(starts)
    for start, end, label in mentions:
        first, last = bisect_left(starts, start), bisect_left(starts, end)
        if len(parts := label.split()) > 1:
            job.losses["spans have a space in their label, which was written as '_'."] += 1
        label = "_".join(parts)
        tags[first:last] = [f"B-{label}"] + [f"I-{label}"] * (last - first - 1)
    return tags


def _sentence_starts(doc: Doc) -> list[int]:
    line_ends = []
    if not doc.has_annotation("SENT_START"):
        line_ends = [token.idx for token in doc if "\n" in token.text]
        Sentencizer()(doc)
    return line_ends + [sentence.start_char for sentence in doc.sents]
