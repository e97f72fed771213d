"""Score a tagger on gold data while it is trained. Nothing that it finds returns to the loop."""

from collections.abc import Sequence

from spacy.language import Language

from ..corpus import Mention, Record
from ..corpus.record import mentions_of
from ..metrics import Scores, score_mentions
from ..models.headed import get_head
from ..models.targets import best_labels
from ..pipeline.annotate import by_doc, to_spans
from ..pipeline.span_tagger import SpanTagger
from ..progress import Reporter
from ..words import Words
from .encoding import CachedEncoder
from .head_training import HeadTrainer
from .settings import Settings


class Monitor:
    """Encodes the gold texts once, unless the encoder itself is being trained."""

    def __init__(
        self,
        gold: Sequence[Record],
        base: Language,
        tagger: SpanTagger,
        settings: Settings,
        reporter: Reporter,
    ) -> None:
        self._gold, self._tagger, self._settings = gold, tagger, settings
        # The tagger's own pipeline would keep the gold's words in the vocabulary that it ships.
        self._words = Words(record.tokenize(base) for record in gold)
        self._encoder = CachedEncoder(tagger.model.get_ref("tok2vec"), reporter)
        self._vectors = self._encoder.encode_words(self._words)

    def predict(self, *, tuned: bool = False) -> list[tuple[Mention, ...]]:
        """The mentions that the tagger finds in each gold text."""
        tagger, words = self._tagger, self._words
        vectors = self._encoder.encode_words(words, store=False) if tuned else self._vectors
        candidates = tagger.candidates(words)
        head = get_head(tagger.model)
        scorer = HeadTrainer(head, words, vectors, candidates, self._settings.tagger)
        found = tagger.decode(words, best_labels(candidates, scorer.predict(), 0.5))
        parts = by_doc(words, found)
        return [mentions_of(to_spans(words, found[part], tagger.labels)) for part in parts]

    def score(self, *, tuned: bool) -> Scores:
        truths = (record.mentions or () for record in self._gold)
        return score_mentions(zip(self.predict(tuned=tuned), truths, strict=True))
