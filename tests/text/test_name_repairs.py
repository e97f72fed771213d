import pytest
import spacy

from spacy_tallor.text.abbreviations import find_abbreviations
from spacy_tallor.text.brackets import close_brackets
from spacy_tallor.text.spans import LabelledSpans, pack, pairs
from spacy_tallor.text.words import Words


def prepare(texts, *names):
    words = Words(map(spacy.blank("en"), texts))
    spans = [
        pack(start, end)
        for start in range(len(words))
        for end in range(start + 1, min(start + 5, len(words)) + 1)
        if words.spell(words.text, start, end) in names
    ]
    return words, LabelledSpans.certain(spans, [0] * len(spans))


def spell(words, found):
    return [words.spell(words.text, *span) for span in pairs(found.spans)]


@pytest.mark.parametrize(("across_docs", "uses"), [(False, 2), (True, 3)])
def test_a_short_form_of_several_tokens(across_docs, uses):
    texts = ["Give 5-fluorouracil (5-FU), then more 5-FU.", "Stop 5-FU now."]
    words, found = prepare(texts, "5-fluorouracil")
    spread = find_abbreviations(words, across_docs=across_docs).spread(found, len(words))
    assert spell(words, spread) == ["5-fluorouracil"] + ["5-FU"] * uses


def test_a_documents_own_definition_wins():
    words, found = prepare(["We gave lead oxide (LO).", "The last one (LO) is LO."], "lead oxide")
    spread = find_abbreviations(words, across_docs=True).spread(found, len(words))
    assert spell(words, spread) == ["lead oxide", "LO"]


def test_an_earlier_bracket_is_no_long_form():
    words, _ = prepare(["Ivanov (Ukraine) beat Stark (U.S.) today."])
    assert not len(find_abbreviations(words).uses)


def test_only_a_bracket_that_a_name_lacks_is_added():
    words, found = prepare(
        ["Both TiO(2) and (-)baclofen (salt) work"], "TiO(2", "-)baclofen", "salt"
    )
    assert spell(words, close_brackets(words, found)) == ["TiO(2)", "(-)baclofen", "salt"]
