"""The fitted scorer: small networks that tag words from features which are relative to seeds."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from ..errors import InputError
from ..models.trigger.crf import find_entities
from ..models.trigger.sentences import Sentences
from ..settings import EncoderSettings
from ..text.spans import LabelledSpans, pack, pairs, unpack, widths
from ..text.words import Floats, Ints, Words
from .features import Features

SHIPPED = Path(__file__).with_name("scorer.safetensors")
# Less likely spans are no candidates.
FLOOR = 0.01

_WIDTH = 40
_DILATIONS = (1, 2, 1)
_BLOCK_WORDS = 4096
_MOST = 5


class Network(nn.Module):
    """The same weights serve every label, so there may be any number. They meet in a maximum."""

    def __init__(self, n_features: int, n_cues: int) -> None:
        super().__init__()
        self.features, self.cues = nn.Linear(n_features, _WIDTH), nn.Linear(n_cues, _WIDTH)
        self.mixers = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in _DILATIONS)
        self.rivals = nn.ModuleList(nn.Linear(_WIDTH, _WIDTH, bias=False) for _ in _DILATIONS)
        self.output = nn.Linear(_WIDTH, 4)
        nn.init.constant_(self.output.bias, -4)

    def forward(self, features: Tensor, cues: Tensor) -> Tensor:
        """From words by labels by features, and words by cues, to each word's BIOES emissions."""
        states = (self.features(features) + self.cues(cues)[:, None]).relu()
        for step, mixer, rivals in zip(_DILATIONS, self.mixers, self.rivals, strict=True):
            windows = torch.cat([states.roll(step, 0), states, states.roll(-step, 0)], dim=2)
            states = states + (mixer(windows) + rivals(states.amax(1))[:, None]).relu() / 2
        return nn.functional.pad(self.output(states).flatten(1), (1, 0))


def tabulate(features: Iterable[Features], rows: Ints, n_labels: int) -> dict[str, np.ndarray]:
    """Each feature of some words, as words by labels."""
    found = {name: values for group in features for name, values in group(rows).items()}
    shape = len(rows), n_labels
    return {name: np.broadcast_to(v.clip(-_MOST, _MOST), shape) for name, v in found.items()}


def prior_key(encoder: EncoderSettings) -> str:
    return f"prior {encoder.name} {encoder.layers}"


@dataclass(frozen=True)
class Scorer:
    """priors (dict[str, Floats]): The weights of a `Prior`, by the `prior_key` of its encoder."""

    networks: nn.ModuleList
    feature_names: list[str]
    cue_names: list[str]
    priors: dict[str, Floats]

    @classmethod
    def load(cls, path: str | Path = SHIPPED) -> "Scorer":
        try:
            with safe_open(path, "pt") as file:
                size, features, cues = json.loads(file.metadata()["layout"])
                state = {name: file.get_tensor(name).float() for name in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not a fitted scorer ({error}).") from None
        priors = {name: state.pop(name).numpy() for name in list(state) if name.startswith("prior")}
        with torch.device("meta"):
            networks = nn.ModuleList(Network(len(features), len(cues)) for _ in range(size))
        networks.load_state_dict(state, assign=True)
        return cls(networks, features, cues, priors)

    def save(self, path: Path) -> None:
        priors = {name: torch.tensor(weights).contiguous() for name, weights in self.priors.items()}
        layout = json.dumps([len(self.networks), self.feature_names, self.cue_names])
        save_file(self.networks.state_dict() | priors, path, {"layout": layout})

    @torch.no_grad()
    def __call__(
        self,
        words: Words,
        features: Sequence[Features],
        cues: Mapping[str, np.ndarray],
        n_labels: int,
    ) -> LabelledSpans:
        """Every span and label whose probability reaches `FLOOR`. A span may have any width."""
        sentences, found, reach = Sentences(words).spans, [], sum(_DILATIONS)
        blocks = unpack(sentences)[0] // _BLOCK_WORDS
        for block in np.split(sentences, np.flatnonzero(np.diff(blocks)) + 1):
            (first, _), (_, last) = pairs(block[[0, -1]])
            rows = np.arange(first - reach, last + reach) % len(words)
            table = tabulate(features, rows, n_labels)
            inputs = [
                torch.from_numpy(np.stack(columns, axis=-1, dtype=np.float32))
                for columns in (
                    [table[name] for name in self.feature_names],
                    [cues[name][rows] for name in self.cue_names],
                )
            ]
            emissions = torch.stack([network(*inputs) for network in self.networks]).mean(0)
            free = np.zeros((emissions.shape[1],) * 2)
            part = find_entities(emissions[reach:-reach].numpy(), free, widths(block), FLOOR)
            found.append(part.moved_to(part.spans + pack(first, first)))
        return LabelledSpans.joined(found)
