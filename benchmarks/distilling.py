"""How near a distilled tagger comes to its teacher, when it learns from the text of train."""

from spacy_tallor import distill, train

from .runs import Bench, print_row
from .samples import sample, split_sentences


def measure_distilling(bench: Bench, teachers: list[str]) -> None:
    """teachers (list[str]): "seeds", or the percentage of train's sentences that are labelled."""
    print_row("Teacher", "F1", "Student's")
    for name in teachers:
        if name == "seeds":
            teacher = bench.run().result.nlp
        else:
            sentences = split_sentences(bench.labelled, bench.base)
            teacher = train(sample(sentences, float(name), seed=0), base=bench.base)
        student = distill(teacher, bench.train)
        predictions = bench.predict(teacher), bench.tag(student)
        print_row(name, *(100 * bench.score(predicted).f1 for predicted in predictions))
