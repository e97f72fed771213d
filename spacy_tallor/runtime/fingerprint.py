"""A digest of all that decides what a loaded pipeline finds."""

import inspect
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from spacy.language import Language

from ..models.encoder.word_encoder import is_word_encoder
from ..models.headed import get_head, save_weights
from ..pipeline.entity_tagger import EntityTagger
from .cache import digest
from .encoding import encoder_fingerprint
from .parsing import model_bytes

_LIBRARIES = ("spacy_tallor", "onnxruntime", "spacy", "torch", "transformers")


def pipeline_fingerprint(nlp: Language) -> str | None:
    """The same for each load of a pipeline, or None for one that cannot be saved.

    It is taken from memory, as files may have changed.
    """
    try:
        large = {name: _weights(pipe) for name, pipe in nlp.pipeline if _has_encoder(pipe)}
        content = model_bytes(nlp, [*nlp.disabled, *large])
    except Exception:  # A custom tokenizer or component may raise anything.
        return None
    components = [(name, settings_of(pipe), _source(pipe)) for name, pipe in nlp.pipeline]
    lookups = nlp.vocab.lookups.to_bytes()
    return digest(content, large, lookups, components, *map(version, _LIBRARIES))


def _has_encoder(pipe: Any) -> bool:
    return isinstance(pipe, EntityTagger) and is_word_encoder(pipe.model.get_ref("tok2vec"))


def _weights(tagger: Any) -> str:
    """Read in place, since `to_bytes` would take seconds to copy the encoder several times."""
    encoder = encoder_fingerprint(tagger.model.get_ref("tok2vec"))
    return digest(tagger.cfg, save_weights(get_head(tagger.model)), encoder)


def settings_of(pipe: Any) -> dict[str, Any]:
    """A setting that was changed after loading, such as a threshold, is not in the config."""
    return {
        name: value
        for name, value in getattr(pipe, "__dict__", {}).items()
        if isinstance(value, str | int | float | None) and not name.startswith("_")
    }


def _source(pipe: Any) -> str | None:
    """A user's own component may be nothing but code."""
    with suppress(OSError, TypeError):
        return inspect.getsource(pipe if inspect.isfunction(pipe) else type(pipe))
    return None
