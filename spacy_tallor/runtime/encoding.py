"""Run the encoders over a corpus once, and keep the vectors in the cache."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

import numpy as np

from ..devices import on_gpu
from ..errors import InputError
from ..models.encoder.windows import PieceBatch, Pieces, batch_windows, split_pieces
from ..models.encoder.word_encoder import (
    Encoder,
    arithmetic,
    batch_words,
    build_word_encoder,
    encode_batch,
    hf_objects,
)
from ..progress import Reporter
from ..settings import MASK_SLOT, TERM_SLOT, Settings
from ..text.vectors import EncodedWords, Table
from ..text.words import Words
from .cache import Cache, digest
from .workers import map_in_order, workers_use_gpu

# Maps a vocabulary, and then some further spellings, to one vector for each.
Probe = Callable[[list[str], list[str]], np.ndarray]

_TOP_LAYER = 999
_BATCHES_TO_REPAY_WORKER = 20


class CachedEncoder:
    """An encoder whose results are stored under its weights and the exact pieces that it read."""

    def __init__(self, encoder: Encoder, reporter: Reporter) -> None:
        if workers_use_gpu() and not on_gpu():
            raise InputError("To encode on Ray's GPUs, call `use_gpu` in this process too.")
        encoder.initialize()
        self._encoder = encoder
        self._reporter = reporter

    @cached_property
    def fingerprint(self) -> str:
        return encoder_fingerprint(self._encoder)

    def encode_words(self, words: Words, *, store: bool = True) -> EncodedWords:
        """With each word's vector in its context, in half precision."""
        batches = list(batch_words(self._encoder, words))
        vectors = self._encode(batches, np.arange(len(words)), "Encoding the text", store)
        return EncodedWords(words, vectors)

    def probe_terms(self, terms: Sequence[str], template: str, *, store: bool = True) -> np.ndarray:
        """For each term, the state at the mask of a template such as "{term} and other {mask}."."""
        tokenizer = hf_objects(self._encoder).tokenizer
        if tokenizer.mask_token_id is None:
            raise InputError("The probe has no mask token. Choose a masked language model.")
        slots = template.replace(TERM_SLOT, f" {TERM_SLOT} ").replace(MASK_SLOT, f" {MASK_SLOT} ")
        parts = slots.split()
        term_at, mask_at = parts.index(TERM_SLOT), parts.index(MASK_SLOT)
        frame = split_pieces(tokenizer, parts)
        frame[mask_at] = [tokenizer.mask_token_id]
        pieces: list[Pieces] = frame * len(terms)
        pieces[term_at :: len(frame)] = split_pieces(tokenizer, terms)
        windows = [range(i, i + len(frame)) for i in range(0, len(pieces), len(frame))]
        destinations = np.full(len(pieces), -1)
        destinations[mask_at :: len(frame)] = np.arange(len(terms))
        batches = list(batch_windows(tokenizer, pieces, windows))
        return self._encode(batches, destinations, "Probing the terms", store)[:]

    def _encode(
        self, batches: list[PieceBatch], destinations: np.ndarray, description: str, store: bool
    ) -> Table:
        """Put each word's vector in the row that `destinations` gives it, or nowhere for -1."""
        width = self._encoder.get_dim("nO")
        job = partial(_encode_in_half_precision, self._encoder)

        def gather(results: Iterable[np.ndarray]) -> np.ndarray:
            vectors = np.empty((np.count_nonzero(destinations >= 0), width), dtype=np.float16)
            for batch, result in zip(batches, results, strict=True):
                rows = destinations[batch.rows]
                vectors[rows[rows >= 0]] = result[rows >= 0]
            return vectors

        def encode() -> np.ndarray:
            results = map_in_order(job, batches, repays=len(batches) // _BATCHES_TO_REPAY_WORKER)
            return gather(self._reporter.track(results, description, len(batches)))

        # What is not worth storing is not worth starting workers for.
        if not store or not batches:
            return gather(map(job, batches))
        inputs = (array for b in batches for array in (b.ids, b.owners, b.rows))
        name = f"vectors-{digest(self.fingerprint, destinations, *inputs)}"
        return Cache().fetch_vectors(name, width, encode)


def encoder_fingerprint(encoder: Encoder) -> str:
    weights = hf_objects(encoder).transformer.state_dict()
    # An unused pooler that the checkpoint lacks is filled at random on each load.
    used = [w.cpu().numpy() for name, w in weights.items() if not name.startswith("pooler")]
    return digest(encoder.layers[0].attrs["layers"], *used, *arithmetic(encoder))


def _encode_in_half_precision(encoder: Encoder, batch: PieceBatch) -> np.ndarray:
    return encode_batch(encoder, batch).astype(np.float16, copy=False)


def load_probe(settings: Settings, reporter: Reporter) -> Probe | None:
    """Only the vocabulary's answers are cached, so that editing a seed does not outdate them."""
    if not (settings.likeness.enabled and settings.probe.weight):
        return None
    encoder = CachedEncoder(build_word_encoder(settings.probe.name, [_TOP_LAYER]), reporter)
    ask = partial(encoder.probe_terms, template=settings.probe.template)
    ask([], store=False)  # Fails now, and not after the encoding, if the model has no mask.
    return lambda vocabulary, others: np.vstack([ask(vocabulary), ask(others, store=False)])
