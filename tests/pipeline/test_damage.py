import shutil

import pytest
import spacy
from toy_tagger import TEXTS

import spacy_tallor as api
from spacy_tallor.storage.run_folder import write_output

DAMAGE = {
    "half": lambda content: content[: len(content) // 2],
    "empty": lambda content: b"",
    "noise": lambda content: b"\xc1\xff" * 50,
}
FILES = [
    *("config.cfg", "meta.json", "tokenizer", "span_tagger/cfg", "span_tagger/model"),
    *(f"vocab/{name}" for name in ("strings.json", "vectors", "vectors.cfg", "key2row")),
]


def message(call, *arguments):
    with pytest.raises(api.InputError) as caught:
        call(*arguments)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("by_a_run", [True, False])
@pytest.mark.parametrize("file", FILES)
def test_the_damaged_file_is_named(pipelines, file, by_a_run, tmp_path):
    write_output(tmp_path, pipelines["span_tagger"], {})
    if not by_a_run:
        (tmp_path / "pipeline" / "checksums.json").unlink()
    path = tmp_path / "pipeline" / file
    content = path.read_bytes()
    for damage in DAMAGE.values():
        path.write_bytes(damage(content))
        assert str(path) in message(api.explain, tmp_path, TEXTS[0])


def test_a_config_may_be_edited_but_not_cut(pipelines, tmp_path):
    write_output(tmp_path, pipelines["span_tagger"], {})
    path = tmp_path / "pipeline" / "config.cfg"
    text = path.read_text()
    path.write_text(text.replace("threshold = 0.5", "threshold = 0"))
    assert api.explain(tmp_path, TEXTS[0]).entities
    path.write_text(text[: text.strip().rindex("\n")])
    assert str(path) in message(api.explain, tmp_path, TEXTS[0])


def test_every_function_names_it(pipelines, tmp_path):
    pipelines["rule_labeler"].to_disk(folder := tmp_path / "model")
    path = folder / "rule_labeler" / "rules.jsonl"
    path.write_bytes(path.read_bytes()[:-20])
    gold, seeds = [pipelines["rule_labeler"](TEXTS[0])], {"PLANT": ["oak"], "ANIMAL": ["robin"]}
    for call in (
        lambda: list(api.tag(folder, TEXTS)),
        lambda: api.evaluate(folder, gold),
        lambda: api.distill(folder, TEXTS),
        lambda: api.bootstrap(TEXTS, seeds, base=folder),
        lambda: api.export_rules(seeds, tmp_path / "patterns.jsonl", base=folder),
        lambda: spacy.load(folder),
    ):
        assert str(path) in message(call)


@pytest.mark.parametrize("file", ["cfg", "model"])
def test_plain_spacy_names_a_file_of_ours(nlp, name, file, tmp_path):
    nlp.to_disk(tmp_path)
    path = tmp_path / name / file
    path.write_bytes(DAMAGE["half"](path.read_bytes()))
    assert f"{path} is cut short or damaged" in message(spacy.load, tmp_path)
    path.unlink()
    assert f"{path} is missing" in message(spacy.load, tmp_path)


def test_damaged_weights_that_would_load_are_noticed(nlp, name, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    path = shutil.move(tmp_path / "saved", tmp_path / "moved") / name / "model"
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert str(path) in message(spacy.load, tmp_path / "moved")
