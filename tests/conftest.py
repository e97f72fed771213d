"""Fixtures that keep the tests offline and away from the user's cache."""

import os
import re
import string
from collections import Counter
from pathlib import Path

import pytest

# Each worker has one core, and torch's threads would wait for each other there.
os.environ.setdefault("OMP_NUM_THREADS", "1")

pytest_plugins = ["toy_fixtures"]

CORPUS = Path(__file__).parent.parent / "assets" / "sample" / "corpus.txt"


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory: pytest.TempPathFactory) -> str:
    """A folder with a random BERT of 2 layers, which knows the sample's commonest words."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    counts = Counter(re.findall(r"[a-z]{2,}", CORPUS.read_text(encoding="utf8").lower()))
    characters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *characters]
    pieces += [f"##{character}" for character in characters]
    pieces += [word for word, _ in counts.most_common(1000)]
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
    )
    folder = tmp_path_factory.mktemp("tiny_encoder")
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        BertModel(config).save_pretrained(folder)
    vocab = {piece: i for i, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocab, model_max_length=512).save_pretrained(folder)
    return str(folder)


@pytest.fixture(autouse=True)
def _temporary_cache(
    tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("TALLOR_CACHE", str(tmp_path_factory.mktemp("cache")))
