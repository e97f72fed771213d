"""Any pipeline can be the base: a blank one, one without vectors, or one on a transformer."""

import pytest
import spacy
from spacy.training import Example

from spacy_tallor import Reporter, bootstrap
from spacy_tallor.runtime.cache import cache_info
from spacy_tallor.runtime.loading import choose_base
from spacy_tallor.runtime.parsing import parse_corpus

SENTENCE = "We saw the fox run under the oak in the morning."
TAGS = "PRON VERB DET NOUN VERB ADP DET NOUN ADP DET NOUN PUNCT"


def tagging(nlp, model):
    nlp.add_pipe("morphologizer", config={"model": model})
    example = Example.from_dict(nlp.make_doc(SENTENCE), {"pos": TAGS.split()})
    optimizer = nlp.initialize(lambda: [example])
    optimizer.learn_rate = 0.01
    for _ in range(20):
        nlp.update([example], sgd=optimizer)


@pytest.fixture(scope="module", params=["blank", "no vectors", "transformer"])
def folder(request, tiny_encoder, tmp_path_factory):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    if request.param == "no vectors":
        tagging(nlp, {})
    elif request.param == "transformer":
        nlp.add_pipe("transformer", config={"model": {"name": tiny_encoder}})
        listener = {
            "@architectures": "spacy-transformers.TransformerListener.v1",
            "pooling": {"@layers": "reduce_mean.v1"},
        }
        tagging(nlp, {"@architectures": "spacy.Tagger.v2", "tok2vec": listener})
    nlp.to_disk(path := tmp_path_factory.mktemp("base"))
    return path


def test_a_parse_is_the_bases_own_and_is_made_once(folder):
    texts = [SENTENCE, "", " \n", SENTENCE * 60]
    for _ in range(2):
        base = choose_base(folder, None)
        docs = parse_corpus([base.make_doc(text) for text in texts], base, Reporter())
        assert [doc.text for doc in docs] == texts
        assert [token.pos_ for token in docs[0]] == [token.pos_ for token in base(SENTENCE)]
        assert docs[3].has_annotation("POS") == bool(base.pipe_names)
    assert cache_info().entries == 1


def test_a_corpus_of_empty_docs_is_parsed(folder):
    base = choose_base(folder, None)
    assert [doc.text for doc in parse_corpus([base.make_doc("")], base, Reporter())] == [""]


def test_a_bootstrap_works_and_takes_no_component_along(folder, texts, seeds, config):
    nlp = bootstrap(texts, seeds, base=folder, config=config).nlp
    assert nlp.pipe_names == ["span_tagger"]
    assert [(e.text, e.label_) for e in nlp(SENTENCE).ents] == [("fox", "ANIMAL"), ("oak", "PLANT")]
