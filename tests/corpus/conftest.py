import pytest

from spacy_tallor.corpus import read_corpus


@pytest.fixture
def read():
    """Each record of a corpus as its text and its mentions, which are written "Rome/LOC"."""

    def names(record):
        if record.mentions is None:
            return None
        return [f"{record.text[start:end]}/{label}" for start, end, label in record.mentions]

    return lambda corpus: [(record.text, names(record)) for record in read_corpus(corpus)]
