"""Score a tagger on gold data while it is trained. Nothing that it finds returns to the loop."""

from collections.abc import Sequence

from spacy.language import Language

from ..corpus import Mention, Record
from ..corpus.metrics import Scores, score_records
from ..corpus.record import mentions_of
from ..pipeline.doc_writing import by_doc, to_spans
from ..pipeline.entity_tagger import EntityTagger
from ..progress import Reporter
from ..runtime.encoding import CachedEncoder
from ..text.words import Words


class Monitor:
    """Encodes the gold texts once, unless the encoder itself is being trained."""

    def __init__(
        self, gold: Sequence[Record], base: Language, tagger: EntityTagger, reporter: Reporter
    ) -> None:
        self._gold, self._tagger = gold, tagger
        # The tagger's own pipeline would keep the gold's words in the vocabulary that it ships.
        words = Words(record.tokenize(base) for record in gold)
        self._encoder = CachedEncoder(tagger.model.get_ref("tok2vec"), reporter)
        self._words = self._encoder.encode_words(words)

    def predict(self, *, tuned: bool = False) -> list[dict[Mention, float]]:
        """The mentions that the tagger finds in each gold text, with their scores."""
        tagger, words = self._tagger, self._words
        if tuned:
            words = self._encoder.encode_words(words, store=False)
        found = tagger.find(words)
        mentions = mentions_of(to_spans(words, found, tagger.labels))
        scored = list(zip(mentions, found.scores.tolist(), strict=True))
        return [dict(scored[part]) for part in by_doc(words, found)]

    def score(self, *, tuned: bool) -> Scores:
        return score_records(self._gold, self.predict(tuned=tuned))
