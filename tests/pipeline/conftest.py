import pytest
import spacy
from toy_tagger import TAGGERS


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
