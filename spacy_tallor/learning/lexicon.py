"""What the corpus as a whole says about its terms, before any tagger is trained."""

import numpy as np

from ..spans import LabelledSpans
from ..words import Words
from .capitals import Capitals
from .encoding import Probe
from .likeness import Likeness, SeedTerms, judge_heads
from .phrases import Phrases
from .settings import Settings
from .term_space import TermSpace
from .terms import Terms


class Lexicon:
    """terms (Terms): The corpus's noun phrases and their parts.

    names (LabelledSpans): The phrases around the words that are like the seeds.
    doubtful (Mask): The words that may be in a name, and so must not be taught as negatives.
    """

    def __init__(
        self,
        words: Words,
        vectors: np.ndarray,
        matches: LabelledSpans,
        n_labels: int,
        probe: Probe | None,
        settings: Settings,
    ) -> None:
        self.terms = terms = Terms(words, matches.spans)
        seeds = SeedTerms(terms, matches, n_labels)
        extra = [t for t in np.unique(terms.id_of(matches.spans)) if t not in terms.vocabulary]
        heads = np.array([*terms.vocabulary, *extra], dtype=np.int64)
        space = TermSpace(terms, vectors, heads)
        capitals = Capitals(terms)
        proper = capitals.expected(seeds.weights) & settings.likeness.capitals
        likeness = Likeness.unknown(terms)
        self.doubtful = terms.nominal
        if settings.likeness.enabled:
            spellings = list(terms.vocabulary.values()), [terms.spell(term) for term in extra]
            probed = probe(*spellings) if probe else None
            judged = space.judge(probed, settings.probe.weight, settings.likeness.neighbours)
            likeness = judge_heads(terms, heads, judged, seeds, capitals, proper, settings.likeness)
            self.doubtful = likeness.margins[terms.of_word] > -settings.likeness.doubt
        phrases = Phrases(terms, space, seeds, likeness, capitals, proper)
        self.widen = phrases.widen if settings.phrases.enabled else lambda found: found
        found = LabelledSpans(terms.spans, likeness.labels[terms.ids], likeness.margins[terms.ids])
        found = found[found.scores > 0]
        found = found[~proper[found.labels] | capitals.marked[found.spans >> 32]]
        self.names = self.widen(found).pooled(n_labels).longest_first()
