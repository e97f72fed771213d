"""Between labelled spans and a span model's classes: 0 for no entity, then each label."""

import numpy as np
import torch

from ...text.spans import LabelledSpans, count_in, covered, widths
from ...text.words import Floats, Ints, Mask


def span_targets(candidates: Ints, entities: LabelledSpans, n_labels: int) -> Floats:
    """The probability of each class for each candidate. An entity's score is its label's."""
    targets = np.zeros((len(candidates), n_labels + 1), dtype=np.float32)
    classes = entities.labels_of(candidates) + 1
    targets[np.arange(len(candidates)), classes] = entities.scores_of(candidates)
    targets[:, 0] = 1 - targets.sum(axis=1)
    return targets


def is_known(candidates: Ints, entities: LabelledSpans, unlabelled: Mask) -> Mask:
    """Which candidates hold a word of an entity, or one that is known to be in none."""
    open_words = unlabelled & ~covered(entities.spans, len(unlabelled))
    return count_in(candidates, open_words) < widths(candidates)


def span_loss(logits: torch.Tensor, targets: Floats, n_words: int) -> torch.Tensor:
    """Cross-entropy for each word. A span whose targets are all 0 adds nothing."""
    wanted = torch.as_tensor(targets, device=logits.device)
    return torch.nn.functional.cross_entropy(logits, wanted, reduction="sum") / n_words


def best_labels(candidates: Ints, probabilities: Floats, floor: float) -> LabelledSpans:
    """The candidates whose best label has a probability of at least `floor`."""
    scores = probabilities[:, 1:].max(axis=1)
    kept = np.flatnonzero(scores >= floor)
    return LabelledSpans(candidates[kept], probabilities[kept, 1:].argmax(axis=1), scores[kept])
