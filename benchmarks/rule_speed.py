"""Time `rule_labeler` beside spaCy's `span_ruler`, with learned rules and with a long term list."""

import random
import time
from collections import Counter
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from spacy_tallor import Rule
from spacy_tallor.rules.matching.key_hashes import known_keys
from spacy_tallor.rules.patterns import PatternMaker
from spacy_tallor.text.words import known_types

N_TERMS = 100_000
_MAX_TERM_WORDS = 4
_MAX_TERM_COUNT = 3
_REPEATS = 5
_SECONDS = 3


def measure_rules(docs: list[Doc], rules: list[Rule]) -> tuple[float, float]:
    """Our words a second, and the peer's. It is spared the rules that no pattern can express."""
    make_patterns = PatternMaker(spacy.load("en_core_web_sm", exclude=["parser", "ner"]))
    patterns = [
        {"label": rule.label, "pattern": pattern}
        for rule in rules
        for pattern in make_patterns(rule.condition) or ()
    ]
    return _race(docs, rules, patterns)


def measure_terms(docs: list[Doc], other_texts: list[str]) -> tuple[float, float]:
    """Our words a second, and the peer's, with terms that are drawn from other texts."""
    terms = draw_terms(other_texts)
    rules = [Rule.for_term(term, "TERM") for term in terms]
    return _race(docs, rules, [{"label": "TERM", "pattern": term} for term in terms])


def draw_terms(texts: list[str]) -> list[str]:
    """Rare phrases that start and end in a content word, topped up with made-up pairs of them."""
    counts: Counter[str] = Counter()
    for doc in spacy.blank("en").pipe(texts):
        words = [token.text_with_ws.lower() for token in doc]
        edges = [token.is_alpha and not token.is_stop for token in doc]
        counts.update(
            " ".join("".join(words[first : last + 1]).split())
            for first in range(len(doc))
            for last in range(first, min(first + _MAX_TERM_WORDS, len(doc)))
            if edges[first] and edges[last]
        )
        if len(counts) > 2 * N_TERMS:
            break
    rare = [term for term, count in counts.items() if count <= _MAX_TERM_COUNT]
    shuffler = random.Random(0)
    shuffler.shuffle(rare)
    pairs = (" ".join(shuffler.sample(rare, 2)) for _ in range(N_TERMS - len(rare)))
    return [*rare[:N_TERMS], *pairs]


def add_both(nlp: Language, rules: list[Rule], patterns: list[Any]) -> tuple[Any, Any]:
    """Both write `doc.spans` and `doc.ents`."""
    settings = {"phrase_matcher_attr": "LOWER", "annotate_ents": True}
    ruler: Any = nlp.add_pipe("span_ruler", config=settings)
    ruler.add_patterns(patterns)
    labeler: Any = nlp.add_pipe("rule_labeler")
    labeler.add_rules(rules)
    return labeler, ruler


def _race(docs: list[Doc], rules: list[Rule], patterns: list[Any]) -> tuple[float, float]:
    nlp = spacy.blank("en")
    stored = DocBin(["LEMMA", "POS", "HEAD", "DEP"], docs=docs)
    ours, peers = (_best_rate(pipe, stored, nlp) for pipe in add_both(nlp, rules, patterns))
    return ours, peers


def _best_rate(component: Any, stored: DocBin, nlp: Language) -> float:
    """Each repeat forgets all words, warms up on a third of fresh Docs, and times the rest."""
    rates: list[float] = []
    deadline = time.perf_counter() + _SECONDS
    while not rates or (len(rates) < _REPEATS and time.perf_counter() < deadline):
        docs = list(stored.get_docs(nlp.vocab))
        known_types.clear()
        known_keys.fill(0)
        list(component.pipe(docs[: len(docs) // 3]))
        start = time.perf_counter()
        timed = list(component.pipe(docs[len(docs) // 3 :]))
        rates.append(sum(map(len, timed)) / (time.perf_counter() - start))
    return max(rates)
