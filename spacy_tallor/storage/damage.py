"""Say in one line which file of a saved pipeline is damaged."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import srsly
from spacy.tokenizer import Tokenizer
from spacy.util import load_config, load_meta
from spacy.vocab import Vocab

from ..errors import InputError

_REASON_CHARACTERS = 160


def damaged(path: Path, reason: str) -> InputError:
    state = f"is cut short or damaged ({reason})" if path.exists() else "is missing"
    return InputError(f"{path} {state}. Copy the pipeline again, or train it again.")


def in_brief(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":")[:_REASON_CHARACTERS]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blame the file for a failure inside. Its parsers raise errors of every kind."""
    try:
        yield
    except (InputError, ImportError, MemoryError, PermissionError):
        raise
    except Exception as error:
        raise damaged(path, in_brief(error)) from error


def check_config(path: Path, written: str = "") -> None:
    """What is left of a config may well parse, and spaCy would fill in its defaults.

    written (str): Its text when it was saved, if that is known. Users may edit it since.
    """
    with reading(path):
        text = path.read_text(encoding="utf-8")
        if written.startswith(text) and text.strip() != written.strip():
            raise damaged(path, f"{len(text):,} of {len(written):,} characters are left")
        config = load_config(path)
        for name in config["nlp"]["pipeline"]:
            component = config["components"][name]
            is_tagger = component.get("factory") in ("span_tagger", "dep_trigger_ner")
            if is_tagger and "tok2vec" not in component["model"]:
                raise damaged(path, f"it lacks [components.{name}.model.tok2vec]")


def check_files(folder: Path) -> None:
    """Read each file that spaCy or its components save, to learn why a pipeline did not load."""
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        if read := _READERS.get(path.name):
            with reading(path):
                read(path)


def _read_json(path: Path) -> object:
    return json.loads(path.read_bytes())


def _read_msgpack(path: Path) -> object:
    return srsly.msgpack_loads(path.read_bytes())


_READERS: dict[str, Callable[[Path], object]] = {
    "config.cfg": check_config,
    "meta.json": load_meta,
    "tokenizer": lambda path: Tokenizer(Vocab()).from_disk(path),
    "vectors": lambda path: np.load(path, allow_pickle=False),
    "patterns.jsonl": lambda path: list(srsly.read_jsonl(path)),
    **dict.fromkeys(("cfg", "strings.json", "vectors.cfg"), _read_json),
    **dict.fromkeys(("key2row", "lookups.bin", "model", "moves"), _read_msgpack),
}
