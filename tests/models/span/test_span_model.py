import numpy as np
import pytest
import spacy
from spacy.util import fix_random_seed
from thinc.api import Model

from spacy_tallor.models.headed import get_head
from spacy_tallor.models.span.model import build_span_model
from spacy_tallor.text.spans import enumerate_spans
from spacy_tallor.text.words import Words


@pytest.mark.parametrize("head", ["projection", "recurrent"])
def test_the_gradient_of_the_token_vectors_matches_finite_differences(head, monkeypatch):
    # Several batches, whose stretches share words, and tokens that are not words.
    monkeypatch.setattr("spacy_tallor.models.span.model._BATCH_WORDS", 100)
    docs = list(spacy.blank("en").pipe(["a  b c", "", "word " * 140]))
    random = np.random.default_rng(0)
    vectors = [random.normal(size=(len(doc), 4)).astype(np.float32) for doc in docs]
    gradients = []
    tok2vec = Model("given", lambda *_, **__: (vectors, gradients.extend), dims={"nO": 4})
    fix_random_seed(0)
    model = build_span_model(tok2vec, head, width=8, max_width=3)
    model.set_dim("nO", 3)
    model.initialize()
    words = Words(docs)
    inputs = (words, enumerate_spans(words.doc, 3))
    logits, backprop = model.begin_update(inputs)
    weights = random.normal(size=logits.shape).astype(np.float32)
    backprop(weights)
    assert [array.shape for array in gradients] == [array.shape for array in vectors]
    for doc, token in [(0, 0), (0, 1), (0, 2), (2, 127), (2, 128), (2, 139)]:
        vectors[doc][token, 0] += 0.001
        slope = ((model.predict(inputs) - logits) * weights).sum() / 0.001
        vectors[doc][token, 0] -= 0.001
        assert gradients[doc][token, 0] == pytest.approx(slope, abs=0.003)


@pytest.mark.parametrize(
    ("values", "center", "scale"),
    [([3, 7] * 50, 5, 2), ([3, 7], 0, 1), ([0] * 100, 0, 1)],
    ids=["enough words", "too few", "a listener's zeros"],
)
def test_initializing_standardizes_the_heads_inputs(values, center, scale):
    vectors = [np.array(values, dtype=np.float32)[:, None]]
    model = build_span_model(Model("given", lambda *_, **__: (vectors, None), dims={"nO": 1}))
    model.set_dim("nO", 2)
    model.initialize(X=[spacy.blank("en")("word " * len(values))])
    assert (get_head(model).center.item(), get_head(model).scale.item()) == (center, scale)
