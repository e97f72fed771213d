"""Find where the keys of many phrases stand in a text."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Generic, TypeVar

Value = TypeVar("Value")

# A run of letters and digits with the gap before it, or any other character.
_PART = re.compile(r" ?[^\W_]+|.")


class PhraseIndex(Generic[Value]):
    """A value for each of some `make_key` strings, which match wherever tokens are cut."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self._values = values
        self._stems = {stem for key in values if not key.isalnum() for stem in _stems(key)}

    def find(
        self, forms: Sequence[tuple[str, ...]], spaced: Sequence[bool], first: int, last: int
    ) -> list[tuple[int, int, Value]]:
        """The start, end and value of each phrase from row `first` to `last`, in reading order.

        forms (Sequence): The keys by which each word may match, so that "arms dealer" finds "arms
            dealers".
        """
        value_of, stems = self._values.get, self._stems
        found = []
        texts: Collection[str]
        for start, texts in enumerate(forms[first:last], first):
            end = start
            while True:
                end += 1
                longer: tuple[str, ...] = ()
                for text in texts:
                    if (value := value_of(text)) is not None:
                        found.append((start, end, value))
                    if text in stems:
                        if end < last:
                            # `joint`, without the cost of a call.
                            gap = spaced[end] and text[-1:].isalnum()
                            for form in forms[end]:
                                longer += (
                                    f"{text} {form}" if gap and form[:1].isalnum() else text + form,
                                )
                    elif end < last and not spaced[end]:
                        # Tokens may cut a run of letters and digits, as in "5" "mg".
                        for form in forms[end]:
                            if form[:1].isalnum() and self._continues(text):
                                longer += (text + form,)
                if not longer:
                    break
                texts = longer if len(longer) == 1 else set(longer)
        return found

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._values)

    def _continues(self, text: str) -> bool:
        if not text[-1:].isalnum():
            return False
        position = bisect_left(self._sorted_keys, text)
        return position < len(self._values) and self._sorted_keys[position].startswith(text)


def _stems(key: str) -> Iterator[str]:
    """The starts of a key that a word can follow after a gap."""
    return accumulate(_PART.findall(key)[:-1])
