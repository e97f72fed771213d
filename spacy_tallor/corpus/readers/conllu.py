"""CoNLL-U: sentences with lemmas, tags and trees, and perhaps entity tags in MISC."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_comment_line, parse_line
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...errors import InputError, located
from ..lines import Line
from ..notes import Notes
from ..record import Mention, Record, check_length
from ..tags import TAG, tagged_ranges
from ..tokens import align

_ROW = re.compile(r"\d+(\t[^\t]+){5}\t *(\d+|_) *(\t[^\t]+){3}")
_ENTITY_KEYS = {"ner", "ne", "name"}

_Word = dict[str, Any]


@dataclass
class _Sentence:
    """A sentence that is ready to become part of a Doc.

    tokens (list[dict]): The words as the text spells them. Each has `depth` in the tree, and
        `head` as a position in this list, or else both are None.
    entities (list | None): Ranges of tokens with their labels, or None if no word has a tag.
    """

    place: str
    comments: dict[str, str | None]
    text: str
    tokens: list[_Word]
    entities: list[tuple[int, int, str]] | None


def looks_like_conllu(lines: Sequence[Line]) -> bool:
    return any(_ROW.fullmatch(line.text.strip()) for line in lines)


def read_conllu(lines: Iterable[Line], notes: Notes) -> Iterator[Record]:
    """Yield a record for each `# newdoc`, or for each sentence if the file has none."""
    sentences = list(_sentences(lines, notes))
    marked = any("newdoc" in sentence.comments for sentence in sentences)
    # Some files tag only the words of entities, so one tag makes the whole file labelled.
    labelled = any(sentence.entities is not None for sentence in sentences)
    documents: list[list[_Sentence]] = []
    for sentence in sentences:
        if not (marked and documents) or "newdoc" in sentence.comments:
            documents.append([])
        documents[-1].append(sentence)
    vocab = Vocab()
    for document in documents:
        identifier = document[0].comments.get("newdoc" if marked else "sent_id")
        with located(document[0].place):
            doc, mentions = _to_doc(document, vocab, notes)
            fields = {"id": identifier} if identifier else {}
            record = Record(doc.text, mentions if labelled else None, fields, doc)
        yield record


def _sentences(lines: Iterable[Line], notes: Notes) -> Iterator[_Sentence]:
    comments: dict[str, str | None] = {}
    for filled, group in groupby(lines, key=lambda line: bool(line.text.strip())):
        words = []
        for line in group if filled else ():
            if line.text.lstrip().startswith("#"):
                pairs = parse_comment_line(line.text)
                comments.update((key.removesuffix(" id"), value) for key, value in pairs)
            elif word := _parse_word(line, notes):
                words.append(word)
        if words:
            yield _to_sentence(words, comments)
            comments = {}


def _parse_word(line: Line, notes: Notes) -> _Word | None:
    """None for an empty node, which is not part of the text."""
    cells = [cell.strip() for cell in line.text.strip().split("\t")]
    try:
        if len(cells) != len(DEFAULT_FIELDS) or not cells[1]:
            raise ParseException(f"It needs {len(DEFAULT_FIELDS)} columns, split by tabs")
        word: _Word = parse_line("\t".join(cells), DEFAULT_FIELDS)
    except (ParseException, ValueError) as error:
        raise InputError(f"{line.place}: This is not a CoNLL-U word ({error}).") from None
    if isinstance(word["id"], tuple) and word["id"][1] == ".":
        return None
    word.update(place=line.place, misc=word["misc"] or {}, tag=None)
    for key, value in word["misc"].items():
        if TAG.fullmatch(tag := (value or "") if key.lower() in _ENTITY_KEYS else key):
            word["tag"] = tag
        elif key.lower() in _ENTITY_KEYS and value:
            notes.add(line.place, "The entity in MISC is not a tag such as B-PER, and is not read.")
    return word


def _to_sentence(rows: list[_Word], comments: dict[str, str | None]) -> _Sentence:
    words = [row for row in rows if not isinstance(row["id"], tuple)]
    for number, word in enumerate(words, start=1):
        if word["id"] != number:
            raise InputError(f"{word['place']}: Expected word {number}, or a blank line before it.")
    _measure_depths(words)
    tokens, token_of = _spell(rows, words)
    for position, token in enumerate(tokens):
        if token["depth"] is not None:
            token["head"] = token_of[token["head"] - 1] if token["head"] else position
    text = comments.get("text")
    if not text or align((token["form"] for token in tokens), text) is None:
        text = "".join(token["form"] + " " * _has_space(token) for token in tokens).strip()
    ranges = tagged_ranges([word["tag"] or "O" for word in words])
    entities = [(token_of[start], token_of[end - 1] + 1, label) for start, end, label in ranges]
    tagged = any(word["tag"] for word in words)
    return _Sentence(rows[0]["place"], comments, text, tokens, entities if tagged else None)


def _has_space(token: _Word) -> bool:
    return token["misc"].get("SpaceAfter") != "No"


def _measure_depths(words: list[_Word]) -> None:
    depths: dict[int, int] = {0: 0}
    if all(word["head"] is not None for word in words):
        children: dict[int, list[int]] = {}
        for word in words:
            children.setdefault(word["head"], []).append(word["id"])
        reached = [0]
        for head in reached:
            reached += children.get(head, [])
            depths.update(dict.fromkeys(children.get(head, []), depths[head] + 1))
        for word in words:
            if word["id"] not in depths:
                raise InputError(f"{word['place']}: This word's heads do not lead to a root.")
    for word in words:
        word["depth"] = depths.get(word["id"])


def _spell(rows: list[_Word], words: list[_Word]) -> tuple[list[_Word], list[int]]:
    """The tokens of the text, and the token of each word.

    "don't" stays two words, since they spell it. "zum", for "zu dem", must be one token, and
    takes the place in the tree of the word nearest the root.
    """
    wholes = {}
    for row in rows:
        if isinstance(row["id"], tuple):
            if row["id"][2] > len(words):
                raise InputError(f"{row['place']}: This range runs past the end of its sentence.")
            wholes[row["id"][0]] = row
    tokens: list[_Word] = []
    token_of: list[int] = []
    while (done := len(token_of)) < len(words):
        whole = wholes.get(done + 1, words[done])
        parts = words[done : whole["id"][2]] if done + 1 in wholes else [whole]
        if "".join(part["form"] for part in parts) == whole["form"]:
            token_of += range(len(tokens), len(tokens) + len(parts))
            tokens += ({**part, "misc": {"SpaceAfter": "No"}} for part in parts)
        else:
            token_of += [len(tokens)] * len(parts)
            top = min(parts, key=lambda part: part["depth"] or 0)
            tokens.append({**top, "form": whole["form"]})
        tokens[-1]["misc"] = whole["misc"]
    return tokens, token_of


def _to_doc(
    sentences: list[_Sentence], vocab: Vocab, notes: Notes
) -> tuple[Doc, tuple[Mention, ...]]:
    pieces: list[str] = []
    gap = ""
    for sentence in sentences:
        pieces += ["\n" if pieces and "newpar" in sentence.comments else gap, sentence.text]
        gap = " " * _has_space(sentence.tokens[-1])
    check_length(sum(map(len, pieces)))
    tokens = [token for sentence in sentences for token in sentence.tokens]
    laid = align((token["form"] for token in tokens), "".join(pieces))
    assert laid is not None
    size = len(laid.words)

    def spread(values: Iterable[Any], blank: Any) -> list[Any]:
        """A value for each token of the Doc, where the blanks between words are tokens too."""
        given = dict(zip(laid.positions, values, strict=True))
        return [given.get(position, blank) for position in range(size)]

    def column(name: str) -> list[str]:
        return ["" if token[name] in (None, "_") else token[name] for token in tokens]

    starts: list[bool] = []
    heads, ranges = [], []
    for sentence in sentences:
        positions = laid.positions[len(starts) : len(starts) + len(sentence.tokens)]
        starts += [position == positions[0] for position in positions]
        heads += [positions[t["head"]] for t in sentence.tokens if t["depth"] is not None]
        ranges += [(positions[a], positions[b - 1], x) for a, b, x in sentence.entities or ()]
    structure: dict[str, Any] = {"sent_starts": spread(starts, False)}
    if len(heads) == len(tokens):
        deps = ("ROOT" if t["depth"] == 1 else t["deprel"].strip("_") or "dep" for t in tokens)
        structure = {
            "heads": [
                i - 1 if head is None else head for i, head in enumerate(spread(heads, None))
            ],
            "deps": spread(deps, "dep"),
        }
    elif heads:
        notes.add(sentences[0].place, "Some sentences have no tree, so the document keeps none.")
    doc = Doc(
        vocab,
        laid.words,
        laid.spaces,
        lemmas=spread(column("lemma"), ""),
        tags=spread(column("xpos"), ""),
        pos=spread((tag if tag in UNIVERSAL_TAGS else "" for tag in column("upos")), ""),
        morphs=spread(map(_features, tokens), ""),
        **structure,
    )
    return doc, tuple(Mention(doc[a].idx, doc[b].idx + len(doc[b]), x) for a, b, x in ranges)


def _features(token: _Word) -> str:
    pairs = (token["feats"] or {}).items()
    return "|".join(f"{name}={value}" for name, value in pairs if value and "=" not in value)
