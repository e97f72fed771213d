"""Noun chunks for Universal Dependencies trees, whose labels spaCy's English iterator misreads."""

from collections.abc import Iterator

from spacy.errors import Errors
from spacy.tokens import Doc, Span, Token

_NOUNS = ("NOUN", "PROPN", "PRON")
# UD hangs a name's later words on its first.
_NAME_PARTS = ("flat", "goeswith")
_MODIFIERS = ("det", "amod", "nummod", "compound", "clf", *_NAME_PARTS)


def ud_noun_chunks(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """Yield each noun with its modifiers on the left and the rest of its name on the right.

    UD also hangs prepositions, conjunctions, copulas and subjects on a noun. They stay out.
    """
    doc = doclike.doc
    if not doc.has_annotation("DEP"):
        raise ValueError(Errors.E029)
    label, end = doc.vocab.strings.add("NP"), 0
    chunks = [_extent(token) for token in doclike if _is_noun(token)]
    # Of chunks that overlap, the first and longest wins, so a modifier is no chunk of its own.
    for start, stop in sorted(chunks, key=lambda chunk: (chunk[0], -chunk[1])):
        if start >= end:
            end = stop
            yield start, stop, label


def _is_noun(token: Token) -> bool:
    """The nouns of a set phrase, such as "kind of" or "in front of", name nothing."""
    return token.pos_ in _NOUNS and all(t.dep_ != "fixed" for t in (token, *token.rights))


def _extent(noun: Token) -> tuple[int, int]:
    start, stop = noun.i, noun.i + 1
    for child in reversed(list(noun.lefts)):
        if _relation(child) in _MODIFIERS or child.dep_ == "nmod:poss":
            start = child.left_edge.i
        elif _relation(child) in ("case", "cc", "cop", "nsubj"):
            break
    for child in noun.rights:
        if _relation(child) in (*_NAME_PARTS, "compound", "nummod"):
            stop = child.i + 1
        elif not (child.is_punct or child.is_space):
            break
    return start, stop


def _relation(token: Token) -> str:
    return token.dep_.partition(":")[0]
