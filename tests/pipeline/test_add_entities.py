import pytest
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_tallor.pipeline.doc_writing import add_entities


@pytest.mark.parametrize("length", [6, 600])
def test_short_and_long_docs_get_the_same_tags(length):
    doc = Doc(Vocab(), ["word"] * length)
    doc.set_ents([Span(doc, 0, 2, "LOSES"), Span(doc, 4, 5, "STAYS")], default="missing")
    add_entities(doc, [Span(doc, 1, 3, "NEW")], overwrite=True)
    tags = [token.ent_iob_ + token.ent_type_ for token in doc]
    assert tags == ["O", "BNEW", "INEW", "O", "BSTAYS"] + ["O"] * (length - 5)
