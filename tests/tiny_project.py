"""A folder with the sample, in which the default settings name the tiny encoder."""

import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from confection import Config

from spacy_tallor import settings
from spacy_tallor.cli import main

ROOT = Path(__file__).parent.parent


@contextmanager
def tiny_project(folder, encoder):
    """Work in `folder`, and yield the `MonkeyPatch` that is undone at the end."""
    shutil.copytree(ROOT / "assets" / "sample", folder / "assets" / "sample")
    defaults = shutil.copytree(settings._DEFAULTS, folder / ".defaults")
    tiny = {
        "encoder": {"name": encoder, "layers": [2]},
        "labelled_encoder": {"name": encoder, "layers": [2]},
        "second_encoder": {"name": encoder},
        "probe": {"name": encoder},
        # To a random encoder, likeness means nothing, so only the seeds pass this.
        "likeness": {"threshold": 2.0},
        "tagger": {"width": 16, "min_steps": 250, "batch_words": 256, "learn_rate": 0.02},
        "triggers": {"width": 16, "match_steps": 2},
        "labelled": {"epochs": 1, "min_steps": 0},
        "distill": {"width": 16, "min_steps": 60, "learn_rate": 0.02},
        "loop": {"max_iterations": 1},
    }
    Config(tiny).to_disk(defaults / "en.cfg")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(settings, "_DEFAULTS", defaults)
        patch.setenv("TALLOR_CACHE", str(folder / ".cache"))
        patch.chdir(folder)
        yield patch


def run_command(line):
    """Run a line of shell. `tallor` and `spacy` run in this process, which has the settings."""
    from spacy.cli import setup_cli

    programs = {"tallor": main, "spacy_tallor": main, "spacy": setup_cli}
    words = shlex.split(line, comments=True)
    words = words[2:] if words[1:2] == ["-m"] else words
    if not (program := programs.get(Path(words[0]).name)):
        subprocess.run(line, shell=True, check=True)
        return
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:
        patch.setattr(sys, "argv", words)
        program()
    assert not stop.value.code, line
