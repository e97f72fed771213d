"""Induce the Shapes that terms with numbers in them share."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence

from ..text.words import make_key
from .conditions import SHAPE, Predicate
from .matching.form_index import fits
from .notation import NUMBER, Piece, plain, write_shape

_Term = tuple[Piece, ...]

# "2.5" and "3,000.25" are one number each, and "1.2.3" is three.
_NUMBER = r"(?<!\d[.,])(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+[.,]\d+)(?![.,]?\d)|\d+"
_PIECE = re.compile(rf"(\s*)(?:({_NUMBER})|([^\W\d_]+|\S))")
_BARE_NUMBER = re.compile(r"[-+(]*\d[\d., ]*\)?\.?")
# So many digits, in every example, are a field of fixed width.
_FIELD = 3
# Letters that vary say less than letters that agree, so they need more examples.
_LEAST_ALIKE, _LEAST_VARIED = 2, 3
# In a long list some terms are alike by chance, so a Shape must take this share of it.
_LEAST_SHARE = 0.02
_MAX_PIECES = 24


def shared_shapes(terms: Iterable[str], rivals: Collection[str] = ()) -> list[Predicate]:
    """The Shapes of one label's terms for which the terms alone are strong evidence.

    rivals (Collection[str]): The terms of other labels. No Shape fits any of them.

    EXAMPLE:
        >>> [shape.value for shape in shared_shapes(["5 mg", "20 mg", "aspirin"])]
        ['# mg']
    """
    terms = list({make_key(term): term for term in terms}.values())
    parsed = _parse(terms)
    amounts = list(filter(_is_amount, parsed))
    # Among amounts of one thing or another, a single "1 hour" is no accident.
    mostly = len(amounts) >= _LEAST_VARIED and 2 * len(amounts) > len(terms)
    groups = [
        *_alike(parsed),
        *([term] for term in amounts if mostly),
        *filter(_is_code, _varied(parsed)),
    ]
    shapes = _shapes(group for group in groups if len(group) >= _LEAST_SHARE * len(terms))
    # One search clears most Shapes of a long list of rivals.
    lines = "\n".join(map(plain, rivals if shapes else ())).encode()
    return [s for s in shapes if not (s.regex.search(lines) and any(fits(s, r) for r in rivals))]


def possible_shapes(terms: Iterable[str]) -> list[Predicate]:
    """Every Shape that some of the terms share, for a corpus to judge."""
    parsed = _parse({make_key(term): term for term in terms}.values())
    return _shapes([*_alike(parsed), *_varied(parsed)])


def _parse(terms: Iterable[str]) -> list[_Term]:
    """Those that have a number and more. A number is a Piece that is not literal."""
    parsed = []
    for term in map(plain, terms):
        if any(map(str.isdigit, term)):
            found = _PIECE.findall(term)
            pieces = tuple(Piece(n or text, not n, bool(gap)) for gap, n, text in found)
            bare = _BARE_NUMBER.fullmatch(term) and term.count(".") < 2
            if not bare and len(pieces) <= _MAX_PIECES and _numbers(pieces):
                parsed.append(pieces)
    return parsed


def _alike(terms: Sequence[_Term]) -> list[list[_Term]]:
    """The groups of terms that differ only in their numbers."""
    groups = _group(terms, lambda piece: piece.text.lower())
    # Signs alone, as in "1-2", say little.
    return [g for g in groups if len(set(map(_numbers, g))) >= _least(g[0])]


def _least(term: _Term) -> int:
    telling = len(_numbers(term)) == 1 or any(piece.text.isalpha() for piece in term)
    return _LEAST_ALIKE if telling else _LEAST_VARIED


def _varied(terms: Sequence[_Term]) -> list[list[_Term]]:
    """The groups that differ in their capitalised words too."""
    groups = _group(terms, lambda piece: _letter_class([piece.text]) or piece.text.lower())
    return [g for g in groups if len(_group(g, lambda piece: piece.text)) >= _LEAST_VARIED]


def _group(terms: Sequence[_Term], key: Callable[[Piece], Hashable]) -> list[list[_Term]]:
    groups = defaultdict(list)
    for term in terms:
        groups[tuple(key(piece) if piece.literal else None for piece in term)].append(term)
    return list(groups.values())


def _numbers(term: _Term) -> tuple[str, ...]:
    return tuple(piece.text for piece in term if not piece.literal)


def _is_amount(term: _Term) -> bool:
    """Whether it has one number, which is not the tail of a code as in "CCL4" or "STS-107"."""
    if len(_numbers(term)) > 1:
        return False
    place = next(i for i, piece in enumerate(term) if not piece.literal)
    return term[place].spaced or not any(piece.text.isalpha() for piece in term[:place])


def _is_code(group: Sequence[_Term]) -> bool:
    """Whether it is like "AB-1234" or "5 May 2020", and not like "BRCA2" or "Xbox 360"."""
    fields = any(map(_field_width, zip(*map(_numbers, group), strict=True)))
    glued = not any(
        piece.spaced or piece.text.istitle() > piece.text.isupper() for piece in group[0]
    )
    return fields and (glued or len(_numbers(group[0])) > 1)


def _field_width(numbers: Sequence[str]) -> int:
    """The digits that all have, if that is enough to expect them. Some may have one more."""
    least, most = min(map(len, numbers)), max(map(len, numbers))
    return least * (all(map(str.isdigit, numbers)) and least >= _FIELD and most - least <= 1)


def _letter_class(words: Sequence[str]) -> str:
    if all(word.isalpha() and word.isupper() for word in words):
        return "X" * len(words[0]) if len(words) > 1 == len(set(map(len, words))) else "X+"
    return "Xx+" if all(word.isalpha() and word.istitle() for word in words) else ""


def _shapes(groups: Iterable[Sequence[_Term]]) -> list[Predicate]:
    """Of those that take the same examples, the first."""
    shapes: dict[Predicate, None] = {}
    met: set[_Term] = set()
    for group in groups:
        if not met.issuperset(group):
            shapes[Predicate(SHAPE, write_shape(_generalise(group)))] = None
            met.update(group)
    return list(shapes)


def _generalise(group: Sequence[_Term]) -> Iterator[Piece]:
    amount = all(map(_is_amount, group))
    for place, column in enumerate(zip(*group, strict=True)):
        texts, spaced = [piece.text for piece in column], any(piece.spaced for piece in column)
        if column[0].literal:
            same = len({text.lower() for text in texts}) == 1
            yield Piece(texts[0] if same else _letter_class(texts), same, spaced)
        elif amount or not all(map(str.isdigit, texts)):
            yield Piece(NUMBER, False, spaced)
        else:
            width = _field_width(texts)
            # A serial number at the end outgrows its field.
            grows = any(len(text) > width for text in texts) or place == len(group[0]) - 1
            yield Piece("d" * max(width, 1) + "+" * grows, False, spaced)
