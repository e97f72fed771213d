"""`spacy train` with the configs of `dep_trigger_ner`, and each way to give it a parse."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin
from toy_tagger import GOLD, MARKED, TEXTS, entities, make_example

from spacy_tallor.corpus.record import mentions_of
from spacy_tallor.errors import InputError
from spacy_tallor.models.trigger.sentences import Lessons
from spacy_tallor.runtime import parsing
from spacy_tallor.runtime.corpus_reader import make_corpus_reader

CONFIGS = Path(__file__).parents[2] / "configs"
NAME = "dep_trigger_ner"
TOK2VEC = f"components.{NAME}.model.tok2vec"
# The triggers of "hedgehog" in the parse of en_core_web_sm, and in that of the toy examples.
REAL, TOY = ["We", "saw", "a"], ["saw", "a", "under", "the"]


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    """The toy gold as JSONL, which has no parse, and as a DocBin with one."""
    folder, nlp = tmp_path_factory.mktemp("corpora"), spacy.blank("en")
    docs = [make_example(nlp, marked).reference for marked in [*MARKED, "", " \n"]]
    DocBin(docs=docs).to_disk(folder / "parsed.spacy")
    rows = [{"text": doc.text, "label": list(map(list, mentions_of(doc.ents)))} for doc in docs]
    srsly.write_jsonl(folder / "plain.jsonl", rows)
    return {path.stem: str(path) for path in folder.iterdir()}


@pytest.fixture
def config(corpora, tiny_encoder):
    def config(file="dep_trigger_ner.cfg", **overrides):
        short = {
            "paths.train": corpora["plain"],
            "paths.dev": corpora["plain"],
            f"components.{NAME}.match_steps": 5,
            f"components.{NAME}.model.width": 64,
            "training.dropout": 0.1,
            "training.max_steps": 70,
            "training.eval_frequency": 70,
        }
        if "paper" not in file:
            short |= {
                f"{TOK2VEC}.name": tiny_encoder,
                "training.optimizer.learn_rate.initial_rate": 0.01,
            }
        return spacy.util.load_config(CONFIGS / file, short | overrides)

    return config


@pytest.fixture
def run(tmp_path):
    def run(config, saved="model-best"):
        config.to_disk(tmp_path / "config.cfg", interpolate=False)
        train(tmp_path / "config.cfg", tmp_path)
        return spacy.load(tmp_path / saved)

    return run


@pytest.fixture
def has_triggers(monkeypatch):
    """A saved tagger has no trigger words, so they are noted while it learns."""
    seen, real = [], Lessons.trigger_words

    def trigger_words(lessons, entity):
        seen.append(real(lessons, entity))
        return seen[-1]

    def has_triggers(nlp, words):
        assert len(nlp.get_pipe(NAME).prototypes) == sum(map(len, GOLD))
        return any(found[: len(words)] == words for found in seen)

    monkeypatch.setattr(Lessons, "trigger_words", trigger_words)
    return has_triggers


def test_the_default_config_parses_with_its_base_and_saves_no_parser(
    has_triggers, config, run, corpora, tmp_path
):
    nlp = run(config())
    assert (nlp.pipe_names, nlp.meta["performance"]["ents_f"]) == ([NAME], 1)
    assert entities(nlp.pipe(TEXTS)) == GOLD
    assert has_triggers(nlp, REAL)
    scores = evaluate(str(tmp_path / "model-best"), corpora["parsed"])
    assert (scores["ents_f"], set(scores["ents_per_type"])) == (1, {"ANIMAL", "PLANT"})


@pytest.mark.parametrize("static", [False, True])
def test_the_papers_config(has_triggers, config, run, corpora, static, tmp_path):
    overrides = {"paths.train": corpora["parsed"], "paths.base": None}
    if static:
        source, rng = spacy.blank("en"), np.random.default_rng(0)
        for word in ("oak", "robin", "the"):
            source.vocab.set_vector(word, rng.normal(size=6).astype(np.float32))
        source.to_disk(tmp_path / "vectors")
        overrides["paths.vectors"] = str(tmp_path / "vectors")
        overrides[f"{TOK2VEC}.words.include_static_vectors"] = True
    nlp = run(config("dep_trigger_ner_paper.cfg", **overrides))
    assert entities(nlp.pipe(["", *TEXTS, " \n"])) == [[], *GOLD, []]
    assert has_triggers(nlp, TOY)
    assert nlp.vocab.has_vector("oak") == static
    spawned = pickle.loads(pickle.dumps(nlp))
    assert entities(spawned.pipe(TEXTS)) == GOLD


def test_a_fine_tuned_listener_with_the_references_parse(
    has_triggers, config, run, corpora, tiny_encoder
):
    settings = config(**{"paths.train": corpora["parsed"]})
    listening = spacy.util.load_config(CONFIGS / "span_tagger_listener.cfg")["components"]
    listening["transformer"]["model"]["name"] = tiny_encoder
    settings["nlp"]["pipeline"].insert(0, "transformer")
    settings["components"]["transformer"] = listening["transformer"]
    settings["components"][NAME]["model"]["tok2vec"] = listening["span_tagger"]["model"]["tok2vec"]
    # spaCy's own reader leaves the parse on the reference alone.
    settings["corpora"]["train"] = {"@readers": "spacy.Corpus.v1", "path": corpora["parsed"]}
    nlp = run(settings)
    assert entities(nlp.pipe(["", *TEXTS])) == [[], *GOLD]
    assert has_triggers(nlp, TOY)
    with pytest.raises(InputError, match=f"{NAME} listens to a `transformer` that has not run"):
        nlp(TEXTS[0], disable=["transformer"])


def test_an_annotating_parser(has_triggers, config, run):
    settings = config(**{"paths.base": None, "training.max_steps": 8, "training.eval_frequency": 8})
    parser = ["tok2vec", "parser"]
    settings["nlp"]["pipeline"][:0] = parser
    settings["components"].update({name: {"source": "en_core_web_sm"} for name in parser})
    settings["training"].update(frozen_components=parser, annotating_components=parser)
    assert has_triggers(run(settings, "model-last"), REAL)


def test_without_a_parse_it_says_what_to_do(config, run):
    with pytest.raises(InputError, match=r"needs a parse to train.*`base`"):
        run(config(**{"paths.base": None}))


def test_the_reader_parses_once_and_keeps_tokens_gold_and_given_parses(tmp_path, monkeypatch):
    nlp, calls, parse = spacy.blank("en"), [], parsing.parse_corpus
    monkeypatch.setattr(parsing, "parse_corpus", lambda *a: calls.append(len(a[0])) or parse(*a))
    partial = Doc(nlp.vocab, ["Barn owls", "hunt", "voles"], ents=["B-ANIMAL", "O", None])
    DocBin(docs=[partial, make_example(nlp, "so so so").reference]).to_disk(tmp_path / "a.spacy")
    reader = make_corpus_reader(tmp_path / "a.spacy", base="en_core_web_sm")
    for _ in range(2):
        parsed, given = reader(nlp)
    assert calls == [1]
    assert [token.text for token in parsed.predicted] == ["Barn owls", "hunt", "voles"]
    assert all(token.dep_ and token.pos_ for token in parsed.predicted)
    assert not parsed.predicted.has_annotation("ENT_IOB")
    assert [token.ent_iob_ for token in parsed.reference] == ["B", "O", ""]
    assert [token.head.i for token in given.predicted] == [0, 0, 1]


@pytest.mark.parametrize(
    ("base", "remedy"), [("absent", "spacy download absent"), ("stanza:{}", "stanza.download")]
)
def test_a_missing_base_gets_its_remedy(corpora, base, remedy, tmp_path):
    with pytest.raises(InputError, match=remedy):
        list(make_corpus_reader(corpora["plain"], base=base.format(tmp_path))(spacy.blank("en")))
