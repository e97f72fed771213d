"""The real default encoders, so that a change which spoils accuracy cannot pass."""

from tiny_project import ROOT

from spacy_tallor import bootstrap, evaluate

SAMPLE = ROOT / "assets" / "sample"


def test_the_sample_reaches_its_usual_f1():
    result = bootstrap(SAMPLE / "corpus.txt", SAMPLE / "seeds.tsv")
    assert evaluate(result.nlp, SAMPLE / "dev.jsonl").total.f1 > 0.7
