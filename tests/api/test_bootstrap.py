import logging
from pathlib import Path

import pytest
import spacy
import torch

from spacy_tallor import InputError, Reporter, Rule, bootstrap, read_seeds
from spacy_tallor.api import bootstrap as bootstrapping
from spacy_tallor.corpus import Mention, Record
from spacy_tallor.models.encoder.word_encoder import build_word_encoder, hf_objects
from spacy_tallor.models.headed import get_head

PAPER = Path(__file__).parents[2] / "configs" / "paper.cfg"
SENTENCE = "We saw the fox run under the oak in the morning."


@pytest.fixture
def run(texts, seeds, config):
    def run(*changes, texts=texts, seeds=seeds, **options):
        options.setdefault("base", spacy.blank("en"))
        return bootstrap(texts, seeds, config=[config, *changes], **options)

    return run


@pytest.fixture
def no_encoding(monkeypatch):
    monkeypatch.setattr(bootstrapping, "new_pipeline", lambda *_, **__: pytest.fail("It went on."))


def entities(nlp, text=SENTENCE):
    return [(entity.text, entity.label_) for entity in nlp(text).ents]


def outcome(result):
    head = get_head(result.nlp.get_pipe("span_tagger").model)
    weights = [tensor.tolist() for tensor in head.state_dict().values()]
    return weights, [rule.to_row() for rule in result.rules], result.history


class Killer(Reporter):
    def info(self, message):
        if message.startswith("Iteration 1"):
            raise KeyboardInterrupt


def test_it_learns_a_tagger_and_compound_rules_and_saves_them(run, tmp_path):
    result = run(output=tmp_path / "out", base="en_core_web_sm")
    nlp = spacy.load(tmp_path / "out" / "pipeline")
    assert (nlp.pipe_names, nlp.meta["name"]) == (["span_tagger"], "tallor")
    assert entities(nlp) == entities(result.nlp) == [("fox", "ANIMAL"), ("oak", "PLANT")]
    assert read_seeds(tmp_path / "out" / "rules.jsonl") == result.rules
    assert any(rule.is_compound for rule in result.rules if rule.iteration)


def test_the_random_seed_alone_decides_the_result(run, texts):
    first = outcome(run())
    gold = [Record(text, (Mention(0, 2, "ANIMAL"),)) for text in texts]
    state = torch.get_rng_state()
    with_gold = run(texts=gold, dev=gold[:5])
    assert torch.equal(state, torch.get_rng_state())
    assert outcome(with_gold) == first
    assert with_gold.dev_scores[2].total.gold == 5
    assert outcome(run({"loop": {"seed": 1}})) != first


def test_the_pipeline_holds_no_word_of_the_corpus_or_of_the_gold(run):
    dev = [Record("a fox confidentially", (Mention(2, 5, "ANIMAL"),))]
    nlp = run({"fine_tuning": {"when": "end"}}, dev=dev).nlp
    assert {"confidentially", "nettle"}.isdisjoint(nlp.vocab.strings)


@pytest.mark.parametrize("tuning", ["never", "each"])
def test_a_killed_run_resumes_and_ends_like_an_unbroken_one(run, caplog, tuning):
    change = {"fine_tuning": {"when": tuning}}
    unbroken = outcome(run(change))
    with pytest.raises(KeyboardInterrupt):
        run(change, reporter=Killer())
    with caplog.at_level(logging.INFO, "spacy_tallor"):
        assert outcome(run(change)) == unbroken
    steps = [message[:11] for message in caplog.messages if message.startswith(("Res", "Iter"))]
    assert steps == ["Resuming af", "Iteration 2"]


def test_a_run_with_other_seeds_does_not_resume(run, seeds, caplog):
    with pytest.raises(KeyboardInterrupt):
        run(reporter=Killer())
    with caplog.at_level(logging.INFO, "spacy_tallor"):
        run(seeds={**seeds, "PLANT": ["oak"]})
    assert "Iteration 1" in caplog.text
    assert "Resuming" not in caplog.text


def test_it_stops_when_its_entities_settle(run):
    history = run({"loop": {"max_iterations": 9, "agreement": 0.9}}).history
    assert len(history) < 9
    assert [step.agreement >= 0.9 for step in history] == [False] * (len(history) - 1) + [True]


def test_only_a_complete_output_replaces_the_old_one(run, tmp_path, monkeypatch):
    once = {"loop": {"max_iterations": 1}}

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    (tmp_path / "notes.txt").write_text("mine")
    run(once, output=tmp_path)
    before = files()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(bootstrapping, "write_rules", lambda *_: 1 / 0)
        run(once, seeds={"X": ["fox"]}, output=tmp_path)
    assert files() == before
    run(once, seeds={"X": ["fox"]}, output=tmp_path)
    assert spacy.load(tmp_path / "pipeline").get_pipe("span_tagger").labels == ("X",)
    ours = {"pipeline", "report.html", "rules.jsonl", "rules_only.jsonl"}
    assert {path.name for path in tmp_path.iterdir()} == ours | {"notes.txt"}


@pytest.mark.parametrize("name", ["pipeline", "rules.jsonl"])
def test_the_users_own_files_are_not_replaced(run, tmp_path, name, no_encoding):
    (tmp_path / name).write_text('{"label": "X", "pattern": "mine"}')
    with pytest.raises(InputError, match="is not from a bootstrap"):
        run(output=tmp_path)


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        ({"A": ["fox"], "B": ["wilow"]}, r"No seed of B.*'wilow' \(nearest: 'willow'\)"),
        ({"A": ["fox"], "B": ["Fox", "oak"]}, "'Fox' has two labels, A and B"),
        (['POSTag="NOUN" -> A'], "needs part-of-speech tags"),
    ],
)
def test_faulty_seeds_stop_it_before_encoding(run, faulty, message, no_encoding):
    with pytest.raises(InputError, match=message):
        run(seeds=faulty)


def test_a_corpus_past_the_limit_is_refused(run, no_encoding):
    with pytest.raises(InputError, match="limit of 100 words in document 9"):
        run({"loop": {"max_words": 100}})


def test_it_names_an_absent_seed_and_the_rule_kinds_without_a_parser(run, caplog):
    result = run({"loop": {"max_iterations": 1}}, seeds={"A": ["fox", "badgre"]})
    assert "'badgre' (nearest: 'badger'" in caplog.text
    assert "learned are: TokenString; PreNgram and PostNgram." in caplog.text
    assert ("fox", "A") in entities(result.nlp)


def test_a_seed_may_be_any_rule(run):
    seeds = [Rule.parse('PreNgram="saw the" and PostNgram="run" and not TokenString="owl" -> A')]
    nlp = run({"loop": {"max_iterations": 1}}, seeds=seeds).nlp
    assert ("fox", "A") in entities(nlp)


@pytest.mark.parametrize("texts", [["fox"], ["", "the fox", " \n"], ["the the"]])
def test_the_smallest_corpora(run, texts):
    seed = max(texts).split()[-1]
    assert (seed, "A") in entities(run(texts=texts, seeds={"A": [seed]}).nlp, max(texts))


@pytest.mark.parametrize(("when", "changes"), [("never", False), ("end", True)])
def test_fine_tuning_changes_the_encoder(run, tiny_encoder, when, changes):
    nlp = run({"fine_tuning": {"when": when}}).nlp
    tuned = nlp.get_pipe("span_tagger").model.get_ref("tok2vec")
    weights = [
        hf_objects(encoder).transformer.encoder.layer[0].output.dense.weight
        for encoder in (tuned, build_word_encoder(tiny_encoder, [2]).initialize())
    ]
    assert torch.equal(*weights) != changes
    assert entities(nlp) == [("fox", "ANIMAL"), ("oak", "PLANT")]


def test_the_papers_config_runs(run, config):
    result = run(PAPER, {name: config[name] for name in ("encoder", "loop")})
    assert entities(result.nlp) == [("fox", "ANIMAL"), ("oak", "PLANT")]
    assert 0 < sum(rule.iteration == 1 for rule in result.rules) <= 2 * 20
