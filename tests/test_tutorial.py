import subprocess
from pathlib import Path
from zipfile import ZipFile

import srsly
from doc_examples import run_page
from tiny_project import ROOT, tiny_project


def test_the_tutorial_leads_from_a_text_file_to_a_packaged_pipeline(tmp_path, tiny_encoder):
    run = subprocess.run

    def run_offline(command, **options):
        """An isolated build would download setuptools."""
        is_build = command[1:3] == ["-m", "build"]
        return run([*command, "--no-isolation"] if is_build else command, **options)

    def unpack_instead(install):
        with ZipFile(install.split()[-1]) as wheel:
            wheel.extractall("site")
        patch.syspath_prepend(tmp_path / "site")

    with tiny_project(tmp_path, tiny_encoder) as patch:
        patch.setattr(subprocess, "run", run_offline)
        nlp = run_page(ROOT / "docs" / "tutorial.md", skip=unpack_instead)["nlp"]
        rows = list(srsly.read_jsonl("tagged.jsonl"))
        assert len(rows) == len(Path("corpus.txt").read_text(encoding="utf-8").splitlines())
    assert {span["label"] for row in rows for span in row["spans"]} == {"ANIMAL", "PLANT"}
    assert nlp.path.is_relative_to(tmp_path / "site")
    assert "flowers" in str(nlp.get_pipe("span_tagger").listing.rejected)
