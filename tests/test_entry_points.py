import json
import subprocess
import sys
from configparser import ConfigParser
from importlib.metadata import EntryPoint, distribution
from pathlib import Path

import pytest
import spacy

SETUP = ConfigParser()
SETUP.read(Path(__file__).parent.parent / "setup.cfg")
DECLARED = [
    EntryPoint(*map(str.strip, line.split("=")), group)
    for group, lines in SETUP["options.entry_points"].items()
    for line in lines.strip().splitlines()
]

NEW_MODULES = """
import json, sys
import spacy, spacy_transformers
before = set(sys.modules)
spacy.blank("en")
print(json.dumps(sorted(set(sys.modules) - before)))
"""


@pytest.mark.parametrize("entry", DECLARED, ids=lambda entry: entry.name)
def test_resolves(entry):
    installed = distribution("spacy_tallor").entry_points.select(group=entry.group)
    assert installed[entry.name].value == entry.value, "Install the package again."
    function = entry.load()
    assert callable(function)
    if entry.group == "spacy_factories":
        assert spacy.blank("en").add_pipe(entry.name).name == entry.name
    elif entry.group.startswith("spacy_"):
        assert spacy.registry.get(entry.group.removeprefix("spacy_"), entry.name) is function


def test_a_blank_pipeline_stays_light_and_quiet():
    """Every `spacy.blank()` in the environment imports the factories."""
    result = subprocess.run([sys.executable, "-c", NEW_MODULES], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    modules = json.loads(result.stdout)
    assert "spacy_tallor.pipeline.span_tagger" in modules
    heavy = ("spacy_tallor.cli", "spacy_tallor.learning", "transformers.model", "torch.")
    assert [module for module in modules if module.startswith(heavy)] == []
