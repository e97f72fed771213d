"""Spell conditions as the token patterns of spaCy's `span_ruler`."""

import json
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..text.words import make_key
from .conditions import (
    EXACT_STRING,
    POS_TAG,
    SHAPE,
    TOKEN_PATTERN,
    TOKEN_STRING,
    And,
    Condition,
    Or,
    Predicate,
)
from .notation import Gap, gaps, parse_shape, piece_regex

Pattern = list[dict[str, Any]]

# A pattern cannot offer a word's text or its lemma, so each such word doubles their number.
_WORDS_WITH_LEMMAS = 3
_MAX_PATTERNS = 1000
# Python's `re` has no class for capitals, so these are the Latin, Greek and Cyrillic ones.
_CAPITALS = "A-Z\u00c0-\u00d6\u00d8-\u00de\u0386-\u03a9\u0400-\u042f"
_CLASSES = {"d": r"\d", "X": f"[{_CAPITALS}]", "x": rf"[^\W\d_{_CAPITALS}]"}
_BLANKS = {"IS_SPACE": True, "OP": "*"}
_NOUN = {"IN": ["NOUN", "PROPN"]}


class PatternMaker:
    """Make patterns for the tokens of one pipeline, which use lemmas and tags if it sets them."""

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        sample = nlp("word")
        self._has_tags = sample.has_annotation("POS")
        self._has_lemmas = sample.has_annotation("LEMMA")
        self._has = sample.has_annotation

    def __call__(self, condition: Condition) -> list[Pattern] | None:
        """The patterns that together match a condition, or None if patterns cannot."""
        if isinstance(condition, Predicate) and condition.kind == TOKEN_PATTERN:
            return (
                [json.loads(condition.value)] if all(map(self._has, condition.requires)) else None
            )
        patterns = self._patterns(condition)
        return patterns and list({str(p): _skipping_blanks(p) for p in patterns}.values())

    def _patterns(self, condition: Condition) -> list[Pattern] | None:
        match condition:
            case Predicate(kind, value) if kind == TOKEN_STRING:
                return [pattern for doc in self._tokenize(value) for pattern in self._words(doc)]
            case Predicate(kind, value) if kind == EXACT_STRING:
                return [[{"ORTH": token.text} for token in self._nlp.make_doc(value)]]
            case Predicate(kind, value) if kind == POS_TAG and self._has_tags:
                first, *rest = value.split()
                return [[{"POS": first}, *({"POS": tag, "IS_SENT_START": False} for tag in rest)]]
            case Predicate(kind, value) if kind == SHAPE:
                return _shape_patterns(value)
            case Or(operands):
                parts = list(map(self._patterns, operands))
                return None if None in parts else [p for part in parts for p in part or ()]
            case And((left, right)):
                lefts, rights = self._patterns(left), self._patterns(right)
                if lefts and rights and len(lefts) * len(rights) <= _MAX_PATTERNS:
                    return _with_tags(lefts, rights) or _with_tags(rights, lefts)
        return None

    def _tokenize(self, term: str) -> Iterator[Doc]:
        """Tokenize the spellings that a rule takes for the same, since their tokens may differ."""
        key = make_key(term)
        spellings = [term, key, re.sub(r"([^\w\s])", r" \1 ", key), key.replace("'", "\u2019")]
        if self._nlp.lang == "de":
            # Learned rules are case-folded.
            spellings.append(key.replace("ss", "ß"))
        cased = (form for s in spellings for form in (s, s.upper(), s.title()))
        return map(self._nlp.make_doc, dict.fromkeys(cased))

    def _words(self, doc: Doc) -> Iterator[Pattern]:
        words = [token for token in doc if not token.is_space]
        choices: list[Pattern] = [[{"LOWER": word.lower_}] for word in words]
        inflected = [i for i, word in enumerate(words) if word.is_alpha and self._has_lemmas]
        for i in inflected[-_WORDS_WITH_LEMMAS:]:
            lower = words[i].lower_
            lemma: dict[str, Any] = {"LEMMA": {"IN": [lower, lower.title(), lower.upper()]}}
            choices[i].append(lemma | {"POS": _NOUN} if self._has_tags else lemma)
        return map(list, product(*choices))


def _shape_patterns(shape: str) -> list[Pattern] | None:
    """One for each way to cut it into tokens, since the cuts depend on the text that fills it."""
    pieces = parse_shape(shape)
    joints = gaps(pieces)[1:]
    if 2 ** sum(gap != Gap.BLANK for gap in joints) > _MAX_PATTERNS:
        return None
    regexes = [piece_regex(piece, _CLASSES) for piece in pieces]
    patterns = []
    for cuts in product(*([True] if gap == Gap.BLANK else [False, True] for gap in joints)):
        pattern: Pattern = []
        regex = regexes[0]
        for gap, cut, following in zip(joints, cuts, regexes[1:], strict=True):
            if cut:
                glued = {"SPACY": False} if gap == Gap.NONE else {}
                pattern.append({"TEXT": {"REGEX": f"^{regex}$"}, **glued})
            regex = following if cut else regex + following
        patterns.append([*pattern, {"TEXT": {"REGEX": f"^{regex}$"}}])
    return patterns


def _with_tags(patterns: list[Pattern], tag_patterns: list[Pattern]) -> list[Pattern] | None:
    """Limit patterns to some sequences of tags, if the second list holds nothing else."""
    if any(
        token.keys() & {"LOWER", "LEMMA", "ORTH", "TEXT"} for tags in tag_patterns for token in tags
    ):
        return None
    return [
        [token | {"POS": tag["POS"]} for token, tag in zip(pattern, tags, strict=True)]
        for pattern, tags in product(patterns, tag_patterns)
        if len(pattern) == len(tags) and all(map(_allows, pattern, tags))
    ] or None


def _allows(token: dict[str, Any], tag: dict[str, Any]) -> bool:
    allowed = token.get("POS", tag["POS"])
    return tag["POS"] in (allowed["IN"] if isinstance(allowed, dict) else [allowed])


def _skipping_blanks(pattern: Pattern) -> Pattern:
    return [token for word in pattern for token in (_BLANKS, word)][1:]
