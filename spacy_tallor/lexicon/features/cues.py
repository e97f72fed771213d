"""What each word shows by itself and by its other uses, whatever the seeds are."""

from collections.abc import Sequence

import numpy as np

from ...text.spans import covered
from ...text.words import Ints, Mask, Words

_TAGS = "adj adp adv aux cconj det noun num part pron propn punct sym verb x"
_RELATIONS = ("compound", "conj", "appos")
_FLAGS = ("IS_ALPHA", "IS_STOP", "IS_PUNCT", "IS_LEFT_PUNCT", "IS_RIGHT_PUNCT", "IS_QUOTE")
# The cues that are also compared with the seeds' own.
HABITS = (
    *("case first", "case rate", "case all", "numeric", "IS_STOP", "frequency", "length"),
    *("tag determined", "tag modified", "tag modifies", "tag noun rate", "tag name rate"),
)


def find_cues(
    words: Words, types: Ints, views: Sequence[np.ndarray], defined: Ints
) -> dict[str, np.ndarray]:
    """defined (Ints): The uses of short forms that the corpus defines."""
    counts, text = np.bincount(types)[types], np.array(words.text, dtype=object)
    digits = np.array([word.shape >= 4 for word in words.types])
    cues = {
        **_letter_case(words, types),
        **_grammar(words, types),
        **_ties(types, views),
        **{flag: words.column(flag) for flag in _FLAGS},
        **{sign: text == sign for sign in "-,."},
        "digit": digits,
        "numeric": digits | (words.column("LIKE_NUM") == 1),
        "gap before": words.gap_before,
        "gap after": words.gap_after,
        "opens sentence": words.opens_sentence,
        "opens segment": words.opens_segment,
        "frequency": np.log1p(counts / len(words) * 1e4) / 4,
        "single": counts == 1,
        "length": np.log(words.column("LENGTH").clip(1, 30)) / 2,
        "defined": covered(defined, len(words)),
    }
    return {name: values.astype(np.float16) for name, values in cues.items()}


def _rate(types: Ints, seen: Mask, among: Mask | bool, usual: float, weight: float) -> np.ndarray:
    """A share of the uses of each word's type. A rare one stays near the `usual` share."""
    among = np.broadcast_to(among, types.shape)
    hits, totals = np.bincount(types, seen & among), np.bincount(types, among)
    return ((hits + usual * weight) / (totals + weight))[types]


def _letter_case(words: Words, types: Ints) -> dict[str, np.ndarray]:
    capital = np.array([text[0].isupper() for text in words.text])
    shouted = (words.column("IS_UPPER") == 1) & (words.column("LENGTH") > 1)
    # A sentence's start or a headline gives any word a capital.
    telling = ~words.opens_sentence & ~(shouted & np.roll(shouted, 1))
    anywhere = _rate(types, capital, True, 0, 0)
    return {
        "case first": capital,
        "case all": shouted,
        "case mixed": np.array([text[1:] != text[1:].lower() for text in words.text]) & ~shouted,
        "case telling": capital & telling,
        "case rate": _rate(types, capital, telling, 0, 0.2)
        + 0.6 * anywhere * _rate(types, np.zeros_like(capital), telling, 1, 0.2),
        "case used": np.full(len(words), min(5 * (capital & telling).mean(), 1.5)),
    }


def _grammar(words: Words, types: Ints) -> dict[str, np.ndarray]:
    tags, relations = np.array(words.pos), np.array(words.dep)
    offsets = words.column("HEAD")
    nouns = np.isin(tags, ["noun", "propn"])
    after, before = (np.roll(nouns | (tags == "adj"), shift) for shift in (1, -1))
    cues = {
        **{f"tag {tag}": tags == tag for tag in _TAGS.split()},
        **{f"tag {relation}": relations == relation for relation in _RELATIONS},
        "tag head next": offsets == 1,
        "tag head before": offsets == -1,
        "tag head near": (offsets > 1) & (offsets < 5),
        "tag known": tags != "",
        # A class's own name, such as "drug", is used as "this drug" or "tomato sauce".
        "tag determined": _rate(types, np.roll(tags == "det", 1), ~after & ~before, 0.2, 1),
        "tag modified": _rate(types, after, True, 0.3, 1),
        "tag modifies": _rate(types, before, True, 0.3, 1),
        "tag noun rate": _rate(types, nouns, True, 0, 0),
        "tag name rate": _rate(types, tags == "propn", True, 0, 0),
    }
    return {name: values * (tags != "") for name, values in cues.items()}


def _ties(types: Ints, views: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """How closely each word is tied to the next."""
    following = np.roll(types, -1)
    pairs = np.unique(types * len(types) + following, return_inverse=True)[1]
    together, counts = np.bincount(pairs)[pairs], np.bincount(types)
    expected = counts[types] * counts[following] / len(types)
    cosines = (np.einsum("ij,ij->i", view[:-1], view[1:]) for view in views)
    return {
        "pair count": np.log(together) / 3,
        "pair share": (together - 1) / counts[types],
        "pair share of next": (together - 1) / counts[following],
        "pair surprise": (together > 1) * np.log(together / expected) / 6,
        **{f"pair cosine {i}": np.append(values, 0) for i, values in enumerate(cosines)},
    }
