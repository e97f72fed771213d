import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from spacy_tallor.text.spans import pack
from spacy_tallor.text.triggers import find_triggers
from spacy_tallor.text.words import Words

VOCAB = spacy.blank("en").vocab
POS = {
    **dict.fromkeys(["is", "was"], "AUX"),
    **dict.fromkeys(["in", "of", "from", "under", "out", "by"], "ADP"),
    "because": "SCONJ",
}

# A text, with "_" for a blank token, and then each token's head and label: spaCy's, and UD's.
TREES = {
    "preposition": (
        "Alice was born in Beijing .",
        "2:nsubjpass 2:auxpass 2:ROOT 2:prep 3:pobj 2:punct",
        "2:nsubj:pass 2:aux:pass 2:ROOT 4:case 2:obl 2:punct",
    ),
    "nested phrases": (
        "Owls nest in barns of old farms",
        "1:nsubj 1:ROOT 1:prep 2:pobj 3:prep 6:amod 4:pobj",
        "1:nsubj 1:ROOT 3:case 1:obl 6:case 6:amod 3:nmod",
    ),
    "chain": (
        "Mice ran out from under the oak",
        "1:nsubj 1:ROOT 1:prep 2:prep 3:prep 6:det 4:pobj",
        "1:nsubj 1:ROOT 6:case 6:case 6:case 6:det 1:obl",
    ),
    "fixed pair": (
        "Oaks died because of blight",
        "1:nsubj 1:ROOT 1:prep 2:pcomp 2:pobj",
        "1:nsubj 1:ROOT 4:case 2:fixed 1:obl",
    ),
    "clause below a preposition": (
        "Owls live by eating voles",
        "1:nsubj 1:ROOT 1:prep 2:pcomp 3:dobj",
        "1:nsubj 1:ROOT 3:mark 1:advcl 3:obj",
    ),
    "copula": (
        "Biden is the president of America",
        "1:nsubj 1:ROOT 3:det 1:attr 3:prep 4:pobj",
        "3:nsubj 3:cop 3:det 3:ROOT 5:case 3:nmod",
    ),
    "copula with a preposition": (
        "in May Alice was in Beijing",
        "3:prep 0:pobj 3:nsubj 3:ROOT 3:prep 4:pobj",
        "1:case 5:obl 5:nsubj 5:cop 5:case 5:ROOT",
    ),
    "copula with both": (
        "Bob says ivy is green in winter",
        "1:nsubj 1:ROOT 3:nsubj 1:ccomp 3:acomp 3:prep 5:pobj",
        "1:nsubj 1:ROOT 4:nsubj 4:cop 1:ccomp 6:case 4:obl",
    ),
    "conjunction": (
        "But we saw owls , hares and foxes",
        "2:cc 2:nsubj 2:ROOT 2:dobj 3:punct 3:conj 5:cc 5:conj",
        "2:cc 2:nsubj 2:ROOT 2:obj 5:punct 3:conj 7:cc 3:conj",
    ),
    "joined phrases": (
        "Bob lived in Rome and in Oslo or in Lima",
        "1:nsubj 1:ROOT 1:prep 2:pobj 2:cc 2:conj 5:pobj 5:cc 5:conj 8:pobj",
        "1:nsubj 1:ROOT 3:case 1:obl 6:cc 6:case 3:conj 9:cc 9:case 3:conj",
    ),
    "blank tokens": (
        "_ Alice _ lives in _ New York",
        "1:dep 3:nsubj 1:dep 3:ROOT 3:prep 4:dep 7:compound 4:pobj",
        "1:dep 3:nsubj 1:dep 3:ROOT 7:case 4:dep 7:compound 3:obl",
    ),
}


def parse(text, arcs, pos=POS):
    tokens = [token.replace("_", "\n") for token in text.split()]
    heads, deps = zip(*(arc.split(":", 1) for arc in arcs.split()), strict=True)
    tags = [pos.get(token, "X") for token in tokens] if pos else None
    return Doc(VOCAB, tokens, pos=tags, heads=list(map(int, heads)), deps=list(deps))


def triggers(doc, name, kind):
    words, parts = Words([doc]), name.split()
    start = words.text.index(parts[0])
    [row] = find_triggers(words, pack([start], [start + len(parts)]), kind).toarray()
    return " ".join(np.array(words.text)[row])


@pytest.mark.parametrize(
    ("tree", "name", "primary", "secondary"),
    [
        ("preposition", "Alice", "born", "was Beijing"),
        ("preposition", "Beijing", "born in", "Alice was"),
        ("nested phrases", "old farms", "barns of", "nest in"),
        ("nested phrases", "barns of old farms", "nest in", "Owls"),
        ("chain", "oak", "ran out from under the", "Mice"),
        ("fixed pair", "blight", "died because of", "Oaks"),
        ("clause below a preposition", "voles", "eating", "live by"),
        ("copula", "Biden", "president", "is the America"),
        ("copula with a preposition", "Alice", "Beijing", "May was in"),
        ("copula with both", "ivy", "green", "says is winter"),
        ("conjunction", "foxes", "owls and", "saw hares"),
        ("joined phrases", "Lima", "Rome or in", "lived in Oslo"),
        ("blank tokens", "New York", "lives in", "Alice"),
    ],
)
def test_a_names_triggers(tree, name, primary, secondary):
    text, *styles = TREES[tree]
    for doc in (parse(text, arcs) for arcs in styles):
        assert triggers(doc, name, "primary") == primary
        assert triggers(doc, name, "secondary") == secondary
        both = f"{primary} {secondary}".split()
        assert sorted(triggers(doc, name, "both").split()) == sorted(both)
        assert triggers(doc, name, "none") == ""


@pytest.mark.parametrize("kind", ["primary", "secondary"])
def test_every_word_of_a_batch_has_the_same_triggers_under_both_schemes(kind):
    found = []
    for style in (1, 2):
        words = Words(parse(tree[0], tree[style]) for tree in TREES.values())
        rows = np.flatnonzero(words.column("IS_PUNCT") == 0)
        marks = find_triggers(words, pack(rows, rows + 1), kind).tocoo()
        assert (words.doc[rows[marks.row]] == words.doc[marks.col]).all()
        found.append(set(zip(marks.row.tolist(), marks.col.tolist(), strict=True)))
    assert found[0] == found[1] != set()


def test_a_parse_without_parts_of_speech():
    assert triggers(parse(*TREES["preposition"][:2], pos=None), "Beijing", "primary") == "born in"
    assert triggers(parse(*TREES["copula"][:2], pos=None), "Biden", "primary") == "president"


def test_german_labels():
    doc = parse("Anna wohnt in Köln", "1:sb 1:ROOT 1:mo 2:nk")
    assert triggers(doc, "Köln", "primary") == "wohnt in"


def test_a_name_alone_or_without_a_parse_has_none():
    assert triggers(parse("New York .", "1:compound 1:ROOT 1:punct"), "New York", "both") == ""
    assert triggers(Doc(VOCAB, ["in", "Rome"]), "Rome", "both") == ""
    assert find_triggers(Words([]), pack([], []), "both").shape == (0, 0)
