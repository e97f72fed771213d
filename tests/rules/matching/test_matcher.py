import pickle
import random
import re
from itertools import pairwise, product

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_tallor.rules import And, Matcher, Not, Or, Predicate
from spacy_tallor.rules.scoring import vote_by_span
from spacy_tallor.rules.syntax import parse_condition
from spacy_tallor.text.spans import pack, pairs
from spacy_tallor.text.words import Words, known_types

VOCAB = spacy.blank("en").vocab


def find(condition, *docs, max_width=3):
    words = Words(docs)
    found = Matcher([parse_condition(condition)], max_width)(words)
    return [words.span(*pair).text for spans in found.values() for pair in pairs(spans)]


@pytest.fixture
def example():
    """The example of appendix A.1 of Li et al. (2021), with the lemmas that it assumes."""
    return Doc(
        VOCAB,
        words=["He", "moved", "to", "the", "United", "States", "in", "1916", "."],
        lemmas=["he", "move", "to", "the", "United", "State", "in", "1916", "."],
        pos=["PRON", "VERB", "ADP", "DET", "PROPN", "PROPN", "ADP", "NUM", "PUNCT"],
        heads=[1, 1, 1, 5, 5, 2, 1, 6, 1],
        deps=["nsubj", "ROOT", "prep", "det", "compound", "pobj", "prep", "pobj", "punct"],
    )


AFTER_THE = ["United", "United States", "United States in"]
UP_TO_STATES = ["the United States", "United States", "States"]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('TokenString="united state"', ["United States"]),
        ('PreNgram="the"', AFTER_THE),
        ('PreNgram="to the"', AFTER_THE),
        ('PreNgram="move to the"', AFTER_THE),
        ('PostNgram="in"', UP_TO_STATES),
        ('PostNgram="in 1916"', UP_TO_STATES),
        ('PostNgram="in 1916 ."', UP_TO_STATES),
        ('POSTag="propn propn"', ["United States"]),
        ('DependencyRel="to"', UP_TO_STATES),
        ('DependencyRel="move||to"', UP_TO_STATES),
        ('PreNgram="the" and PostNgram="in"', ["United States"]),
        ('PreNgram="move to the" and POSTag="PROPN PROPN"', ["United States"]),
        ('POSTag="PROPN PROPN" and PostNgram="in 1916"', ["United States"]),
        ('DependencyRel="move||to" and POSTag="PROPN PROPN"', ["United States"]),
        ('DependencyRel="to||move"', []),
        ('TokenString="move"', []),
    ],
)
def test_united_states(example, condition, expected):
    assert find(condition, example) == expected


def test_each_word_matches_by_text_or_by_lemma():
    doc = Doc(VOCAB, ["arms", "dealers"], lemmas=["arm", "dealer"], pos=["NOUN", "NOUN"])
    assert find('TokenString="arms dealer"', doc) == ["arms dealers"]


def test_an_untagged_word_has_no_tag():
    assert find('POSTag="NOUN"', Doc(VOCAB, ["a", "b", "c"], pos=["", "NOUN", ""])) == ["b"]


def test_nothing_reaches_into_the_next_doc():
    docs = Doc(VOCAB, ["new"]), Doc(VOCAB, ["york"])
    assert find('TokenString="new york" or PreNgram="new" or PostNgram="york"', *docs) == []


def test_vote():
    one, two, three = pack([0, 1, 2], [1, 2, 3])
    spans = np.array([one, one, one, two, two, three])
    voted, _ = vote_by_span(spans, np.array([0, 1, 1, 0, 1, 1]), 2)
    assert voted.spans.tolist() == [one, two, three]
    assert voted.labels.tolist() == [1, 0, 1]
    assert voted.scores.tolist() == pytest.approx([2 / 3, 1 / 2, 1])


# The naive matcher below follows docs/rules.md, span by span, and uses only spaCy's own objects.


def squeeze(text):
    return re.sub(r" (?![a-z0-9])|(?<![a-z0-9]) ", "", " ".join(text.lower().split()))


def spellings(tokens, nouns_only=False):
    choices = []
    for token in tokens:
        forms = {token.text}
        if not nouns_only or token.pos_ in ("NOUN", "PROPN"):
            forms.add(token.lemma_)
        gap = " " * token.doc.text[: token.idx][-1:].isspace()
        choices.append([gap + form for form in forms])
    return {squeeze("".join(choice)) for choice in product(*choices)}


def governors(token):
    chain = []
    while len(chain) < 2 and token.head != token and not token.head.is_space:
        token = token.head
        chain = [token, *chain]
        yield "||".join(word.text for word in chain).lower()
        yield "||".join(word.lemma_ for word in chain).lower()


def holds(condition, tokens, start, end):
    match condition:
        case Not(operand):
            return not holds(operand, tokens, start, end)
        case And(operands):
            return all(holds(operand, tokens, start, end) for operand in operands)
        case Or(operands):
            return any(holds(operand, tokens, start, end) for operand in operands)
        case Predicate("TokenString", value):
            return squeeze(value) in spellings(tokens[start:end], nouns_only=True)
        case Predicate("PreNgram", value):
            return any(squeeze(value) in spellings(tokens[i:start]) for i in range(start))
        case Predicate("PostNgram", value):
            stops = range(end + 1, len(tokens) + 1)
            return any(squeeze(value) in spellings(tokens[end:i]) for i in stops)
        case Predicate("POSTag", value):
            return value.split() == [token.pos_ for token in tokens[start:end]]
        case Predicate("DependencyRel", value):
            return value.lower() in governors(tokens[end - 1])


def terms(condition):
    if isinstance(condition, Predicate):
        return [condition] if condition.kind == "TokenString" else []
    operands = [condition.operand] if isinstance(condition, Not) else condition.operands
    return [term for operand in operands for term in terms(operand)]


def naive_matches(condition, docs, max_width):
    for number, doc in enumerate(docs):
        tokens = [token for token in doc if not token.is_space]
        for start, end in product(range(len(tokens) + 1), repeat=2):
            if start >= end:
                continue
            first, last = tokens[start], tokens[end - 1]
            tried = (end - start <= max_width and first.sent == last.sent) or any(
                holds(term, tokens, start, end) for term in terms(condition)
            )
            if tried and holds(condition, tokens, start, end):
                yield number, first.i, last.i + 1


LEMMAS = {"a": "a", "A": "a", "b": "b", "bs": "b", "ab": "ab", "-": "-", "\xa0": "\xa0"}
TAGS = ["NOUN", "VERB"]


def random_doc(rng):
    words = rng.choices(list(LEMMAS), k=rng.randrange(8))
    heads, root = [], 0
    for position in range(len(words)):
        root = position if rng.random() < 0.2 else root
        heads.append(root if root == position else rng.randrange(root, position))
    if rng.random() < 0.5:
        heads = [len(words) - 1 - head for head in reversed(heads)]
    return Doc(
        VOCAB,
        words,
        spaces=[rng.random() < 0.7 for _ in words],
        lemmas=[LEMMAS[word] for word in words],
        pos=rng.choices(TAGS, k=len(words)),
        heads=heads,
        deps=["ROOT" if head == position else "dep" for position, head in enumerate(heads)],
    )


def random_condition(rng, depth):
    if depth and rng.random() < 0.75:
        operands = tuple(random_condition(rng, depth - 1) for _ in range(rng.choice([2, 2, 3])))
        return rng.choice([Not(operands[0]), And(operands), Or(operands)])
    kind = rng.choice(["TokenString", "PreNgram", "PostNgram", "POSTag", "DependencyRel"])
    parts = TAGS if kind == "POSTag" else ["a", "B", "bs", "ab", "-"]
    glue = "||" if kind == "DependencyRel" else " "
    return Predicate(kind, glue.join(rng.choices(parts, k=rng.choice([1, 1, 1, 2, 2, 3]))))


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_a_naive_matcher(seed):
    rng = random.Random(seed)
    docs = [random_doc(rng) for _ in range(4)]
    conditions = [random_condition(rng, rng.randrange(4)) for _ in range(20)]
    max_width = rng.randrange(1, 4)
    words = Words(docs)
    found = Matcher(conditions, max_width)(words)
    assert found
    for position, condition in enumerate(conditions):
        spans = [words.span(*pair) for pair in pairs(found[position])] if position in found else []
        actual = [(docs.index(span.doc), span.start, span.end) for span in spans]
        assert actual == list(naive_matches(condition, docs, max_width)), str(condition)


@pytest.mark.parametrize("term", ["5mg", "5mg/kg", "東京都"])
def test_tokens_may_cut_a_run_of_letters(term):
    doc = Doc(VOCAB, list(term), spaces=[False] * len(term))
    assert find(f'TokenString="{term}"', doc) == [term]
    assert find(f'TokenString="{term}"', Doc(VOCAB, list(term))) == []


def test_readings_that_spell_the_same_do_not_multiply():
    doc = Doc(VOCAB, ["!!"] * 60, lemmas=["!"] * 60)
    assert len(find(f'TokenString="{"!" * 119}"', doc)) == 1


def test_docs_may_have_different_vocabs():
    docs = Doc(Vocab(), ["unheardofa"]), Doc(Vocab(), ["unheardofb"])
    condition = 'TokenString="unheardofa" or TokenString="unheardofb"'
    assert find(condition, *docs) == ["unheardofa", "unheardofb"]
    assert Words(docs).text == ["unheardofa", "unheardofb"]


def test_full_caches_change_nothing(monkeypatch):
    monkeypatch.setattr("spacy_tallor.rules.matching.key_hashes._SLOTS", 4)
    monkeypatch.setattr("spacy_tallor.text.words._MAX_KNOWN_TYPES", 4)
    texts = [f"word{number % 50}" for number in range(200)]
    for _ in range(2):
        assert find('TokenString="word7 word8"', Doc(VOCAB, texts)) == ["word7 word8"] * 4
        assert Words([Doc(VOCAB, texts)]).text == texts
        assert len(known_types) <= 4


def test_a_long_term_list_finds_just_its_terms():
    rng = random.Random(0)
    texts = [f"w{rng.randrange(150)}" for _ in range(2000)]
    terms = list({f"w{rng.randrange(150)} w{rng.randrange(150)}" for _ in range(5000)})
    matcher = Matcher([Predicate("TokenString", term) for term in terms], 1)
    spans, positions = pickle.loads(pickle.dumps(matcher)).find(Words([Doc(VOCAB, texts)]))
    found = [(start, terms[i]) for (start, _), i in zip(pairs(spans), positions, strict=True)]
    known = set(terms)
    assert found == [pair for pair in enumerate(map(" ".join, pairwise(texts))) if pair[1] in known]
