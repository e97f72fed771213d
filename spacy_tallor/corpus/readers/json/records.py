"""The objects that we, Prodigy, doccano and TaLLoR write for a document."""

from dataclasses import replace
from itertools import accumulate
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ....errors import InputError
from ...notes import Notes
from ...record import Mention, Record
from ...source import option
from ...tags import TAG, tagged_ranges
from ...tokens import align
from .label_studio import is_task, task_mentions
from .spans import SPAN_KEYS, pop_mentions, to_mentions

WORD_KEYS = ("sentence", "tokens", "words")
_TAG_KEYS = ("ner_tags", "tags", "labels", "ner")
_ANNOTATION_KEYS = frozenset((*SPAN_KEYS, "tokens", "answer"))


def to_record(row: dict[str, Any], text_key: str | None, place: str, notes: Notes) -> Record:
    """Keys that give the text and the spans are taken out of `row`. The rest are its fields."""
    # Bare texts come by the million, so they skip the search for what they lack.
    if isinstance(row.get(text_key or "text"), str) and _ANNOTATION_KEYS.isdisjoint(row):
        return Record(_pop_text(row, text_key or "text", text_key), fields=row)
    if is_task(row, text_key):
        return _from_task(row, text_key, place, notes)
    # Some versions of doccano call the text "data".
    key = _find_key(row, text_key or "text") or (None if text_key else _find_key(row, "data"))
    words_key = next((name for name in WORD_KEYS if _is_strings(row.get(name))), None)
    if key is None and text_key is None and words_key:
        record = _from_words(row, words_key, place, notes)
    else:
        record = Record(_pop_text(row, key, text_key), fields=row)
        record = replace(record, mentions=pop_mentions(row, record.text))
        record = _with_tokens(record, row.get("tokens"), place, notes)
        if record.mentions is None and record.doc is not None:
            record = replace(record, mentions=_from_tags(row, record.doc, place, notes))
    return _with_answer(record, place, notes)


def _find_key(row: dict[str, Any], name: str) -> str | None:
    keys = (key for key in (name, *row) if key.strip().lower() == name.lower())
    return next((key for key in keys if isinstance(row.get(key), str)), None)


def _pop_text(row: dict[str, Any], key: str | None, asked: str | None) -> str:
    if key is None:
        others = [name for name, value in row.items() if isinstance(value, str)]
        raise InputError(
            f'The record needs a string under "{asked or "text"}". It has strings under '
            f"{others[:20]}. Name the one that is the text with {option('text_column', 'KEY')}."
        )
    text: str = row.pop(key)
    if "text" in row:
        row["other_text"] = row.pop("text")
    return text


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _from_task(task: dict[str, Any], text_key: str | None, place: str, notes: Notes) -> Record:
    fields = {key: task[key] for key in ("id", "meta") if task.get(key) not in (None, {})}
    fields.update(data := task["data"])
    strings = [key for key, value in data.items() if isinstance(value, str)]
    key = _find_key(data, text_key or "text")
    if key is None and text_key is None and len(strings) == 1:
        [key] = strings
    text = Record(_pop_text(fields, key, text_key)).text
    return Record(text, task_mentions(task, text, place, notes), fields)


def _from_words(row: dict[str, Any], key: str, place: str, notes: Notes) -> Record:
    words = row.pop(key)
    if not all(map(str.strip, words)):
        raise InputError(f'A word under "{key}" is blank.')
    record = _with_tokens(Record(" ".join(words), fields=row), words, place, notes)
    assert record.doc is not None
    mentions = _from_tags(row, record.doc, place, notes)
    if mentions is None and isinstance(row.get("ner"), list):
        starts = [0, *accumulate(len(word) + 1 for word in words)]
        # TaLLoR gives the first and the last word of each entity, counted from 0.
        ranges = to_mentions(row.pop("ner"), record.text)
        if not all(0 <= first <= last < len(words) for first, last, _ in ranges):
            raise InputError(f'A span under "ner" is backwards or outside its {len(words)} words.')
        mentions = tuple(Mention(starts[a], starts[b + 1] - 1, label) for a, b, label in ranges)
    return replace(record, mentions=mentions)


def _from_tags(
    row: dict[str, Any], doc: Doc, place: str, notes: Notes
) -> tuple[Mention, ...] | None:
    words = [token for token in doc if token.text.strip()]
    for key in _TAG_KEYS:
        match tags := row.get(key):
            case [str(), *_] if _is_strings(tags) and all(map(TAG.fullmatch, tags)):
                if len(tags) != len(words):
                    raise InputError(f'There are {len(words)} words, but {len(tags)} in "{key}".')
                return tuple(
                    Mention(words[start].idx, words[end - 1].idx + len(words[end - 1]), label)
                    for start, end, label in tagged_ranges(row.pop(key))
                )
            case [str() | int(), *_] if len(tags) == len(words):
                notes.add(place, f'"{key}" holds other things than tags such as B-PER, so no gold.')
    return None


def _with_tokens(record: Record, tokens: Any, place: str, notes: Notes) -> Record:
    if not isinstance(tokens, list):
        return record
    words: list[Any] = [token.get("text") if isinstance(token, dict) else token for token in tokens]
    laid = align(words, record.text) if _is_strings(words) else None
    if laid is None:
        notes.add(place, 'The "tokens" do not spell the text, so it is tokenized anew.')
        return record
    return replace(record, doc=Doc(Vocab(), laid.words, laid.spaces))


def _with_answer(record: Record, place: str, notes: Notes) -> Record:
    """Apply Prodigy's verdict on the whole record."""
    answer = record.fields.get("answer")
    if answer in ("reject", "ignore"):
        notes.add(place, f'The answer is "{answer}", so the text is read without labels.')
        return replace(record, mentions=None)
    # Prodigy leaves "spans" out when the annotator marked nothing.
    if answer == "accept" and record.mentions is None and record.doc is not None:
        return replace(record, mentions=())
    return record
