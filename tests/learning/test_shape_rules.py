"""Shapes in a bootstrap, and the pipeline of rules alone that comes of one."""

import json
import random
from functools import partial

import pytest
import spacy
from typer.testing import CliRunner

from spacy_tallor import Feedback, Rule, bootstrap, evaluate
from spacy_tallor.cli import app
from spacy_tallor.learning.rule_learning import RuleIndex, learn_rules
from spacy_tallor.learning.rules_only import found_names
from spacy_tallor.settings import load_settings
from spacy_tallor.text.spans import LabelledSpans
from spacy_tallor.text.words import Words

CVES = ["CVE-2013-6282", "CVE-2014-3153", "CVE-2015-5119", "CVE-2017-0199"]
SHAPE = Rule.parse('Shape="CVE-dddd-dddd+" -> FLAW')
NEW_TEXT = "Patch CVE-2021-44228 with 7 mg of lot q77."


def named(nlp, text):
    return [(entity.text, entity.label_) for entity in nlp(text).ents]


def shapes_of(rules):
    return [rule for rule in rules if rule.kind == "Shape" and rule.iteration]


@pytest.fixture(scope="module")
def learn(config, texts):
    rng = random.Random(0)
    more = [f"They used CVE-20{n + 10}-{rng.randrange(1000, 9999)} there." for n in range(12)]
    corpus = [*texts, *more, "Take 5 mg of lot q12."]
    settings = [config, {"loop": {"max_iterations": 1}}]
    return partial(bootstrap, corpus, base="blank:en", config=settings)


@pytest.fixture(scope="module")
def rules(seeds):
    terms = [Rule.for_term(t, label) for label, own in {**seeds, "FLAW": CVES}.items() for t in own]
    return [*terms, 'Shape="# mg" -> DOSE', r'Regex="q\\d+" -> LOT']


@pytest.fixture(scope="module")
def run(learn, rules, tmp_path_factory):
    rejected = Rule.for_term("CVE-2000-0001", "FLAW"), Rule.for_term("owl", "ANIMAL")
    feedback = Feedback((Rule.for_term("9 mg", "LOT"),), rejected)
    output = tmp_path_factory.mktemp("shapes")
    return learn(rules, feedback=feedback, output=output), output


def test_seeds_that_never_occur_give_a_learned_rule_that_finds_the_rest(run):
    result, output = run
    assert [(rule, rule.support) for rule in shapes_of(result.rules)] == [(SHAPE, 12)]
    assert "CVE-dddd-dddd+" in (output / "report.html").read_text()


def test_forms_hold_in_the_saved_tagger_and_in_the_rules_alone(run):
    result, output = run
    tagger = spacy.load(output / "pipeline")
    tagger.get_pipe("span_tagger").threshold = 1.0
    expected = [("CVE-2021-44228", "FLAW"), ("7 mg", "DOSE"), ("q77", "LOT")]
    restored = result.rules_pipeline()
    restored.get_pipe("rule_labeler").initialize(rules=[SHAPE])
    restored.from_bytes(result.rules_pipeline().to_bytes())
    for nlp in (tagger, result.rules_pipeline(), restored):
        assert named(nlp, NEW_TEXT) == expected
        assert named(nlp, "CVE-2000-0001 and 9 mg") == [("9 mg", "LOT")]


def test_a_rejected_shape_is_dropped_and_its_seeds_stay(learn, rules):
    listed = Rule.for_term("They used", "FLAW")
    result = learn([*rules, listed], feedback=Feedback((), (SHAPE,)))
    result.nlp.get_pipe("span_tagger").threshold = 1.0
    assert SHAPE not in result.rules
    assert named(result.nlp, f"{CVES[0]} or CVE-2021-44228") == [(CVES[0], "FLAW")]


def test_the_command_writes_a_pipeline_with_no_network(run, texts, tmp_path):
    result, output = run
    folder, tagged = tmp_path / "rules", tmp_path / "tagged.jsonl"

    def tallor(*arguments):
        outcome = CliRunner().invoke(app, list(map(str, arguments)))
        return f"{outcome.output} {outcome.exception}"

    export = "export-rules", output, "--pipeline", "--output"
    assert "Wrote a pipeline" in tallor(*export, folder)
    assert "--force" in tallor(*export, folder)
    assert "Wrote a pipeline" in tallor(*export, folder, "--force")
    assert "holds other files" in tallor(*export, output, "--force")
    assert "is not a folder with" in tallor(
        "export-rules", folder, "--pipeline", "--output", tagged
    )
    assert "Wrote the patterns" in tallor("export-rules", output, "--output", tmp_path / "p.jsonl")
    nlp = spacy.load(folder)
    assert nlp.pipe_names == ["rule_labeler"]
    assert ("owl", "ANIMAL") not in named(nlp, "We saw the owl run under the oak in the morning.")
    (tmp_path / "new.txt").write_text(NEW_TEXT)
    tallor("tag", folder, tmp_path / "new.txt", "--output", tagged)
    assert len(json.loads(tagged.read_text())["spans"]) == 3
    assert evaluate(folder, list(result.nlp.pipe(texts))).total.f1 > 0.85


def marked(text, names):
    """The words of a text, and as entities the first mentions of some names."""
    words = Words([spacy.blank("en")(text)])
    spans = [RuleIndex(words, "A", 1).match([Rule.parse(f"{n} -> A").condition])[0] for n in names]
    firsts = sorted(
        span for own, count in zip(spans, names.values(), strict=True) for span in own[:count]
    )
    return words, LabelledSpans.certain(firsts, [0] * len(firsts))


def test_a_name_is_kept_if_most_of_its_mentions_are_tagged():
    text = "York, New York, New York. Apple, apple. lead, lead, lead. NO. tin, tin, tin."
    counts = {"York": 1, "New York": 2, "Apple": 1, "lead": 1, "NO": 1, "tin": 2}
    words, entities = marked(text, {f'ExactString="{n}"': count for n, count in counts.items()})
    assert {str(rule.condition) for rule in found_names(words, entities, ["A"], 1)} == {
        *(f'TokenString="{name}"' for name in ("York", "New York", "tin")),
        *(f'ExactString="{name}"' for name in ("Apple", "NO")),
    }
    assert not found_names(words, LabelledSpans.certain(), ["A"], 1)


@pytest.mark.parametrize(
    ("config", "shapes"), [(None, ['Shape="# kg"']), ("configs/paper.cfg", [])]
)
def test_the_learner_proposes_shapes_that_the_corpus_bears_out(config, shapes, request):
    text = " ".join(f"w{n} {n} kg v{n} {n} m" for n in range(1, 11))
    words, entities = marked(text, {'Shape="# kg"': 10, 'Shape="# m"': 5})
    path = config and request.config.rootpath / config
    settings = load_settings("en", path, {"rules": {"confident_share": 1.0}}).rules
    learned = learn_rules(RuleIndex(words, ["A"], 8), [], entities, 1, settings)
    assert [str(rule.condition) for rule in shapes_of(learned)] == shapes
