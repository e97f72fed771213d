"""Situations that break comparable tools, for every component in which they can arise."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from toy_tagger import (
    GOLD,
    TAGGERS,
    TEXTS,
    configured,
    entities,
    make_examples,
    named,
    scores,
    train,
    untrained,
)

from spacy_tallor import InputError, Source, evaluate
from spacy_tallor.models.headed import get_head
from spacy_tallor.runtime.corpus_reader import CorpusReader
from spacy_tallor.text.spans import LabelledSpans, pack, pairs
from spacy_tallor.text.words import Words

COMPONENTS = ["rule_labeler", *TAGGERS]
MIXED_TEXTS = [*TEXTS, "", " ".join(TEXTS * 12), "An oak ", *TEXTS]
taggers_only = pytest.mark.parametrize("name", TAGGERS)
with_small_model = pytest.mark.parametrize("name", [*COMPONENTS, "small"])

LOAD_AND_TAG = """
import json, sys
import spacy, torch

spacy.blank("en")
unpickled = []
sys.addaudithook(lambda event, args: event == "pickle.find_class" and unpickled.append(args))
pipelines = {name: spacy.load(f"moved/{name}") for name in sys.argv[2:]}
report = {"unpickled": list(unpickled)}

def tag(nlp, **settings):
    docs = list(nlp.pipe(json.loads(sys.argv[1]), **settings))
    return {
        "entities": [[(span.text, span.label_) for span in doc.ents] for doc in docs],
        "reasons": [{**doc.spans["tallor"].attrs, "scores": None} for doc in docs],
    }

torch.set_num_threads(2)
torch.ones(1_000_000).exp()  # Start the threads, however small the model is.
for name, nlp in pipelines.items():
    report[name] = {"alone": tag(nlp, batch_size=2), "workers": tag(nlp, n_process=2, batch_size=2)}
report["threads"] = torch.get_num_threads()
print(json.dumps(report))
"""


@pytest.fixture(params=COMPONENTS)
def name(request):
    return request.param


@pytest.mark.parametrize(
    ("settings", "first", "rest"),
    [
        ({}, ("barn owl nests", "EARLIER", "Q1", "a"), [("oak", "PLANT", "", "")]),
        ({"overwrite": True}, ("barn owl", "ANIMAL", "", ""), [("oak", "PLANT", "", "")]),
        ({"annotate_ents": False}, ("barn owl nests", "EARLIER", "Q1", "a"), []),
    ],
    ids=["default", "overwrite", "spans alone"],
)
def test_earlier_entities_stay_unless_overwritten(nlp, settings, first, rest):
    nlp = configured(nlp, spans_key="mine", **settings)
    doc = nlp.make_doc(TEXTS[0])
    doc.ents = [
        Span(doc, 1, 4, "EARLIER", kb_id="Q1", span_id="a"),
        Span(doc, 6, 7, "AGE", kb_id="Q2", span_id="b"),
    ]
    found = [(span.text, span.label_, span.kb_id_, span.id_) for span in nlp(doc).ents]
    assert found == [first, ("old", "AGE", "Q2", "b"), *rest]
    assert named(doc.spans["mine"]) == GOLD[0]


@pytest.fixture(scope="module")
def with_ner():
    return spacy.load("en_core_web_sm", exclude=["tagger", "parser", "senter", "lemmatizer"])


@pytest.mark.parametrize("place", [{"last": True}, {"before": "ner"}], ids=["after", "before"])
def test_it_is_sourced_into_a_pipeline_with_ner(with_ner, nlp, name, place, tmp_path):
    text = TEXTS[0] + " Barack Obama flew to London."
    theirs = named(with_ner(text).ents)
    assert ("London", "GPE") in theirs
    with_ner.add_pipe(name, source=configured(nlp), **place)
    try:
        doc = with_ner(text)
        if "last" in place:
            with_ner.to_disk(tmp_path)
            assert named(spacy.load(tmp_path)(text).ents) == named(doc.ents)
    finally:
        with_ner.remove_pipe(name)
    assert {*GOLD[0], *(theirs if "last" in place else [])} <= set(named(doc.ents))
    assert named(doc.spans["tallor"]) == named(nlp(text).ents)


@taggers_only
@pytest.mark.parametrize(("second", "winner"), [(0.9, "birch moth"), (0.8, "silver birch")])
@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_of_two_overlapping_spans_the_surer_wins_and_then_the_earlier(
    nlp, name, second, winner, order
):
    tagger, words = nlp.get_pipe(name), Words([nlp.make_doc("silver birch moth")])
    guesses = LabelledSpans(pack([0, 1], [2, 3]), np.array([1, 0]), np.array([0.8, second]))
    [span] = pairs(tagger.decode(words, guesses[np.array(order)]).spans)
    assert words.span(*span).text == winner


def test_each_span_has_a_score_and_the_threshold_changes_without_training(nlp):
    both = scores(nlp(TEXTS[0]))
    assert all(0.5 <= score <= 1 for score in both)
    doc = configured(nlp, threshold=sum(both) / 2)(TEXTS[0])
    assert named(doc.ents) == named(doc.spans["tallor"]) == [GOLD[0][np.argmax(both)]]


def test_a_threshold_that_is_no_probability_is_refused(name):
    with pytest.raises(InputError, match=r"threshold.*0 to 1"):
        spacy.blank("en").add_pipe(name, config={"threshold": 70})


def test_docbin_keeps_the_scores_and_reasons(nlp):
    doc = nlp(TEXTS[0])
    [stored] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert json.dumps(stored.spans["tallor"].attrs) == json.dumps(doc.spans["tallor"].attrs)
    assert {len(values) for values in stored.spans["tallor"].attrs.values()} == {2}


@with_small_model
@pytest.mark.parametrize("text", ["", " ", "\r\n \t\n", TEXTS[-1]])
def test_a_doc_with_nothing_to_find_has_no_entities(nlp, text):
    doc = nlp(text)
    assert (len(doc.spans["tallor"]), doc.ents) == (0, ())
    assert doc.spans["tallor"].attrs == {key: [] for key in nlp(TEXTS[0]).spans["tallor"].attrs}
    assert entities(nlp.pipe([text, text])) == [[], []]
    assert entities(nlp.pipe([text, TEXTS[0], text, TEXTS[1]])) == [[], GOLD[0], [], GOLD[1]]


@with_small_model
@pytest.mark.parametrize(
    "before",
    ["x" * 5000 + " ", " " * 5000, "🦉  cafe\u0301 \u200b\r\n", "It was too dark to see. " * 3000],
    ids=["huge token", "blanks", "odd characters", "forty pages"],
)
def test_a_name_is_found_at_its_own_offsets_after(nlp, before):
    found = {(span.start_char - len(before), span.text) for span in nlp(before + TEXTS[0]).ents}
    assert {(4, "barn owl"), (29, "oak")} <= found


@with_small_model
def test_all_of_an_endless_sentence_is_tagged(nlp):
    doc = nlp("the barn owl took a robin " * 600)
    owls = [span.start for span in doc.ents if span.text == "barn owl"]
    assert {start // 300 for start in owls} == set(range(12))


@taggers_only
def test_a_head_reads_an_endless_sentence_in_parts(nlp, name):
    sizes, head = [], get_head(nlp.get_pipe(name).model)
    with head.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0]))):
        nlp("owl " * 8000)
    assert max(sizes) < 2500 < 8000 <= sum(sizes)


@pytest.mark.parametrize("batch_size", [1, 4, 100])
def test_batches_do_not_change_the_result(nlp, batch_size, monkeypatch):
    monkeypatch.setattr("spacy_tallor.pipeline.entity_tagger._MAX_BATCH_TOKENS", 500)
    for text, doc in zip(MIXED_TEXTS, nlp.pipe(MIXED_TEXTS, batch_size=batch_size), strict=True):
        alone = nlp(text)
        assert named(doc.ents) == named(alone.ents)
        assert scores(doc) == pytest.approx(scores(alone), abs=1e-4)


@pytest.fixture(scope="module")
def new_process(pipelines, tmp_path_factory):
    """What a new process reports of the saved and moved pipelines, and its stderr."""
    folder = tmp_path_factory.mktemp("saved")
    (folder / "first").mkdir()
    for name, nlp in pipelines.items():
        nlp.to_disk(folder / "first" / name)
    (folder / "first").rename(folder / "moved")
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    with subprocess.Popen(
        [sys.executable, "-c", LOAD_AND_TAG, json.dumps(MIXED_TEXTS), *pipelines],
        cwd=folder,
        env={**environment, "HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "empty")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=120)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)  # Hung workers too.
            raise
    assert process.returncode == 0, stderr
    return {**json.loads(stdout), "stderr": stderr}


@with_small_model
def test_a_moved_folder_loads_offline_and_quietly_with_no_import(new_process, nlp, name):
    found = new_process[name]["alone"]["entities"]
    assert [list(map(tuple, spans)) for spans in found] == entities(nlp.pipe(MIXED_TEXTS))
    assert (new_process["stderr"], new_process["unpickled"]) == ("", [])


@with_small_model
def test_workers_agree_with_a_parent_that_has_run_threads(new_process, name):
    assert new_process[name]["workers"] == new_process[name]["alone"]
    assert new_process["threads"] == 2


def test_an_untrained_component_says_what_to_do(name, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe(name)
    nlp.to_disk(tmp_path)
    remedy = f"untrained.*'{name}', source=trained" if name in TAGGERS else "add_rules"
    for pipeline in (nlp, spacy.load(tmp_path)):
        with pytest.raises(InputError, match=remedy):
            pipeline("A robin.")
        with pytest.raises(InputError, match=remedy):
            list(pipeline.pipe(["A robin."]))
    if name in TAGGERS:
        with pytest.raises(InputError, match=remedy):
            nlp.update(make_examples(nlp))


@taggers_only
def test_it_trains_on_gold_in_its_span_group(tiny_encoder, name):
    nlp = untrained(tiny_encoder, component=name, spans_key="names")
    assert entities(train(nlp, make_examples(nlp, "names")).pipe(TEXTS)) == GOLD


@taggers_only
def test_it_says_where_it_looked_for_gold(tiny_encoder, name):
    nlp = untrained(tiny_encoder, component=name)
    with pytest.raises(InputError, match=r"doc.spans\['tallor'\].*doc.ents.*spans_key"):
        train(nlp, make_examples(nlp, "sc"))


@pytest.mark.parametrize("annotate_ents", [True, False])
def test_it_is_scored_on_gold_in_either_place(nlp, annotate_ents):
    nlp = configured(nlp, annotate_ents=annotate_ents)
    assert [nlp.evaluate(make_examples(nlp, key))["ents_f"] for key in (None, "tallor")] == [1, 1]


@pytest.mark.parametrize("gold_preproc", [False, True])
def test_gold_inside_a_token_is_reported_and_is_a_miss(nlp, gold_preproc, tmp_path, caplog):
    # "barn owl" is right, and "oa" cuts "oak", so that guess is wrong.
    start = len(TEXTS[-1]) + 1
    spans = [[start + 4, start + 12, "ANIMAL"], [start + 29, start + 31, "PLANT"]]
    path = tmp_path / "gold.jsonl"
    srsly.write_jsonl(path, [{"text": f"{TEXTS[-1]} {TEXTS[0]}", "label": spans}])
    ours = evaluate(nlp, path)
    assert (ours.inside_tokens, ours.total.precision, ours.total.recall) == (1, 0.5, 0.5)
    sentences = spacy.blank("en")
    sentences.add_pipe("sentencizer")
    reader = CorpusReader(Source(path), gold_preproc=gold_preproc, base=sentences)
    examples = list(reader(nlp))
    assert len(examples) == 1 + gold_preproc
    assert "cut a token or overlap: 1" in caplog.text
    theirs = nlp.evaluate(examples)
    assert (theirs["ents_p"], theirs["ents_r"]) == (0.5, 0.5)


@taggers_only
def test_training_counts_gold_that_its_own_tokens_cannot_hold(tiny_encoder, name, caplog):
    nlp = untrained(tiny_encoder, component=name)
    parse = {"heads": [1, 1], "deps": ["compound", "ROOT"]}
    reference = Doc(nlp.vocab, ["oak", "wood"], [False, False], ents=["B-PLANT", "O"], **parse)
    cut = Example(nlp.make_doc("oakwood"), reference)
    train(nlp, [*make_examples(nlp), cut, cut], steps=8)
    assert f"{name} cannot learn gold spans that start or end inside a token: 2." in caplog.text
    assert nlp.evaluate([cut])["ents_per_type"]["PLANT"]["r"] == 0
