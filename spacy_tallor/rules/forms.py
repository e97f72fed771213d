"""Check and compile the values of the predicates that describe the form of a span."""

import json
import re
from functools import lru_cache
from typing import Any

import re2
from spacy.matcher import Matcher
from spacy.schemas import validate_token_pattern
from spacy.vocab import Vocab

from ..errors import InputError

# A lemmatizer needs tags, and a tagger has neither.
_NEEDS = {"POS": {"POS"}, "LEMMA": {"LEMMA", "POS"}, "DEP": {"DEP"}}
_OWN_TO_WORD = re.compile(r"ORTH|TEXT|LOWER|NORM|SHAPE|LENGTH|SPACY|OP|LIKE_\w+|IS_(?!SENT)\w+")
# What may hold a ^ or a $ that is no anchor, and then the anchors.
_ANCHOR = re.compile(
    r"(\\Q.*?(?:\\E|\Z)|\\[^Az]|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]])*+\])|[$^]|\\[Az]"
)


@lru_cache(maxsize=4096)
def compile_regex(pattern: str) -> Any:
    """For UTF-8 text. A match is always a whole span, so anchors are dropped."""
    if control := re.search("[\b\f]", pattern):
        name = "b" if control[0] == "\b" else "f"
        raise InputError(rf"In a Regex, write \\{name} and not \{name}, as the value is JSON.")
    options = re2.Options()
    options.longest_match = options.never_nl = options.never_capture = True
    options.log_errors = False
    try:
        re2.compile(pattern.encode(), options)
        return re2.compile(_ANCHOR.sub(lambda found: found[1] or "(?:)", pattern).encode(), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise InputError(
            f"{pattern} is not a valid Regex ({reason}). The syntax is RE2's, which has no "
            "lookaround and no backreferences."
        ) from None


def check_token_pattern(text: str) -> str:
    """RETURNS: The pattern in one spelling."""
    try:
        tokens = json.loads(text)
        faults = validate_token_pattern(tokens)
        if not faults:
            Matcher(Vocab()).add("", [tokens])
    except (ValueError, TypeError, AttributeError, RecursionError, re.error) as error:
        faults = [str(error)]
    if faults:
        raise InputError(f"{text} is not a token pattern of spaCy's Matcher: {faults[0]}.")
    tokens = [{key.upper(): value for key, value in token.items()} for token in tokens]
    for key in (key for token in tokens for key in token):
        if key not in _NEEDS and not _OWN_TO_WORD.fullmatch(key):
            raise InputError(
                f"A token pattern cannot test {key}. Use the word's own attributes, such as LOWER "
                f"or SHAPE, or {', '.join(_NEEDS)}."
            )
    return json.dumps(tokens, ensure_ascii=False, sort_keys=True)


def token_pattern_needs(text: str) -> set[str]:
    return {need for token in json.loads(text) for key in token for need in _NEEDS.get(key, ())}
