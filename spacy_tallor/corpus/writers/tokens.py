"""Tokens for the formats that can cut a token to fit a span."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from spacy.tokens import Doc

from ..record import Mention


def cut_tokens(doc: Doc, mentions: Iterable[Mention]) -> Iterator[tuple[int, int]]:
    """Yield the offsets of tokens such that each mention starts and ends with one."""
    cuts = sorted({offset for mention in mentions for offset in (mention.start, mention.end)})
    for token in doc:
        end = token.idx + len(token)
        inner = cuts[bisect_right(cuts, token.idx) : bisect_right(cuts, end - 1)]
        yield from pairwise([token.idx, *inner, end])
