"""The table of speeds: each job beside its peer in one run, with a column for each corpus."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import spacy
from thinc.api import Config

from spacy_tallor import convert, read_seeds
from spacy_tallor.corpus.feedback import write_feedback

from .commands import Usage, run_command
from .peers import reference_pass, small_ner, transformer_and_spancat
from .review import QUESTIONS, Oracle
from .rule_speed import measure_rules, measure_terms
from .runs import Bench, print_row
from .samples import sample, split_sentences

Rows = Iterator[tuple[str, str]]

# The words of test to time on. The slowest peers get fewer.
_PIPE_WORDS = 6_000
_COMMAND_WORDS = 20_000
_RULE_WORDS = 30_000
_SENTENCES, _SENTENCE_WORDS = 40, 15
_RULES = 2_000
# The defaults keep too few rules.
_LAX = {
    "rules": {"count": _RULES, "confident_share": 1.0, "min_precision": 0.3, "min_names": 1},
    "loop": {"max_iterations": 1},
}


def measure_speed(benches: Mapping[str, Bench]) -> None:
    columns = []
    for name, bench in benches.items():
        columns.append({})
        with TemporaryDirectory() as scratch:
            for job, cell in _Race(bench, Path(scratch)).rows():
                columns[-1][job] = cell
                print(f"{name}: {job}: {cell}", flush=True)
    print_row("Work", *benches)
    print_row(*["---"] * (1 + len(benches)))
    for job in columns[0]:
        print_row(job, *(column[job] for column in columns))


def measure_training_speed(bench: Bench) -> None:
    """With labels and text, where an earlier bootstrap has left the text in the cache."""
    with TemporaryDirectory() as scratch:
        race = _Race(bench, Path(scratch))
        race.bootstrap(bench.corpus.folder / "seeds.tsv")
        race.train()
        print_row("Job", "Seconds", "Peak GB")
        print_row("`tallor train --unlabelled`", *race.train("--unlabelled", race.text))


class _Race:
    """One corpus's jobs, which start from an empty cache and each use what the last ones made."""

    def __init__(self, bench: Bench, folder: Path) -> None:
        self._bench, self._folder = bench, folder
        self.text = bench.corpus.path("train")
        self._texts = [record.text for record in bench.gold]
        self._sizes = [len(doc) for doc in spacy.blank("en").pipe(self._texts)]

    def rows(self) -> Rows:
        learning = list(self._learning())
        yield from self._tagging()
        yield from self._rules()
        yield from learning
        yield from self._accuracy()

    def bootstrap(self, seeds: Path, *options: object, output: str = "span_tagger") -> Usage:
        options += "--seeds", seeds, "--output", self._folder / output
        return self._run("bootstrap", self.text, *options)

    def train(self, *options: object) -> Usage:
        sentences = split_sentences(self._bench.labelled, self._bench.base)
        convert(sample(sentences, 5, seed=0), path := self._folder / "sample.spacy")
        return self._run("train", path, "--output", self._folder / "dep_trigger_ner", *options)

    def _run(self, *arguments: object) -> Usage:
        return run_command(*arguments, cache=self._folder / "cache")

    def _pipeline(self, name: str) -> Path:
        return self._folder / name / "pipeline"

    def _learning(self) -> Rows:
        folder, seeds = self._folder, self._bench.corpus.folder / "seeds.tsv"
        reference = reference_pass([record.text for record in self._bench.train])
        lines = seeds.read_text(encoding="utf-8").splitlines()
        (fewer := folder / "fewer.tsv").write_text("\n".join(lines[:-1]), encoding="utf-8")
        cold = self.bootstrap(fewer, output="reviewed")
        learned = read_seeds(folder / "reviewed" / "rules.jsonl")[len(lines) :][:QUESTIONS]
        answers = Oracle(self._bench.labelled, self._bench).answer(learned)
        write_feedback(feedback := folder / "feedback.tsv", answers)
        again = {
            "from an empty cache": cold,
            "after a seed edit": self.bootstrap(seeds),
            "after feedback": self.bootstrap(fewer, "--feedback", feedback, output="reviewed"),
        }
        for name, (seconds, _) in again.items():
            cell = f"{seconds:.0f} / {reference:.0f} = **{seconds / reference:.2f}**"
            yield f"`tallor bootstrap` {name}, seconds", cell
        teacher, one = self._pipeline("span_tagger"), folder / "one.txt"
        one.write_text(self._texts[0], encoding="utf-8")
        more = "--seeds", seeds, "--output", folder / "more.tsv"
        alone = {
            "`tallor bootstrap` from an empty cache": cold,
            "`tallor train` on 5%": self.train(),
            "`tallor distill`": self._run(
                "distill", teacher, self.text, "--output", folder / "distilled"
            ),
            "`tallor suggest`": self._run("suggest", self.text, *more),
            "`tallor tag`, one document": self._run(
                "tag", teacher, one, "--output", folder / "one.jsonl"
            ),
            "`tallor explain`, one document": self._run("explain", teacher, self._texts[0]),
        }
        for name, usage in alone.items():
            yield name, f"{usage.seconds:.0f} s, {usage.gigabytes:.1f} GB"

    def _tagging(self) -> Rows:
        races = [
            (
                transformer_and_spancat,
                ["span_tagger", "dep_trigger_ner"],
                _PIPE_WORDS,
                _COMMAND_WORDS,
            ),
            (small_ner, ["distilled"], sum(self._sizes), sum(self._sizes)),
        ]
        for make_peer, names, *words in races:
            make_peer().to_disk(path := self._folder / make_peer.__name__)
            peer = self._time(path, *words)
            for name in names:
                piped, command, latency = self._time(self._pipeline(name), *words)
                yield f"`{name}`, `nlp.pipe`, words/s", _beside(piped, peer[0])
                yield f"`{name}`, `tallor tag`, words/s", _beside(command, peer[1])
                cell = f"{latency:.1f} / {peer[2]:.1f} = **{peer[2] / latency:.1f}x**"
                yield f"`{name}`, `nlp()` on a sentence, ms", cell

    def _time(self, path: Path, pipe_words: int, command_words: int) -> tuple[float, float, float]:
        """Words a second in `pipe` and in the whole command, and the ms for a short sentence."""
        nlp = spacy.load(path)
        nlp("A first call, to warm up.")
        count = self._count(pipe_words)
        piped = sum(self._sizes[:count]) / _seconds(list, nlp.pipe(self._texts[:count]))
        cut = (text.split()[:_SENTENCE_WORDS] for text in reversed(self._texts))
        sentences = [" ".join(words) for words in cut if len(words) == _SENTENCE_WORDS]
        latency = median(_seconds(nlp, sentence) for sentence in sentences[:_SENTENCES])
        count = self._count(command_words)
        convert(self._texts[:count], corpus := self._folder / "timed.jsonl", force=True)
        usage = self._run("tag", path, corpus, "--output", self._folder / "tagged.jsonl", "--force")
        return piped, sum(self._sizes[:count]) / usage.seconds, 1000 * latency

    def _count(self, words: int) -> int:
        """The number of documents that hold so many words."""
        return 1 + sum(total < words for total in accumulate(self._sizes))

    def _rules(self) -> Rows:
        Config(_LAX).to_disk(config := self._folder / "lax.cfg")
        self.bootstrap(self._bench.corpus.folder / "seeds.tsv", "--config", config, output="lax")
        rules = [
            rule for rule in read_seeds(self._folder / "lax" / "rules.jsonl") if rule.iteration
        ]
        assert len(rules) >= _RULES
        docs = self._bench.parsed[: self._count(_RULE_WORDS)]
        yield "`rule_labeler`, 2,000 rules, words/s", _beside(*measure_rules(docs, rules[:_RULES]))
        rates = measure_terms(docs, [record.text for record in self._bench.train])
        yield "`rule_labeler`, 100,000 terms, words/s", _beside(*rates)

    def _accuracy(self) -> Rows:
        bench = self._bench
        for name in ("span_tagger", "dep_trigger_ner"):
            yield f"`{name}`, F1", _scores(bench, bench.tag(spacy.load(self._pipeline(name))))
        small = self._pipeline("distilled")
        yield "`distilled`, F1", _scores(bench, bench.tag(spacy.load(small)))
        size = sum(path.stat().st_size for path in small.rglob("*") if path.is_file())
        yield "`distilled`, size", f"{size / 1e6:.0f} MB"


def _beside(ours: float, peers: float) -> str:
    return f"{ours:,.0f} / {peers:,.0f} = **{ours / peers:.1f}x**"


def _scores(bench: Bench, *predictions: Sequence) -> str:
    return ", ".join(f"{100 * bench.score(predicted).f1:.1f}" for predicted in predictions)


def _seconds(function: Callable, argument: object) -> float:
    start = time.perf_counter()
    function(argument)
    return time.perf_counter() - start
