"""Entity tags, one for each word."""

import re
from collections.abc import Iterator, Sequence

TAG = re.compile(r"O|[BIESLU]-\S+")


def tagged_ranges(tags: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """The start, end and label of each entity. IOB1, IOB2, BIOES and BILOU are read alike."""
    start, previous = 0, "O"
    for position, tag in enumerate([*tags, "O"]):
        if not (tag[0] in "IEL" and previous[0] in "BI" and tag[2:] == previous[2:]):
            if previous != "O":
                yield start, position, previous[2:]
            start = position
        previous = tag
