"""A tokenizer that frees names from the signs and marks that are glued to them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import pairwise
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import registry

from .layout import INVISIBLE, JOINERS, MARK, SUPERSCRIPTS

NAME = "spacy_tallor.Tokenizer.v1"

_LETTER = r"[^\W\d_]"
_WORD = _LETTER * 3
_PARTING = r'[;{}<>"“”«»=!?`]'
# The signs that become tokens, where a language's own rules would leave them in a word.
_SIGNS = (
    r"[|•†‡]|\*\*+|~~+|\](?=\()",
    rf"(?<={_LETTER}){_PARTING}(?=\S)|(?<=\S){_PARTING}(?={_LETTER})",
    rf"(?<={_WORD})[,:/.](?=\d)|(?<=[\d)\]])[,:/](?={_WORD})|(?<={_WORD})[+&](?={_WORD})",
    rf"(?<![^\s(])[-/@+~·]+(?={_WORD})|(?<={_WORD})[-/~]+(?![^\s,.)])",
    # A remark, as in "heroin(iv)", but not a part of "TiO(2)", "Cu(II)" or "benzo(a)pyrene".
    rf"(?:(?<=[a-z]{{4}})[(\[]|(?<={_WORD})\((?={_LETTER})|(?<=\w\w)\((?=[a-z]{{2}}))"
    rf"(?![^\s()\[\]]{{1,20}}[)\]]-?{_LETTER})",
)
_PLACES = re.compile(
    rf"(?=[^\w\s]|[{SUPERSCRIPTS}])(?:(?P<link>://[^\s<>\"|\[\]{INVISIBLE}]+)"
    rf"|(?P<mark>{MARK.pattern})|(?P<rule>[^\w\s]{{16,}})|(?P<sign>{'|'.join(_SIGNS)})"
    r"|(?P<stop>(?<=\w)\.(?![\w.])))"
)
# spaCy's rules take time that grows with the square of a run without blanks.
_LONG_RUN = re.compile(r"(?<!\S)\S{200,}")
_PART_OF_RUN = re.compile(r"\S{40}\w*")
_LAST_WORDS = re.compile(r"(?:(?<![\w.])([\w.]+)\W{1,3})?(?<![\w.])([\w.]+)\Z")
_NEXT_WORD = re.compile(r"[^\w\r\n]{0,5}(\w*)")
_REACH = 40
_LONGEST_ABBREVIATION = 6
# What a language's tokenizer may say of a token.
_ATTRIBUTES: list[Any] = ["NORM", "TAG", "POS", "LEMMA", "MORPH"]


@registry.tokenizers(NAME)
def make_tokenizer(
    base: Callable[[Language], Any] | None = None, name_parts: Sequence[str] = ()
) -> Callable[[Language], "NameTokenizer"]:
    """base (Callable): The tokenizer to refine. The default is "spacy.Tokenizer.v1"."""

    def create(nlp: Language) -> NameTokenizer:
        make_base = base or registry.tokenizers.get("spacy.Tokenizer.v1")()
        return NameTokenizer(make_base(nlp), name_parts)

    return create


class NameTokenizer:
    """Cut a text at some more places than another tokenizer does, and make each mark one token.

    It saves only that tokenizer, whose attributes can be read from it.

    name_parts (Sequence[str]): The marks that listed names hold, which are read as text, and the
        last words of those that a full stop would stick to.
    """

    __slots__ = ("base", "name_parts")

    def __init__(self, base: Any, name_parts: Iterable[str] = ()) -> None:
        self.base = base
        self.name_parts = frozenset(name_parts)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.base, name)

    def __reduce__(self) -> tuple[type, tuple]:
        return type(self), (self.base, self.name_parts)

    def __call__(self, text: str) -> Doc:
        wholes, cuts = self._find_cuts(text)
        if not cuts:
            return self.base(text)
        # The base reads the text with a blank at each cut, and one sign for each whole token.
        bounds = sorted({0, *cuts, len(text)})
        parts = []
        for start, end in pairwise(bounds):
            glued = not any(map(str.isspace, text[end - 1 : end + 1])) and end < len(text)
            parts.append(("*" if start in wholes else text[start:end]) + " " * glued)
        spaced = self.base("".join(parts))
        places, lengths = spaced.to_array(["IDX", "LENGTH"]).astype(np.int64).T
        part_starts = np.cumsum([0, *map(len, parts)])
        owners = part_starts.searchsorted(places, side="right") - 1
        starts = (places - part_starts[owners] + np.array(bounds)[owners]).tolist()
        ends = [wholes.get(a, a + n) for a, n in zip(starts, lengths.tolist(), strict=True)]
        doc = Doc(
            spaced.vocab,
            [text[start:end] for start, end in zip(starts, ends, strict=True)],
            [end < start for end, start in zip(ends, [*starts[1:], len(text)], strict=True)],
        )
        attributes = spaced.to_array(_ATTRIBUTES)
        attributes[np.isin(starts, list(wholes))] = 0
        return doc.from_array(_ATTRIBUTES, attributes)

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def from_disk(self, path: Any, **options: Any) -> Self:
        self.base.from_disk(path, **options)
        return self

    def from_bytes(self, content: bytes, **options: Any) -> Self:
        self.base.from_bytes(content, **options)
        return self

    def _find_cuts(self, text: str) -> tuple[dict[int, int], list[int]]:
        """The end of each token that must stay whole, by its start, and the places to cut at."""
        wholes: dict[int, int] = {}
        cuts: list[int] = []
        for found in _PLACES.finditer(text):
            kind, (start, end) = found.lastgroup, found.span()
            if kind == "link" or (kind == "stop" and not self._ends_name(text, start)):
                continue
            if kind == "mark" and _is_inside_word(text, start, end):
                continue
            cuts += (start, end)
            if kind == "rule" or (kind == "mark" and found[0] not in self.name_parts):
                wholes[start] = end
        if isinstance(self.base, Tokenizer):
            for run in _LONG_RUN.finditer(text):
                cuts += (part.end() for part in _PART_OF_RUN.finditer(text, *run.span()))
            if wholes:
                inside = np.zeros(len(text) + 1, dtype=bool)
                for start, end in wholes.items():
                    inside[start + 1 : end] = True
                cuts = [cut for cut in cuts if not inside[cut]]
        return wholes, cuts

    def _ends_name(self, text: str, stop: int) -> bool:
        """Whether a full stop that may stick to the word before it is no part of that word."""
        if not self.name_parts and not text[stop - 1].isupper():
            return False
        found = _LAST_WORDS.search(text[max(stop - _REACH, 0) : stop])
        if not found:
            return False
        if not self.name_parts.isdisjoint((found[2].casefold(), _ending(found))):
            return True
        last = found[2]
        if len(last) > 1:
            return last[-1].isupper() and not last[-2].isupper() and "." not in last
        # "vitamin D. It", but not "John F. Kennedy" or "E. coli".
        following = _NEXT_WORD.match(text, stop + 1)[1]  # type: ignore[index]
        opens_sentence = following.istitle() and self.base.vocab[following].is_stop
        return last.isupper() and (not following or (opens_sentence and len(following) > 1))


def with_name_tokenizer(base: Language, names: Iterable[str]) -> Language:
    """A pipeline that shares all with `base`, and has a `NameTokenizer` for some listed names."""
    own = getattr(base.tokenizer, "base", base.tokenizer)
    parts, sticky = set(), {}
    for name in names:
        parts.update(MARK.findall(name))
        found = _LAST_WORDS.search(name[-_REACH:])
        if found and len(last := found[2]) <= _LONGEST_ABBREVIATION and last[-1] != ".":
            if last not in sticky:
                forms = {last, last.lower(), last.title()}
                sticky[last] = any(own(f"{form}.")[-1].text != "." for form in forms)
            if sticky[last]:
                parts.add(_ending(found))
    nlp = copy(base)
    nlp.tokenizer = NameTokenizer(own, parts)
    return nlp


def tokenizer_config(nlp: Language) -> dict[str, Any]:
    """The block under [nlp.tokenizer] that makes the tokenizer which a pipeline now has."""
    config = dict(nlp.config["nlp"]["tokenizer"])
    if not isinstance(nlp.tokenizer, NameTokenizer):
        return config
    base = config.get("base") if config["@tokenizers"] == NAME else config
    return {"@tokenizers": NAME, "base": base, "name_parts": sorted(nlp.tokenizer.name_parts)}


def _ending(last_words: re.Match[str]) -> str:
    return " ".join(filter(None, last_words.groups())).casefold()


def _is_inside_word(text: str, start: int, end: int) -> bool:
    """Whether what looks like a mark is a part of "benzo[a]pyrene", "Ca²⁺", "cm³" or the like."""
    before, after = text[max(start - 4, 0) : start], text[end : end + 2]
    if text[start] == "[":
        return after.removeprefix("-")[:1].isalnum()
    if text[start] in SUPERSCRIPTS:
        ends_word = len(before) == 4 and before.isalpha()
        return after[:1] in ("⁺", "⁻", "+") or not (ends_word or before[-1:] in tuple(".,;:"))
    return text[start] in JOINERS and before[-1:].isalnum() and after[:1].isalnum()
