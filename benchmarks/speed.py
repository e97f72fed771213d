"""Time the bootstrap and the tagger, beside a reference pass and spaCy's own components."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import torch
from spacy.training import Example
from transformers import AutoModel, AutoTokenizer

import spacy_tallor
from spacy_tallor import read_seeds
from spacy_tallor.corpus.feedback import write_feedback
from spacy_tallor.learning.settings import load_settings

from .review import QUESTIONS, Oracle
from .runs import Bench, print_row
from .samples import sample, split_sentences

_REFERENCE = "google-bert/bert-base-uncased"
_TIMED_DOCUMENTS = 40


def measure_speed(bench: Bench) -> None:
    reference = _reference_pass(bench)
    print_row("Job", "Seconds", "Reference passes", "Peak GB")
    print_row("Reference pass", reference, 1, "")
    with TemporaryDirectory() as scratch:
        seeds, output = Path(scratch, "seeds.tsv"), Path(scratch, "output")
        train, lang = bench.corpus.path("train"), ("--lang", bench.corpus.lang)

        def tallor(name: str, *arguments: object) -> None:
            seconds, gigabytes = _run_command(arguments, cache=Path(scratch, "cache"))
            print_row(name, seconds, f"{seconds / reference:.2f}", gigabytes)

        rows = (bench.corpus.folder / "seeds.tsv").read_text(encoding="utf-8").splitlines()
        learn = ["bootstrap", train, "--seeds", seeds, "--output", output, *lang]
        seeds.write_text("\n".join(rows[:-1]), encoding="utf-8")
        tallor("`tallor bootstrap`, empty cache", *learn)
        seeds.write_text("\n".join(rows), encoding="utf-8")
        feedback = Path(scratch, "feedback.tsv")
        learned = read_seeds(output / "rules.jsonl")[len(rows) :][:QUESTIONS]
        write_feedback(feedback, Oracle(bench.train, bench).answer(learned))
        tallor("`tallor bootstrap`, one more seed and feedback", *learn, "--feedback", feedback)
        more = Path(scratch, "more.tsv")
        tallor("`tallor suggest`", "suggest", train, "--seeds", seeds, "--output", more, *lang)
        one, tagged = Path(scratch, "one.txt"), Path(scratch, "one.jsonl")
        one.write_text(bench.gold[0].text, encoding="utf-8")
        tallor("`tallor tag`, one document", "tag", output, one, "--output", tagged)
        tallor("`tallor explain`, one document", "explain", output, bench.gold[0].text)
        few = Path(scratch, "few")
        labelled = ["train", _write_sample(bench, scratch), "--output", few, *lang]
        tallor("`tallor train` on 5%", *labelled)
        tallor("`tallor train --unlabelled`, after bootstrap", *labelled, "--unlabelled", train)
        _time_tagging(bench, [spacy.load(folder / "pipeline") for folder in (output, few)])


def measure_training_speed(bench: Bench) -> None:
    with TemporaryDirectory() as scratch:
        arguments = "train", _write_sample(bench, scratch), "--output", Path(scratch, "few")
        print_row("Job", "Seconds", "Peak GB")
        print_row("`tallor train` on 5%", *_run_command(arguments, Path(scratch, "cache")))


def _write_sample(bench: Bench, folder: str) -> Path:
    path = Path(folder, "sample.spacy")
    spacy_tallor.convert(sample(split_sentences(bench.train, bench.base), 5, seed=0), path)
    return path


def _run_command(arguments: tuple[object, ...], cache: Path) -> tuple[float, float]:
    command = [sys.executable, "-m", "spacy_tallor", *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(command, env={**os.environ, "TALLOR_CACHE": str(cache)})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


@torch.inference_mode()
def _reference_pass(bench: Bench) -> float:
    """One fp32 pass of BERT base over the sentences of train, in batches of like length."""
    splitter = spacy.blank(bench.corpus.lang)
    splitter.add_pipe("sentencizer")
    sentences = [s.text for doc in splitter.pipe(r.text for r in bench.train) for s in doc.sents]
    tokenizer = AutoTokenizer.from_pretrained(_REFERENCE)
    model = AutoModel.from_pretrained(_REFERENCE, dtype=torch.float32).eval()
    pieces = sorted(tokenizer(sentences, truncation=True)["input_ids"], key=len)
    start = time.perf_counter()
    for first in range(0, len(pieces), 32):
        model(**tokenizer.pad({"input_ids": pieces[first : first + 32]}, return_tensors="pt"))
    return time.perf_counter() - start


def _time_tagging(bench: Bench, ours: list[spacy.Language]) -> None:
    nlp = ours[0]
    texts = [record.text for record in bench.gold[-_TIMED_DOCUMENTS:]]
    sentence = " ".join(texts[0].split()[:20])
    n_words = sum(len(nlp.make_doc(text)) for text in texts)
    small = spacy.load("en_core_web_sm", enable=["ner"])
    pipelines = {pipeline.pipe_names[0]: pipeline for pipeline in ours}
    pipelines |= {"transformer + ner": _peer(bench, texts), "Small ner": small}
    print_row("Pipeline", "Words/s in nlp.pipe", "ms for nlp(20 words)")
    for name, pipeline in pipelines.items():
        pipeline(sentence)
        rate = n_words / _seconds(lambda p=pipeline: list(p.pipe(texts)))
        latency = min(_seconds(lambda p=pipeline: p(sentence)) for _ in range(10))
        print_row(name, round(rate), 1000 * latency)
    rate = n_words / _seconds(lambda: list(spacy_tallor.tag(nlp, texts)))
    print_row("spacy_tallor.tag", round(rate), "")


def _peer(bench: Bench, texts: list[str]) -> spacy.Language:
    """spaCy's own transformer pipeline on the same encoder. Training would not change its speed."""
    nlp = spacy.blank(bench.corpus.lang)
    encoder = load_settings(bench.corpus.lang).encoder.name
    nlp.add_pipe("transformer", config={"model": {"name": encoder}})
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    nlp.add_pipe("ner", config={"model": {"tok2vec": listener}}).add_label("NAME")
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc(texts[0]), {"entities": []})])
    return nlp


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start
