import os
import signal
from pathlib import Path

import pytest
import spacy

from spacy_tallor import tag_to_file
from spacy_tallor.corpus import chunks
from spacy_tallor.runtime.workers import choice

SAMPLE = Path(__file__).parents[3] / "assets" / "sample" / "corpus.txt"


@pytest.fixture(scope="session")
def sample_texts():
    return SAMPLE.read_text(encoding="utf-8").splitlines()


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "_RECORDS", 10)


@pytest.fixture
def ruler():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ANIMAL", "pattern": "fox"}])
    return nlp


@pytest.fixture(scope="session")
def saved_tagger(tiny_encoder, tmp_path_factory):
    """The folder of an untrained tagger, which finds many spans, each with a score of its own."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    config = {"model": {"tok2vec": {"name": tiny_encoder}}, "threshold": 0.0}
    nlp.add_pipe("span_tagger", config=config).add_label("ANIMAL")
    nlp.initialize()
    nlp.to_disk(folder := tmp_path_factory.mktemp("tagger"))
    return folder


@pytest.fixture
def tag_sample(saved_tagger, sample_texts, small_chunks, tmp_path):
    def tag_sample():
        tag_to_file(saved_tagger, sample_texts, tmp_path / "tagged.jsonl")
        content = (tmp_path / "tagged.jsonl").read_bytes()
        assert b'"score": 0.' in content
        return content

    return tag_sample


@pytest.fixture
def deaths(monkeypatch, tmp_path_factory):
    """In each job, one worker gets SIGKILL with its second item in hand. Returns their count."""
    folder, pack_job, parent = tmp_path_factory.mktemp("deaths"), choice.pack_job, os.getpid()

    def pack_mortal(job):
        grave, seen = folder / str(len(list(folder.iterdir()))), []

        def mortal(item):
            result = job(item)
            if seen and os.getpid() != parent:
                try:
                    grave.touch(exist_ok=False)
                except FileExistsError:
                    return result
                os.kill(os.getpid(), signal.SIGKILL)
            seen.append(True)
            return result

        return pack_job(mortal)

    monkeypatch.setattr(choice, "pack_job", pack_mortal)
    return lambda: len(list(folder.iterdir()))
