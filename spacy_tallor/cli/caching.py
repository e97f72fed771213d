"""The command that looks after the cache."""

from typing import Annotated

from rich.filesize import decimal
from typer import Option, echo


def cache(
    clear: Annotated[
        bool, Option("--clear", help="Delete the entries, and no other file.")
    ] = False,
) -> None:
    """Show the cache's folder and size, or clear it."""
    from ..runtime.cache import cache_info, clear_cache

    if clear:
        echo(f"Freed {decimal(clear_cache().size)}.")
    info = cache_info()
    echo(f"Folder: {info.folder}\nEntries: {info.entries:,}\nSize: {decimal(info.size)}")


COMMANDS = [cache]
