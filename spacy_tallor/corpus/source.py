"""The path of a corpus, with what the file cannot say about itself."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Source(os.PathLike[str]):
    """A corpus path with the options to read it by. It serves wherever such a path does.

    format (str | None): The format's name, such as "csv". By default the file tells it.
    encoding (str | None): The name of its text encoding. By default UTF-8.
    text_column (str | None): The table's column, or the JSON key, that holds the text.
    """

    path: str | os.PathLike[str]
    format: str | None = None
    encoding: str | None = None
    text_column: str | None = None

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return os.fspath(self.path)


def option(name: str, value: str) -> str:
    """Tell every kind of caller how to set a field of `Source`."""
    return (
        f"--{name.replace('_', '-')} {value} (in Python, Source(path, {name}={value!r}); for a "
        "second corpus, such as --dev, give the option to `tallor convert` first)"
    )
