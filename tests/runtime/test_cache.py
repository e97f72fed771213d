import errno
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Doc
from typer.testing import CliRunner

from spacy_tallor import Reporter, bootstrap
from spacy_tallor.cli import app
from spacy_tallor.models.encoder.word_encoder import build_word_encoder, hf_objects
from spacy_tallor.runtime import encoding
from spacy_tallor.runtime.cache import Cache, cache_info, clear_cache, digest
from spacy_tallor.runtime.encoding import CachedEncoder
from spacy_tallor.runtime.parsing import parse_corpus
from spacy_tallor.storage.files import replacing
from spacy_tallor.text.words import Words


@pytest.fixture
def learn(texts, seeds, config):
    def learn():
        result = bootstrap(texts, seeds, base=spacy.blank("en"), config=config)
        return [rule.to_row() for rule in result.rules], result.history

    return learn


@pytest.mark.parametrize("damaged", [b"", b"fir", bytes(4), bytes(9), b"first-crc"])
def test_a_damaged_entry_is_made_again(damaged):
    cache = Cache()
    assert bytes(cache.fetch("entry", lambda: b"first")) == b"first"
    assert bytes(cache.fetch("entry", lambda: b"second")) == b"first"
    (cache.folder / "entry").write_bytes(damaged)
    assert bytes(cache.fetch("entry", lambda: b"third")) == b"third"


def test_a_damaged_cache_or_a_full_disk_changes_no_result(learn, monkeypatch, caplog):
    def fill(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    expected = learn()
    for path in Cache().folder.iterdir():
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)
    assert learn() == expected
    assert clear_cache().entries > 1
    monkeypatch.setattr(os, "fsync", fill)
    assert learn() == expected
    assert caplog.text.count("Cannot write to the cache") == 1
    assert list(Cache().folder.iterdir()) == []


def test_a_cache_folder_that_cannot_be_made_stops_nothing(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TALLOR_CACHE", str(tmp_path / "file" / "cache"))
    assert Cache().fetch("entry", lambda: b"made") == b"made"
    Cache().remove("entry")
    assert cache_info().entries == 0


def test_runs_that_share_a_cache_read_only_whole_entries(caplog):
    def fetch(number):
        if number % 5 == 0:
            clear_cache()
        content = bytes([number % 3]) * 100_000
        return bytes(Cache().fetch(f"parse-{digest(content)}", lambda: content)) == content

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(fetch, range(60)))
    assert caplog.text == ""


def test_the_command_counts_and_clears_only_our_entries():
    cache = Cache()
    for kind in ("parse", "vectors", "checkpoint"):
        cache.write(f"{kind}-{digest()}", bytes(996))
    mine = {"notes.txt", "vectors-old", f"parse-{digest()}.txt", ".tallor-notes"}
    for name in mine:
        (cache.folder / name).write_text("mine")
    shown = CliRunner().invoke(app, ["cache"]).output
    assert shown == f"Folder: {cache.folder}\nEntries: 3\nSize: 3.0 kB\n"
    with replacing(cache.folder / "notes.txt") as live:
        live.write_text("mine")
        assert "Freed 3.0 kB" in CliRunner().invoke(app, ["cache", "--clear"]).output
    assert {path.name for path in cache.folder.iterdir()} == mine


def test_vectors_are_reused_only_for_the_same_words_pieces_and_encoder(tiny_encoder, monkeypatch):
    calls, encode_batch = [], encoding.encode_batch
    monkeypatch.setattr(encoding, "encode_batch", lambda *a: calls.append(1) or encode_batch(*a))

    def forget_words(hf):
        hf.tokenizer.backend_tokenizer.model.max_input_chars_per_word = 1

    def encode(words=("the", "fox", "-", "owl"), layer=1, change=None):
        encoder = build_word_encoder(tiny_encoder, [layer]).initialize()
        if change:
            with torch.no_grad():
                change(hf_objects(encoder))
        doc = Doc(spacy.blank("en").vocab, list(words))
        return CachedEncoder(encoder, Reporter()).encode_words(Words([doc])).vectors

    assert np.array_equal(encode(), encode())
    assert len(calls) == 1
    encode(words=["the", "oak", "-", "owl"])
    encode(words=["the", "fox-owl"])
    encode(layer=2)
    encode(change=lambda hf: hf.transformer.encoder.layer[0].output.dense.bias.add_(1))
    encode(change=forget_words)
    assert len(calls) == 6


def test_a_parse_is_reused_only_for_the_same_tokens_and_base():
    def lemmas(words, lemma):
        nlp = spacy.blank("en")
        nlp.add_pipe("attribute_ruler").add([[{}]], {"LEMMA": lemma})
        return [t.lemma_ for t in parse_corpus([Doc(nlp.vocab, words)], nlp, Reporter())[0]]

    assert lemmas(["a b"], "x") == lemmas(["a b"], "x") == ["x"]
    assert cache_info().entries == 1
    assert lemmas(["a", "b"], "x") == ["x", "x"]
    assert lemmas(["a b"], "y") == ["y"]


def test_the_base_pipelines_entity_components_never_run():
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("entity_ruler")
    ruler.match = None  # Running it would raise.
    [doc] = parse_corpus([nlp.make_doc("A fox")], nlp, Reporter())
    assert (doc.text, doc.ents) == ("A fox", ())
