import shutil

import srsly
from tiny_project import ROOT
from weasel.util import load_project_config


def test_interpolation_keeps_each_path_of_each_command_apart(tmp_path):
    written = srsly.read_yaml(shutil.copy(ROOT / "project.yml", tmp_path))["commands"]
    for before, after in zip(written, load_project_config(tmp_path)["commands"], strict=True):
        for key in ("deps", "outputs"):
            assert len(after.get(key, [])) == len(before.get(key, [])), before["name"]
