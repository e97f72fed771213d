import math

import numpy as np
import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_tallor.rules import Matcher, Rule
from spacy_tallor.rules.proposal import describe, possible_kinds, propose
from spacy_tallor.rules.scoring import count_agreement, most_confident, rlogf, take_best
from spacy_tallor.text.spans import LabelledSpans, pack
from spacy_tallor.text.words import Words

UNITED_STATES = LabelledSpans.certain([pack(4, 6)], [0])


@pytest.fixture
def example():
    doc = Doc(
        Vocab(),
        words=["He", "moved", "to", "the", "United", "States", "in", "1916", "."],
        lemmas=["he", "move", "to", "the", "united", "state", "in", "1916", "."],
        pos=["PRON", "VERB", "ADP", "DET", "PROPN", "PROPN", "ADP", "NUM", "PUNCT"],
        heads=[1, 1, 1, 5, 5, 2, 1, 6, 1],
        deps=["nsubj", "ROOT", "prep", "det", "compound", "pobj", "prep", "pobj", "punct"],
    )
    return Words([doc])


def test_the_papers_example_gives_the_papers_predicates(example):
    assert describe(example, 4, 6) == {
        "TokenString": ["united state"],
        "PreNgram": ["the", "to the", "move to the"],
        "PostNgram": ["in", "in 1916", "in 1916 ."],
        "POSTag": ["PROPN PROPN"],
        "DependencyRel": ["to", "move||to"],
    }


def test_every_proposal_matches_the_span_that_it_came_from(example):
    conditions = list(propose(example, UNITED_STATES, min_support=1))
    assert len(conditions) == 1 + 3 * 3 + 3 + 3 + 2
    found = Matcher(conditions, max_width=5)(example)
    assert all(pack(4, 6) in found[i] for i in range(len(conditions)))
    assert not list(propose(example, UNITED_STATES, min_support=2))


def test_context_ends_with_the_document_and_kinds_follow_the_annotations():
    words = Words(Doc(Vocab(), words=text.split()) for text in ("a b", "c d", "e"))
    values = describe(words, 2, 3)
    assert (values["PreNgram"], values["PostNgram"]) == ([], ["d"])
    assert possible_kinds(words) == [("TokenString",), ("PreNgram", "PostNgram")]


def test_rlogf():
    scores = rlogf(np.array([8, 3, 1, 0]), np.array([10, 3, 1, 0]))
    assert scores == pytest.approx([0.8 * 3, math.log(3) / math.log(2), 0, 0])


def test_agreement_counts_unlabelled_matches_against_a_rule():
    spans = pack(np.arange(5), np.arange(5) + 1)
    entities = LabelledSpans.certain(spans[:4], [1, 1, 0, 1])
    counts = count_agreement([spans, spans[2:3]], entities, 2)
    assert [column.tolist() for column in counts] == [[1, 0], [3, 1], [5, 1]]


def test_each_label_keeps_its_own_share():
    scores = np.array([*np.linspace(0.9, 0.99, 10), *np.linspace(0.6, 0.51, 10)], np.float32)
    entities = LabelledSpans(np.arange(20), np.repeat([0, 1], 10), scores)
    assert most_confident(entities, 0.7).spans.tolist() == list(range(3, 17))


@pytest.mark.parametrize(
    ("strategy", "taken"), [("entity", [0, 2]), ("rule", [0, 3]), ("both", [0, 2, 3, 4])]
)
def test_strategies(strategy, taken):
    lines = [
        'TokenString="a" -> X',
        'TokenString="b" -> X',
        'TokenString="c" -> Y',
        'PreNgram="d" and POSTag="NOUN" -> X',
        'PreNgram="e" and POSTag="NOUN" -> Y',
    ]
    rules = list(map(Rule.parse, lines))
    assert list(take_best(rules, 1, strategy)) == [rules[i] for i in taken]
