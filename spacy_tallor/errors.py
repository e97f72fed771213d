"""The one error that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something that the user supplied cannot be used. The message says what to change."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Start the message of any `InputError` raised inside with where it arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
