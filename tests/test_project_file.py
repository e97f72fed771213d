import shutil

import srsly
from tiny_project import ROOT
from weasel.cli.run import project_run
from weasel.util import load_project_config


def test_interpolation_keeps_each_path_of_each_command_apart(tmp_path):
    written = srsly.read_yaml(shutil.copy(ROOT / "project.yml", tmp_path))["commands"]
    for before, after in zip(written, load_project_config(tmp_path)["commands"], strict=True):
        for key in ("deps", "outputs"):
            assert len(after.get(key, [])) == len(before.get(key, [])), before["name"]


def test_feedback_makes_the_project_learn_again(tmp_path, monkeypatch):
    steps = []

    def pretend(command, **options):
        steps.append(command[3:])
        (tmp_path / "training/bootstrap/pipeline").mkdir(parents=True, exist_ok=True)
        (tmp_path / "corpus/train.jsonl").touch()

    def bootstraps(workflow, **overrides):
        steps.clear()
        project_run(tmp_path, workflow, overrides=overrides)
        return [step for step in steps if step[0] == "bootstrap"]

    shutil.copy(ROOT / "project.yml", tmp_path)
    for folder in ("assets/sample", "configs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.setattr("weasel.cli.run.run_command", pretend)
    assert [len(bootstraps("bootstrap")) for _ in range(2)] == [1, 0]
    for decision in ("reject", "accept"):
        (tmp_path / "training/bootstrap/feedback.tsv").write_text(decision)
        assert [len(bootstraps("bootstrap")) for _ in range(2)] == [1, 0]
        (tmp_path / "my feedback.tsv").write_text(decision)
        [step] = bootstraps("review", **{"vars.feedback": "my feedback.tsv"})
        assert step[-2:] == ["--feedback", "my feedback.tsv"]
        assert not bootstraps("review", **{"vars.feedback": "my feedback.tsv"})
