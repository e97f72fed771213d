import shutil

import pytest
import spacy
from toy_tagger import MARKED, TAGGERS, make_example, train, untrained

RULES = [
    *(f'TokenString="{name}" -> ANIMAL' for name in ("barn owl", "robin", "hedgehog")),
    *(f'TokenString="{name}" -> PLANT' for name in ("oak", "silver birch")),
    # Two more votes, so that not every score is 1.
    'TokenString="oak" and PreNgram="old" -> PLANT',
    'TokenString="oak" and PreNgram="an old" -> ANIMAL',
]


@pytest.fixture(scope="session")
def pipelines(tiny_encoder, tmp_path_factory):
    """For each component, a pipeline that finds the toy gold. The encoder's folder is gone."""
    folder = shutil.copytree(tiny_encoder, tmp_path_factory.mktemp("gone") / "encoder")
    # A random encoder's vectors depend much on position, so show the names at several.
    marked = [*MARKED, *("so " * n + MARKED[0] for n in range(1, 30, 3)), " ".join(MARKED)]
    made = {"rule_labeler": spacy.blank("en")}
    made["rule_labeler"].add_pipe("rule_labeler", config={"spans_key": "tallor"}).add_rules(RULES)
    for name in TAGGERS:
        nlp = untrained(str(folder), {"tok2vec": {"int8": True}}, component=name)
        made[name] = train(nlp, [make_example(nlp, sentence) for sentence in marked])
    embed = {"@architectures": "spacy_tallor.PieceEmbed.v1", "width": 32}
    nlp = untrained(str(folder), {"head": "convolution", "tok2vec": embed})
    made["small"] = train(nlp, [make_example(nlp, sentence) for sentence in marked])
    shutil.rmtree(folder)
    return made


@pytest.fixture(params=TAGGERS)
def name(request):
    return request.param


@pytest.fixture
def nlp(pipelines, name):
    return pipelines[name]


@pytest.fixture(scope="session")
def english():
    return spacy.load("en_core_web_sm", exclude=["ner"])


@pytest.fixture
def parsing(english):
    english.add_pipe("rule_labeler")
    yield english
    english.remove_pipe("rule_labeler")
