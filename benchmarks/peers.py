"""What the product is timed beside."""

import time

import spacy
import torch
from spacy.language import Language
from spacy.training import Example
from transformers import AutoModel, AutoTokenizer

_REFERENCE = "google-bert/bert-base-uncased"
_BATCH_SENTENCES = 32
_TIMED_BATCH = 4


@torch.inference_mode()
def reference_pass(texts: list[str]) -> float:
    """The seconds of one fp32 pass of BERT base, in batches of sentences of like length.

    Every fourth batch is run, and the time is scaled by the number of pieces.
    """
    splitter = spacy.blank("en")
    splitter.add_pipe("sentencizer")
    sentences = [sentence.text for doc in splitter.pipe(texts) for sentence in doc.sents]
    tokenizer = AutoTokenizer.from_pretrained(_REFERENCE)
    model = AutoModel.from_pretrained(_REFERENCE, dtype=torch.float32).eval()
    pieces = sorted(tokenizer(sentences, truncation=True)["input_ids"], key=len)
    parts = spacy.util.minibatch(pieces, _BATCH_SENTENCES)
    batches = [tokenizer.pad({"input_ids": part}, return_tensors="pt") for part in parts]
    sizes = [batch["input_ids"].numel() for batch in batches]
    start = time.perf_counter()
    for batch in batches[::_TIMED_BATCH]:
        model(**batch)
    return (time.perf_counter() - start) * sum(sizes) / sum(sizes[::_TIMED_BATCH])


def transformer_and_spancat(encoder: str = _REFERENCE) -> Language:
    """With spaCy's defaults. Training would not change its speed."""
    nlp = spacy.blank("en")
    nlp.add_pipe("transformer", config={"model": {"name": encoder}})
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    # Untrained, it would give every span 0.5, and spend time on writing them all.
    settings = {"model": {"tok2vec": listener}, "threshold": 0.99}
    nlp.add_pipe("spancat", config=settings).add_label("NAME")
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("A name."), {"spans": {"sc": []}})])
    return nlp


def small_ner() -> Language:
    nlp = spacy.load("en_core_web_sm", enable=["ner"])
    for name in nlp.disabled:
        nlp.remove_pipe(name)
    return nlp
