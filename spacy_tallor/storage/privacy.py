"""Keep the user's words and folders out of a saved pipeline."""

import re
from collections.abc import Callable, Iterator, Mapping
from copy import copy, deepcopy
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from spacy.vocab import Vocab

# No model on the Hub can have this name, so it is never downloaded by mistake.
LOCAL_ENCODER = "a local folder"

_CALLBACK = "spacy_tallor.private_copy.v1"
_ENCODERS = ("spacy_tallor.WordEncoder.", "spacy_tallor.PieceEmbed.")
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_VARIABLE = re.compile(r"\$\{([\w.:]+)\}")


def keep_private(nlp: Language, component: str) -> None:
    """Drop the folder of a component's loaded encoder, and have `spacy train` save no words."""
    if component in nlp.component_names:
        _hide_encoders(nlp.get_pipe_config(component), nlp.config)
    training = nlp.config["training"]
    training["before_to_disk"] = training.get("before_to_disk") or {"@callbacks": _CALLBACK}


@registry.callbacks(_CALLBACK)
def make_private_copy() -> Callable[[Language], Language]:
    """For `before_to_disk` under [training]: save neither the corpus's words nor its paths."""
    return _private_copy


def hide_source(transformer: Any) -> None:
    """Transformers notes the folder that a model came from, even a temporary one, in its config."""
    transformer.config.name_or_path = ""


def _private_copy(nlp: Language) -> Language:
    """It shares the components, and is only fit to be saved."""
    for name in nlp.component_names:
        _hide_encoders(nlp.get_pipe_config(name), nlp.config)
    twin = copy(nlp)
    twin.vocab = Vocab(strings=list(_needed_strings(nlp)), lookups=nlp.vocab.lookups)
    # A Vocab and its vectors share their strings, so the twin needs vectors of its own.
    vectors: Any = copy(nlp.vocab.vectors)
    vectors.name, vectors.strings = nlp.vocab.vectors.name, twin.vocab.strings
    twin.vocab.vectors = vectors
    twin.config = config = deepcopy(nlp.config)
    needed = set(_VARIABLE.findall(str([config["nlp"], config["components"]])))
    paths = config.get("paths", {})
    places = [(paths, key) for key in paths if f"paths.{key}" not in needed]
    for corpus in _sections(config.get("corpora", {})):
        places += [(corpus, key) for key in ("path", "base") if key in corpus]
    for section, key in places:
        if isinstance(value := section[key], str) and _is_local(value.removeprefix("stanza:")):
            section[key] = None
    return twin


def _needed_strings(nlp: Language) -> Iterator[str]:
    """spaCy's other strings come back as the tokenizer and the components are loaded."""
    for _, pipe in nlp.components:
        yield from (label for label in getattr(pipe, "labels", ()) if isinstance(label, str))
    strings = nlp.vocab.strings
    yield from (strings[key] for key in getattr(nlp.vocab.vectors, "key2row", ()) if key in strings)


def _hide_encoders(component: dict[str, Any], config: dict[str, Any]) -> None:
    for layer in _sections(component):
        if str(layer.get("@architectures")).startswith(_ENCODERS):
            section, key = layer, "name"
            while variable := _VARIABLE.fullmatch(section[key]):
                *parents, key = re.split("[.:]", variable[1])
                section = config
                for parent in parents:
                    section = section[parent]
            if _is_local(section[key]) or not _HUB_NAME.fullmatch(section[key]):
                section[key] = LOCAL_ENCODER


def _sections(section: Any) -> Iterator[Any]:
    if isinstance(section, Mapping):
        yield section
        for value in section.values():
            yield from _sections(value)


def _is_local(path: str) -> bool:
    return path.startswith("~") or Path(path).exists()
