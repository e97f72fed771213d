import pytest
import spacy
from spacy.tokens import Doc

from spacy_tallor.pipeline.stanza.ud_chunks import ud_noun_chunks


def tree(text):
    """Words are written as word/POS/head/label, with heads counted from 0."""
    words, pos, heads, deps = map(list, zip(*(w.split("/") for w in text.split()), strict=True))
    doc = Doc(spacy.blank("en").vocab, words, pos=pos, heads=list(map(int, heads)), deps=deps)
    doc.noun_chunks_iterator = ud_noun_chunks
    return doc


@pytest.mark.parametrize(
    ("text", "chunks"),
    [
        (
            "She/PRON/1/nsubj gave/VERB/1/ROOT him/PRON/1/iobj a/DET/4/det bone/NOUN/1/obj",
            ["She", "him", "a bone"],
        ),
        (
            "It/PRON/4/nsubj is/AUX/4/cop not/PART/4/advmod a/DET/4/det fox/NOUN/4/ROOT",
            ["It", "a fox"],
        ),
        (
            "all/DET/2/det:predet the/DET/2/det owls/NOUN/2/ROOT of/ADP/7/case very/ADV/5/advmod "
            "old/ADJ/7/amod oak/NOUN/7/compound woods/NOUN/2/nmod",
            ["all the owls", "very old oak woods"],
        ),
        (
            "both/CCONJ/1/cc:preconj cats/NOUN/1/ROOT ,/PUNCT/4/punct and/CCONJ/4/cc "
            "dogs/NOUN/1/conj",
            ["cats", "dogs"],
        ),
        (
            "with/ADP/4/case Ada/PROPN/4/nmod:poss King/PROPN/1/flat 's/PART/1/case "
            "dog/NOUN/4/ROOT",
            ["Ada King 's dog"],
        ),
        (
            "Ada/PROPN/0/ROOT King/PROPN/0/flat:name ,/PUNCT/4/punct my/PRON/4/nmod:poss "
            "aunt/NOUN/0/appos",
            ["Ada King", "my aunt"],
        ),
        ("on/ADP/1/case page/NOUN/1/ROOT 40/NUM/1/nummod", ["page 40"]),
        ("kind/NOUN/2/advmod of/ADP/0/fixed dear/ADJ/2/ROOT", []),
        ("Run/VERB/0/ROOT !/PUNCT/0/punct", []),
    ],
)
def test_chunks_under_universal_dependencies(text, chunks):
    assert [chunk.text for chunk in tree(text).noun_chunks] == chunks


def test_chunks_need_a_parse():
    with pytest.raises(ValueError, match="E029"):
        list(ud_noun_chunks(spacy.blank("en")("a fox")))
