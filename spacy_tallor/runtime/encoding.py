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
from ..settings import MASK_SLOT, TERM_SLOT, EncoderSettings, Settings
from ..text.vectors import EncodedWords, Table
from ..text.words import Words
from .cache import Cache, digest
from .workers import map_in_order, workers_use_gpu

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


class Encoders:
    """Loads each encoder of a run when it is needed, and encodes no words with it twice."""

    def __init__(self, settings: Settings, reporter: Reporter) -> None:
        self._settings, self._reporter = settings, reporter
        self._loaded: dict[str, CachedEncoder] = {}
        self._encoded: dict[tuple[str, Words], EncodedWords] = {}

    def adopt(self, chosen: EncoderSettings, encoder: Encoder) -> CachedEncoder:
        """Use one that is loaded already, such as the tagger's."""
        return self._loaded.setdefault(str(chosen), CachedEncoder(encoder, self._reporter))

    def encode(self, words: Words, chosen: EncoderSettings) -> EncodedWords:
        if (key := (str(chosen), words)) not in self._encoded:
            model = build_word_encoder(chosen.name, chosen.layers, int8=self._settings.tagger.int8)
            encoder = self._loaded.get(str(chosen)) or CachedEncoder(model, self._reporter)
            self._encoded[key] = encoder.encode_words(words)
        return self._encoded[key]

    def probe(self) -> Callable[[list[str]], np.ndarray] | None:
        probe = self._settings.probe
        if not (self._settings.likeness.enabled and probe.enabled):
            return None
        encoder = CachedEncoder(build_word_encoder(probe.name, [_TOP_LAYER]), self._reporter)
        ask = partial(encoder.probe_terms, template=probe.template)
        ask([], store=False)  # Fails now, and not after the encoding, if the model has no mask.
        return ask
