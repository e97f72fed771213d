"""Learning from labelled sentences, and bootstrapping `dep_trigger_ner`."""

import re
import shlex
import sys
from pathlib import Path

import pytest
import spacy
import srsly
import torch
from confection import Config
from weasel.util import load_project_config

from spacy_tallor import Feedback, InputError, Rule, bootstrap, read_seeds, train
from spacy_tallor.cli import main
from spacy_tallor.corpus import Mention, Record
from spacy_tallor.models.encoder.word_encoder import build_word_encoder, hf_objects
from spacy_tallor.models.headed import get_head

ROOT = Path(__file__).parents[2]
TAGGERS = ["span_tagger", "dep_trigger_ner"]
SENTENCE = "We saw the fox run under the oak in the morning."
BOTH = [("fox", "ANIMAL"), ("oak", "PLANT")]
NAMES = re.compile(r"saw the (?P<ANIMAL>\w+) run under the (?P<PLANT>\w+)")
SHORT = {
    "labelled": {"min_steps": 100},
    "tagger": {"min_steps": 60, "learn_rate": 0.01},
    "loop": {"max_iterations": 1},
}


def label(texts, labels=("ANIMAL", "PLANT")):
    return [Record(t, tuple(Mention(*NAMES.search(t).span(x), x) for x in labels)) for t in texts]


def entities(nlp, text=SENTENCE):
    return [(entity.text, entity.label_) for entity in nlp(text).ents]


def weights(nlp):
    [(_, tagger)] = nlp.pipeline
    return [tensor.tolist() for tensor in get_head(tagger.model).state_dict().values()]


@pytest.fixture(scope="module")
def gold(texts):
    return label([SENTENCE, *texts[:15]])


@pytest.fixture(scope="module")
def english():
    return spacy.load("en_core_web_sm", exclude=["ner"])


@pytest.fixture
def options(config, english):
    def options(*changes, **given):
        return {"base": english, "config": [config, SHORT, *changes], **given}

    return options


@pytest.mark.parametrize("component", TAGGERS)
@pytest.mark.parametrize("with_text", [False, True], ids=["alone", "with text"])
def test_it_learns_and_saves_a_tagger_alone(gold, texts, options, component, with_text, tmp_path):
    unlabelled = texts[15:60] if with_text else None
    nlp = train(gold, unlabelled=unlabelled, output=tmp_path, **options(component=component))
    saved = spacy.load(tmp_path / "pipeline")
    assert (saved.pipe_names, entities(saved), entities(nlp)) == ([component], BOTH, BOTH)
    assert (tmp_path / "rules.jsonl").exists() == with_text
    if component == "dep_trigger_ner":
        rows = nlp.get_pipe(component).prototypes
        assert any(row["label"] == "PLANT" and "under" in row["words"] for row in rows)
        assert len(saved(SENTENCE).spans["tallor"].attrs["triggers"][0]) == 3


def test_without_a_parser_it_warns_and_learns_without_triggers(gold, options, caplog):
    nlp = train(gold, **options({"fine_tuning": {"when": "end"}}, base=spacy.blank("en")))
    assert "learns without triggers" in caplog.text
    assert (entities(nlp), nlp.get_pipe("dep_trigger_ner").prototypes) == (BOTH, [])


@pytest.mark.parametrize("component", TAGGERS)
@pytest.mark.parametrize("when", ["never", "end"])
def test_only_fine_tuning_changes_the_encoder(gold, options, tiny_encoder, component, when):
    nlp = train(gold, **options({"fine_tuning": {"when": when}}, component=component))
    encoders = (
        nlp.get_pipe(component).model.get_ref("tok2vec"),
        build_word_encoder(tiny_encoder, [2]).initialize(),
    )
    tuned, original = (hf_objects(e).transformer.encoder.layer[0].output.dense for e in encoders)
    assert torch.equal(tuned.weight, original.weight) == (when == "never")
    assert entities(nlp) == BOTH


@pytest.mark.parametrize("with_text", [False, True], ids=["alone", "with text"])
def test_the_random_seed_alone_decides_the_result(gold, texts, options, with_text):
    def learn(seed):
        brief = {"min_steps": 0, "epochs": 2}
        change = {"loop": {"seed": seed}, "labelled": brief, "tagger": brief}
        return weights(train(gold, unlabelled=texts[:20] if with_text else None, **options(change)))

    first = learn(0)
    torch.rand(1)
    state = torch.get_rng_state()
    assert learn(0) == first != learn(1)
    assert torch.equal(state, torch.get_rng_state())


def test_gold_inside_a_token_is_counted(gold, options, caplog):
    cut = Record(SENTENCE, (Mention(11, 13, "ANIMAL"), Mention(29, 32, "PLANT")))
    assert entities(train([*gold, cut], **options())) == BOTH
    assert "1 labelled spans cut a token" in caplog.text


@pytest.mark.parametrize(
    ("labelled", "given", "message"),
    [
        ([SENTENCE], {}, "no labels"),
        ([Record(SENTENCE, ())], {}, "no labels"),
        ([Record(SENTENCE, (Mention(11, 13, "X"),))], {}, "inside a token. Check the offsets"),
        (label([SENTENCE]), {"component": "ner"}, "Use span_tagger or dep_trigger_ner"),
        (label([SENTENCE]), {"config": {"triggers": {"kind": "all"}}}, "kind"),
        (label([SENTENCE]), {"output": __file__}, "Cannot write"),
    ],
)
def test_faulty_input_is_named(options, labelled, given, message):
    with pytest.raises(InputError, match=message):
        train(labelled, **options(**given))


@pytest.mark.parametrize("seeds", [None, {"ANIMAL": ["otter"]}], ids=["no seeds", "seeds"])
def test_a_bootstrap_takes_labelled_sentences(gold, texts, options, seeds):
    result = bootstrap(texts[:60], seeds, labelled=gold, **options())
    assert (result.nlp.pipe_names, entities(result.nlp)) == (["span_tagger"], BOTH)
    assert {Rule.for_term("oak", "PLANT"), *read_seeds(seeds or {"PLANT": "oak"})} <= {
        *result.rules
    }


@pytest.mark.parametrize("component", TAGGERS)
def test_a_label_that_only_seeds_have_is_learned(texts, seeds, options, component):
    animals, plants = label(texts[:15], ["ANIMAL"]), {"PLANT": seeds["PLANT"]}
    result = bootstrap(texts[:60], plants, labelled=animals, **options(component=component))
    assert entities(result.nlp) == BOTH


@pytest.mark.parametrize(
    ("seeds", "labelled", "message"),
    [
        (None, None, "Give seeds or labelled sentences"),
        ({"plant": ["oak"]}, label([SENTENCE]), "seeds have plant and the labelled text has PLANT"),
        ({"FISH": ["trout"]}, label([SENTENCE]), "No seed of FISH"),
        ({"A": ["fox"], "B": ["Fox", "oak"]}, None, "'Fox' has two labels"),
    ],
)
def test_a_bootstrap_names_a_faulty_start(texts, options, seeds, labelled, message):
    with pytest.raises(InputError, match=message):
        bootstrap(texts[:20], seeds, labelled=labelled, **options(component="dep_trigger_ner"))


@pytest.mark.parametrize("base", ["no vectors", "blank", "transformer"])
def test_seeds_alone_train_dep_trigger_ner_on_any_base(
    texts, seeds, options, english, tiny_encoder, base, caplog
):
    nlp = english if base == "no vectors" else spacy.blank("en")
    if base == "transformer":
        nlp.add_pipe("transformer", config={"model": {"name": tiny_encoder}})
        nlp.initialize()
    seeds = {**seeds, "ANIMAL": [*seeds["ANIMAL"], "badgre"]}
    nlp = bootstrap(texts[:60], seeds, **options(component="dep_trigger_ner", base=nlp)).nlp
    assert (nlp.pipe_names, entities(nlp)) == (["dep_trigger_ner"], BOTH)
    assert bool(nlp.get_pipe("dep_trigger_ner").prototypes) == (base == "no vectors")
    assert "'badgre' (nearest: 'badger'" in caplog.text


@pytest.mark.parametrize("component", TAGGERS)
def test_a_saved_tagger_keeps_a_veto(texts, options, component, tmp_path):
    seeds = ['PreNgram="under the" and PostNgram="in the" -> P']
    feedback = Feedback(rejected=(Rule.for_term("oak", "P"),))
    bootstrap(texts[:60], seeds, **options(component=component, feedback=feedback, output=tmp_path))
    nlp = spacy.load(tmp_path / "pipeline")
    assert entities(nlp) == []
    assert entities(nlp, SENTENCE.replace("oak", "ivy")) == [("ivy", "P")]


@pytest.mark.parametrize("component", TAGGERS)
def test_a_seed_vetoes_its_term_in_a_context(texts, options, component):
    verb, seeds = "We saw the men fox the dogs.", ['TokenString="fox" and not PreNgram="men" -> A']
    nlp = bootstrap([*texts[:60], *[verb] * 10], seeds, **options(component=component)).nlp
    assert ("fox", "A") in entities(nlp)
    assert ("fox", "A") not in entities(nlp, verb)


@pytest.fixture
def tallor(tmp_path, monkeypatch, capsys, config):
    monkeypatch.chdir(tmp_path)
    Config(config).merge(SHORT).to_disk("tiny.cfg")

    def tallor(arguments):
        monkeypatch.setattr(sys, "argv", ["tallor", *shlex.split(arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().err

    return tallor


@pytest.mark.parametrize("workflow", ["few-labels", "few-labels-and-text"])
def test_the_projects_workflows(tallor, texts, workflow):
    """The steps run in this process, as each new one takes seconds to import torch."""
    Path("my text.txt").write_text("\n".join(texts[:30]))
    Path("project.yml").write_text((ROOT / "project.yml").read_text())
    sample = str(ROOT / "assets" / "sample" / "labelled.jsonl")
    values = {"labelled": sample, "dev": sample, "corpus": "my text.txt", "config": "tiny.cfg"}
    project = load_project_config(Path(), overrides={f"vars.{k}": v for k, v in values.items()})
    commands = {command["name"]: command for command in project["commands"]}
    for step in map(commands.get, project["workflows"][workflow]):
        assert all(Path(path).exists() for path in step["deps"])
        for line in step["script"]:
            code, log = tallor(line.removeprefix("python -m spacy_tallor"))
            assert (code, "cut a token" in log) == (0, False), log
        assert all(Path(path).exists() for path in step["outputs"])
    assert srsly.read_json("metrics/few-labels.json")["gold"] > 60
    assert spacy.load("training/few-labels/pipeline").pipe_names == ["dep_trigger_ner"]


def test_the_commands_options(tallor, tiny_encoder):
    Path("gold.conll").write_text("Zoë B-PER\nsang O\n", encoding="cp1252")
    arguments = "--component span_tagger --base blank:en --encoding cp1252 --fine-tune"
    code, log = tallor(f"train gold.conll --output out --encoder {tiny_encoder} {arguments}")
    assert (code, "Fine-tuning" in log) == (0, True), log
    nlp = spacy.load("out/pipeline")
    assert (nlp.pipe_names, entities(nlp, "Zoë sang")) == (["span_tagger"], [("Zoë", "PER")])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.jsonl", "absent.jsonl: There is no such"),
        ("plain.txt", "has no labels"),
        ("gold.conll --unlabelled absent.txt", "absent.txt: There is no such"),
        ("gold.conll --base blank:en --encoder .", "Cannot load the encoder"),
    ],
)
def test_bad_input_gets_one_message(tallor, arguments, message):
    Path("plain.txt").write_text(SENTENCE)
    Path("gold.conll").write_text("Ana B-PER\nsang O\n")
    code, log = tallor(f"train {arguments} --output out")
    assert (code, log.count("Error: "), message in log) == (1, 1, True), log
    assert not Path("out").exists()


@pytest.mark.parametrize("component", TAGGERS)
def test_unlabelled_text_that_lacks_a_label_does_not_lose_it(texts, options, component):
    labelled = [Record("Ana saw a stoat.", (Mention(0, 3, "PER"), Mention(10, 15, "ANIMAL")))]
    nlp = train(labelled, unlabelled=texts[:10], **options(component=component))
    assert {*entities(nlp, labelled[0].text)} >= {("Ana", "PER"), ("stoat", "ANIMAL")}
    with pytest.raises(InputError, match="no word to learn"):
        train(labelled, unlabelled=["[1]"], **options(component=component))
