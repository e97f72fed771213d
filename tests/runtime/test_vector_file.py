import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_tallor import bootstrap, clear_cache
from spacy_tallor.runtime.cache import Cache
from spacy_tallor.runtime.vector_file import VectorFile

VECTORS = np.arange(60, dtype=np.float16).reshape(20, 3)
NAME = f"vectors-{'0' * 32}"


@pytest.fixture(autouse=True)
def _everything_is_large(monkeypatch):
    monkeypatch.setattr("spacy_tallor.runtime.cache._MAX_BYTES_IN_MEMORY", 0)


def test_rows_are_read_as_from_an_array_even_after_the_cache_is_cleared():
    stored = Cache().fetch_vectors(NAME, 3, lambda: VECTORS)
    assert isinstance(stored, VectorFile) and clear_cache().entries == 1
    listed = st.lists(st.integers(0, 19)).map(lambda rows: np.array(rows, dtype=np.int64))

    @settings(derandomize=True, database=None, max_examples=50, deadline=None)
    @given(listed | st.slices(25))
    def check(rows):
        np.testing.assert_array_equal(stored[rows], VECTORS[rows])

    check()


def test_a_damaged_entry_that_cannot_be_replaced_is_not_read(monkeypatch):
    (Cache().folder / NAME).write_bytes(b"x" * 124)
    monkeypatch.setattr(Cache, "write", lambda *_: False)
    np.testing.assert_array_equal(Cache().fetch_vectors(NAME, 3, lambda: VECTORS)[:], VECTORS)


def test_a_file_that_is_cut_short_is_an_error():
    stored = Cache().fetch_vectors(NAME, 3, lambda: VECTORS)
    (Cache().folder / NAME).write_bytes(b"x" * 10)
    with pytest.raises(OSError, match="cut short"):
        stored[:]


def test_a_bootstrap_learns_the_same_from_the_disk(texts, seeds, config, monkeypatch):
    def learn():
        brief = {"tagger": {"min_steps": 30}, "loop": {"max_iterations": 1}}
        result = bootstrap(texts[:30], seeds, base=spacy.blank("en"), config=[config, brief])
        return result.rules, result.nlp.get_pipe("span_tagger").model.shims[0].to_bytes()

    from_disk = learn()
    monkeypatch.setattr("spacy_tallor.runtime.cache._MAX_BYTES_IN_MEMORY", 2**30)
    assert learn() == from_disk
