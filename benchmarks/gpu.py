"""Run as `python -m benchmarks.gpu [--encoder FOLDER]`: the taggers on a GPU, on the sample.

An encoder with random weights takes as long as a trained one.
"""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import spacy
import typer
from spacy.language import Language

from spacy_tallor import bootstrap, train, use_gpu

from .peers import transformer_and_spancat

_SAMPLE = Path(__file__).parent.parent / "assets" / "sample"
_COPIES = 10
_SENTENCES = 40


def main(encoder: str = "google-bert/bert-base-uncased") -> None:
    texts = (_SAMPLE / "corpus.txt").read_text(encoding="utf-8").splitlines()
    config = {section: {"name": encoder} for section in ("encoder", "labelled_encoder", "probe")}
    use_gpu(0)
    peer = _time(transformer_and_spancat(encoder), texts)
    print(f"transformer and spancat: {peer}")
    with TemporaryDirectory() as scratch:
        folders = {name: Path(scratch, name) for name in ("span_tagger", "dep_trigger_ner")}
        start = time.perf_counter()
        bootstrap(texts, _SAMPLE / "seeds.tsv", output=folders["span_tagger"], config=config)
        print(f"bootstrap: {time.perf_counter() - start:.0f} s")
        train(_SAMPLE / "labelled.jsonl", output=folders["dep_trigger_ner"], config=config)
        for name, folder in folders.items():
            use_gpu(0)
            nlp = spacy.load(folder / "pipeline")
            print(f"{name}: {_time(nlp, texts)}")
            there = _entities(nlp, texts)
            use_gpu(-1)
            here = _entities(spacy.load(folder / "pipeline"), texts)
            print(f"  {len(there & here):,} of {len(there | here):,} entities are the CPU's too")


def _time(nlp: Language, texts: list[str]) -> str:
    def seconds(batch: list[str]) -> float:
        start = time.perf_counter()
        list(nlp.pipe(batch))
        return time.perf_counter() - start

    words = _COPIES * sum(map(len, nlp.pipe(texts)))
    rate = words / min(seconds(texts * _COPIES) for _ in range(3))
    latency = median(seconds([text]) for text in texts[:_SENTENCES])
    return f"{rate:,.0f} words/s in nlp.pipe, {1000 * latency:.1f} ms for one text"


def _entities(nlp: Language, texts: list[str]) -> set[tuple]:
    docs = enumerate(nlp.pipe(texts))
    return {(number, e.start, e.end, e.label_) for number, doc in docs for e in doc.ents}


typer.run(main)
