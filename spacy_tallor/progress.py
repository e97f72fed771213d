"""How long jobs tell their caller what they are doing."""

import logging
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

logger = logging.getLogger("spacy_tallor")


class Reporter:
    """Send messages to the `spacy_tallor` logger. The command line's subclass draws bars."""

    def track(self, items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
        yield from items

    def info(self, message: str) -> None:
        logger.info(message)

    def warn(self, message: str) -> None:
        logger.warning(message)
