"""Find Stanza's models on disk and load them. Stanza is optional, so it is imported on use."""

import json
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

from ...devices import on_gpu
from ...errors import InputError
from ...storage.files import checksum

_PROCESSORS = ("tokenize", "pos", "lemma", "depparse")
_NEEDED = {"pos", "depparse"}
_EMBEDDINGS = ("pretrain", "forward_charlm", "backward_charlm")
_INDEX = "resources.json"


def languages_in(folder: Path) -> list[str]:
    return sorted(path.parent.name for path in folder.glob("*/depparse"))


def load_stanza(lang: str, folder: Path | None) -> Any:
    """A `stanza.Pipeline` of the models in `folder`, or in Stanza's own. Nothing is downloaded."""
    stanza = _import_stanza()
    models = folder or Path(stanza.resources.common.DEFAULT_MODEL_DIR)
    options = {"download_method": None, "logging_level": "ERROR", "use_gpu": on_gpu()}
    try:
        with TemporaryDirectory() as scratch:
            chosen = _downloaded(lang, models) or _home_made(lang, models, Path(scratch))
            return stanza.Pipeline(lang, str(models), **options, **chosen)
    except InputError:
        raise
    except Exception as error:  # Stanza and torch raise all kinds for a missing or damaged file.
        where = f", model_dir={folder.as_posix()!r}" if folder else ""
        reason = f"{type(error).__name__}: {error}".splitlines()[0]
        raise InputError(
            f"Cannot load Stanza's models for {lang!r} from {models} ({reason}). To download "
            f'them, run: python -c "import stanza; stanza.download({lang!r}{where})"'
        ) from None


def fingerprint(pipeline: Any) -> bytes:
    """What a pipeline's output depends on: Stanza's version and each file that it loaded."""
    paths = {key: str(value) for key, value in pipeline.config.items() if key.endswith("_path")}
    sums = {path: checksum(Path(path).resolve()) for path in set(paths.values())}
    files = {key: sums[path] for key, path in paths.items()}
    return json.dumps([_import_stanza().__version__, files], sort_keys=True).encode()


def _import_stanza() -> ModuleType:
    try:
        return import_module("stanza")
    except ImportError as error:
        raise InputError(f"Cannot import Stanza ({error}). Run: pip install stanza") from None


def _downloaded(lang: str, folder: Path) -> dict[str, Any] | None:
    """The options for the language's default package, if the folder's index has the language."""
    index = json.loads((folder / _INDEX).read_bytes()) if (folder / _INDEX).is_file() else {}
    if lang not in index:
        return None
    package = index[index[lang].get("alias", lang)].get("packages", {}).get("default", {})
    if not package.keys() >= _NEEDED:
        raise InputError(f"Stanza has no tagger and parser for {lang!r}. Choose another base.")
    return _options([name for name in _PROCESSORS if name in package])


def _home_made(lang: str, folder: Path, scratch: Path) -> dict[str, Any]:
    """The options for a folder that has no index, and one `LANG/PROCESSOR/*.pt` of each kind."""
    found = {}
    for kind in (*_PROCESSORS, *_EMBEDDINGS):
        paths = [p for p in (folder / lang / kind).glob("*.pt") if "_checkpoint" not in p.name]
        if len(paths) > 1:
            raise InputError(f"{folder / lang / kind} holds several models. Leave one there.")
        if paths:
            found[kind] = str(paths[0])
        elif kind in _NEEDED:
            raise FileNotFoundError(f"no {Path(lang, kind, '*.pt')}")
    processors = [name for name in _PROCESSORS if name in found]
    options = {f"{name}_model_path": found[name] for name in processors}
    for kind in found.keys() & _EMBEDDINGS:
        options |= {f"{name}_{kind}_path": found[kind] for name in processors}
    (index := scratch / _INDEX).write_text("{}")  # Stanza insists on one.
    unlisted = {"resources_filepath": str(index), "allow_unknown_language": True}
    return _options(processors) | options | unlisted


def _options(processors: list[str]) -> dict[str, Any]:
    """The parser asks for a tokenizer and a lemmatizer, so absent ones get stand-ins."""
    options: dict[str, Any] = {"processors": ",".join(_PROCESSORS)}
    if "tokenize" not in processors:
        options["tokenize_pretokenized"] = True
    if "lemma" not in processors:
        options["lemma_use_identity"] = True
    return options
