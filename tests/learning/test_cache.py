import numpy as np
import spacy

from spacy_tallor import Reporter
from spacy_tallor.learning import encoding
from spacy_tallor.learning.cache import Cache
from spacy_tallor.learning.encoding import CachedEncoder
from spacy_tallor.learning.parsing import parse_corpus
from spacy_tallor.models.encoder import build_word_encoder
from spacy_tallor.words import Words


def test_a_damaged_entry_is_made_again():
    cache = Cache()
    assert bytes(cache.fetch("entry", lambda: b"first")) == b"first"
    assert bytes(cache.fetch("entry", lambda: b"second")) == b"first"
    (cache.folder / "entry").write_bytes(b"fir")
    assert bytes(cache.fetch("entry", lambda: b"third")) == b"third"


def test_vectors_are_reused_only_for_the_same_text_and_layers(tiny_encoder, monkeypatch):
    calls, encode_batch = [], encoding.encode_batch
    monkeypatch.setattr(encoding, "encode_batch", lambda *a: calls.append(1) or encode_batch(*a))

    def encode(text, layer):
        encoder = CachedEncoder(build_word_encoder(tiny_encoder, [layer]), Reporter())
        return encoder.encode_words(Words([spacy.blank("en")(text)]))

    assert np.array_equal(encode("the fox", 1), encode("the fox", 1))
    assert len(calls) == 1
    encode("the oak", 1)
    encode("the fox", 2)
    assert len(calls) == 3


def test_the_base_pipelines_entity_components_never_run():
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("entity_ruler")
    ruler.match = None  # Running it would raise.
    [doc] = parse_corpus([nlp.make_doc("A fox")], nlp, Reporter())
    assert (doc.text, doc.ents) == ("A fox", ())
