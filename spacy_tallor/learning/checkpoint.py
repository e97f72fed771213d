"""The last finished iteration of a run, kept in the cache until the run ends."""

from typing import Any

import numpy as np
import srsly

from ..pipeline.entity_tagger import EntityTagger
from ..rules import Rule
from ..runtime.cache import Cache
from ..text.spans import LabelledSpans
from .loop import Iteration, State

_SPAN_TYPES = (np.int64, np.int64, np.float32)


class Checkpoint:
    def __init__(self, key: str, tagger: EntityTagger, *, with_encoder: bool) -> None:
        """key (str): A digest of all that the run depends on."""
        self._name = f"checkpoint-{key}"
        self._cfg, model = tagger.cfg, tagger.model
        self._parts: list[Any] = [
            model.shims[0],
            *([model.get_ref("tok2vec")] if with_encoder else []),
        ]

    def save(self, state: State) -> None:
        content = {
            "rules": [rule.to_row() for rule in state.rules],
            "spans": [_dump(state.trusted), _dump(state.predictions)],
            "history": [tuple(iteration) for iteration in state.history],
            "cfg": self._cfg,
            "weights": [part.to_bytes() for part in self._parts],
        }
        Cache().write(self._name, srsly.msgpack_dumps(content))

    def load(self) -> State | None:
        """Return the saved state, if there is one, and put its weights in the model."""
        if (stored := Cache().read(self._name)) is None:
            return None
        content: dict = srsly.msgpack_loads(bytes(stored))
        for part, weights in zip(self._parts, content["weights"], strict=True):
            part.from_bytes(weights)
        self._cfg.update(content["cfg"])
        trusted, predictions = (
            LabelledSpans(*map(np.array, columns, _SPAN_TYPES)) for columns in content["spans"]
        )
        history = [Iteration(*values) for values in content["history"]]
        return State(list(map(Rule.from_row, content["rules"])), trusted, predictions, history)

    def discard(self) -> None:
        Cache().remove(self._name)


def _dump(found: LabelledSpans) -> list[list]:
    return [found.spans.tolist(), found.labels.tolist(), found.scores.tolist()]
