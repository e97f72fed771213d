"""Train a tagger's head alone, on word vectors that were computed once."""

import numpy as np
import torch
from torch import Tensor

from ..models.heads import SpanHead
from ..models.span_batches import SpanBatch, SpanBatcher
from ..words import Floats, Ints, Words
from .settings import TaggerSettings

_MAX_BATCH_WORDS = 1024
# A small corpus gets smaller batches and then more epochs, so that it has this many steps.
_MIN_BATCH_WORDS = 256
_MIN_STEPS = 200
_PREDICT_WORDS = 2048
_SAMPLE_WORDS = 10_000
_WEIGHT_DECAY = 0.05
_MAX_GRADIENT = 5.0


class HeadTrainer:
    def __init__(
        self,
        head: SpanHead,
        words: Words,
        vectors: np.ndarray,
        candidates: Ints,
        settings: TaggerSettings,
    ) -> None:
        self.head = head
        self.vectors = vectors
        self.candidates = candidates
        self._batcher = SpanBatcher(words, settings.max_width)
        self._settings = settings

    def fit_inputs(self) -> None:
        self.head.fit_inputs(self._tensor(self.vectors[:: len(self.vectors) // _SAMPLE_WORDS + 1]))

    def fit(self, targets: Ints, rates: Floats, rng: np.random.Generator) -> None:
        """Train on each candidate's class, sampled at its rate in each epoch."""
        settings, n_words = self._settings, len(self.vectors)
        size = np.clip(n_words * settings.epochs // _MIN_STEPS, _MIN_BATCH_WORDS, _MAX_BATCH_WORDS)
        epochs = max(settings.epochs, _MIN_STEPS // (n_words // size + 1))
        parameters = list(self.head.parameters())
        optimizer = torch.optim.AdamW(parameters, weight_decay=_WEIGHT_DECAY, fused=True)
        self.head.train()
        self.head.dropout.p = settings.dropout
        for epoch in range(epochs):
            chosen = np.flatnonzero(rng.random(len(rates), dtype=np.float32) < rates)
            batches = list(self._batcher(self.candidates[chosen], size, rng))
            for step, batch in enumerate(batches):
                progress = (epoch + (step + 0.5) / len(batches)) / epochs
                optimizer.param_groups[0]["lr"] = settings.learn_rate * one_cycle(progress)
                optimizer.zero_grad()
                logits = self._logits(batch)
                classes = torch.as_tensor(targets[chosen[batch.members]], device=logits.device)
                torch.nn.functional.cross_entropy(logits, classes).backward()
                torch.nn.utils.clip_grad_norm_(parameters, _MAX_GRADIENT)
                optimizer.step()

    @torch.inference_mode()
    def predict(self) -> Floats:
        """The probability of each class for each candidate."""
        self.head.eval()
        batches = self._batcher(self.candidates, _PREDICT_WORDS)
        return torch.cat([self._logits(batch).softmax(1).cpu() for batch in batches]).numpy()

    def _logits(self, batch: SpanBatch) -> Tensor:
        return self.head(self._tensor(self.vectors[batch.rows]), batch)

    def _tensor(self, vectors: np.ndarray) -> Tensor:
        return torch.tensor(vectors, device=self.head.center.device).float()


def one_cycle(progress: float) -> float:
    """A factor that rises to 1 in the first tenth of a run, and falls to 0 at its end."""
    return min(progress / 0.1, (1 - progress) / 0.9)
