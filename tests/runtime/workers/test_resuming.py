import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest
import spacy
import srsly
from spacy.tokens import Doc

from spacy_tallor import InputError, Reporter, Rule, tag, tag_to_file
from spacy_tallor.corpus import Record, chunks, read_corpus
from spacy_tallor.corpus.lines import Line
from spacy_tallor.corpus.notes import Notes
from spacy_tallor.corpus.readers.table import read_table
from spacy_tallor.rules.listing import Listing
from spacy_tallor.runtime import chunk_tagger as annotating
from spacy_tallor.runtime.fingerprint import pipeline_fingerprint
from spacy_tallor.storage.destination import _LEDGER as LEDGER

pytestmark = pytest.mark.usefixtures("small_chunks")

RECORDS = [Record(f"Zoë's fox\u2028saw hen {i}.", fields={f"id{i // 40}": i}) for i in range(50)]


class Interrupting(Reporter):
    def track(self, items, description, total=None):
        yield from islice(items, 3)
        raise KeyboardInterrupt


@pytest.fixture
def tagged(monkeypatch):
    """The chunks that were tagged since the last interruption."""
    seen, call = [], annotating.ChunkTagger.__call__
    monkeypatch.setattr(
        annotating.ChunkTagger,
        "__call__",
        lambda job, chunk: seen.append(chunk) or call(job, chunk),
    )
    return seen


@pytest.fixture
def interrupt(tagged):
    def interrupt(nlp, records, output, **options):
        with pytest.raises(KeyboardInterrupt):
            tag_to_file(nlp, records, output, reporter=Interrupting(), **options)
        assert not output.exists()
        tagged.clear()

    return interrupt


@pytest.mark.parametrize(
    "to", ["jsonl", "csv", "tsv", "conll", "docbin", "prodigy", "label-studio"]
)
def test_each_format_resumes_to_the_bytes_of_one_chunk(
    ruler, interrupt, tagged, tmp_path, monkeypatch, to
):
    output = tmp_path / ("o" if to == "docbin" else "o.gz")
    records = [*RECORDS[:5], ruler("An own fox"), *RECORDS[6:]]
    interrupt(ruler, records, output, to=to)
    assert tag_to_file(ruler, records, output, to=to) == 50
    assert len(tagged) == 2
    assert {path.name for path in tmp_path.iterdir()} == {output.name, LEDGER}
    resumed = output.read_bytes()
    monkeypatch.setattr(chunks, "_RECORDS", 1000)
    tag_to_file(ruler, records, output, to=to)
    assert output.read_bytes() == resumed


@pytest.mark.parametrize(
    ("damage", "redone"),
    [
        (lambda content: content[:-1], 3),
        (lambda content: content[:-1] + b"\0", 3),
        (lambda content: content + b"\xff" * 3, 2),
        (lambda content: content + b"\xff" * 99, 2),
        (lambda content: bytes(len(content)), 5),
    ],
)
def test_a_torn_journal_is_harmless(ruler, interrupt, tagged, tmp_path, damage, redone):
    interrupt(ruler, RECORDS, tmp_path / "o")
    [journal] = tmp_path.iterdir()
    journal.write_bytes(damage(journal.read_bytes()))
    tag_to_file(ruler, RECORDS, tmp_path / "o")
    assert len(tagged) == redone
    assert list(srsly.read_jsonl(tmp_path / "o")) == list(tag(ruler, RECORDS))


@pytest.mark.parametrize(
    "change", ["text", "field", "length", "format", "patterns", "setting", "tokenizer"]
)
def test_nothing_stale_is_reused(ruler, interrupt, tagged, tmp_path, change):
    interrupt(ruler, RECORDS, tmp_path / "o", to="prodigy" if change == "format" else None)
    records, redone = list(RECORDS), 5
    match change:
        case "text":
            records[15], redone = Record("A fox.", fields=records[15].fields), 4
        case "field":
            records[25], redone = Record(records[25].text, fields={"id0": "25"}), 3
        case "length":
            records, redone = records[:20], 0
        case "patterns":
            ruler.get_pipe("entity_ruler").add_patterns([{"label": "ANIMAL", "pattern": "hen"}])
        case "setting":
            ruler.get_pipe("entity_ruler").phrase_matcher_attr = "LOWER"
        case "tokenizer":
            ruler.tokenizer.add_special_case("fox", [{"ORTH": "f"}, {"ORTH": "ox"}])
    tag_to_file(ruler, records, tmp_path / "o")
    assert len(tagged) == redone
    assert list(srsly.read_jsonl(tmp_path / "o")) == list(tag(ruler, records))


def test_a_fingerprint_outlasts_loading_and_use_but_not_a_new_threshold(saved_tagger):
    first, second = spacy.load(saved_tagger), spacy.load(saved_tagger)
    first("A fox saw a hen.")
    assert pipeline_fingerprint(first) == pipeline_fingerprint(second)
    second.get_pipe("span_tagger").threshold = 0.9
    assert pipeline_fingerprint(first) != pipeline_fingerprint(second)


@pytest.mark.parametrize("part", ["encoder", "head", "listing"])
def test_a_fingerprint_covers_each_part_of_a_tagger(saved_tagger, part):
    nlp = spacy.load(saved_tagger)
    tagger, before = nlp.get_pipe("span_tagger"), pipeline_fingerprint(nlp)
    if part == "listing":
        tagger.listing = Listing(rejected=[Rule.for_term("fox", "ANIMAL")])
    else:
        layer = tagger.model if part == "head" else tagger.model.get_ref("tok2vec").layers[0]
        next(layer.shims[0]._model.parameters()).data += 1
    assert pipeline_fingerprint(nlp) not in (before, None)


def test_two_runs_to_one_output_take_turns(ruler, tmp_path):
    waiting, later = threading.Event(), []

    class Second(Reporter):
        def info(self, message):
            waiting.set()

    class First(Reporter):
        def track(self, items, description, total=None):
            yield next(items)
            arguments = (ruler, RECORDS[::-1], tmp_path / "o")
            later.append(threads.submit(tag_to_file, *arguments, reporter=Second()))
            assert waiting.wait(30)
            yield from items

    with ThreadPoolExecutor() as threads:
        assert tag_to_file(ruler, RECORDS, tmp_path / "o", reporter=First()) == 50
    assert later[0].result() == 50
    assert list(srsly.read_jsonl(tmp_path / "o")) == list(tag(ruler, RECORDS[::-1]))
    assert {path.name for path in tmp_path.iterdir()} == {"o", LEDGER}


def test_a_fault_on_the_last_line_shows_before_any_tagging(ruler, tagged, tmp_path):
    (corpus := tmp_path / "in.jsonl").write_text('{"text": "fox"}\n' * 50 + "{")
    with pytest.raises(InputError, match="line 51"):
        tag_to_file(ruler, corpus, tmp_path / "o")
    assert (tagged, list(tmp_path.iterdir())) == ([], [corpus])


def test_new_words_are_forgotten(monkeypatch):
    monkeypatch.setattr(annotating, "_STRINGS_TO_KEEP", 50)
    nlp = spacy.load("en_core_web_sm", exclude=["parser", "ner"])
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ANIMAL", "pattern": [{"LEMMA": "fox"}]}])
    before = len(nlp.vocab.strings)
    job = annotating.ChunkTagger(nlp, lambda entries, _: entries[0].mentions, borrowed=False)
    chunked = annotating.to_chunks(read_corpus(f"The foxes saw new{i}s." for i in range(300)))
    assert [mentions[0].label for mentions in map(job, chunked)] == ["ANIMAL"] * 30
    assert len(nlp.vocab.strings) < before + 150
    assert len(nlp.get_pipe("lemmatizer").cache) < 100


def test_the_callers_docs_stay_valid(ruler, monkeypatch):
    monkeypatch.setattr(annotating, "_STRINGS_TO_KEEP", 0)
    monkeypatch.setattr(ruler, "memory_zone", None)
    assert len(list(tag(ruler, RECORDS))) == 50


def test_a_pipeline_that_cannot_be_saved_tags_all_the_same(ruler, tmp_path):
    ruler.tokenizer = lambda text: Doc(ruler.vocab, text.split())
    assert tag_to_file(ruler, ["a fox"] * 50, tmp_path / "o") == 50
    assert all(row["spans"] for row in srsly.read_jsonl(tmp_path / "o"))


def test_chunks_are_cut_by_the_size_of_their_text():
    assert list(map(len, chunks.in_chunks([Record("x" * 40_000)] * 5))) == [2, 2, 1]


def test_endless_inputs_stream(ruler, tmp_path):
    lines = (Line(tmp_path, n, "id,text" if n == 1 else f"{n},fox") for n in count(1))
    rows = tag(ruler, read_table(lines, None, False, Notes()))
    assert [row["id"] for row in islice(rows, 40)] == [str(n) for n in range(2, 42)]
