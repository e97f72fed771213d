import re
import shutil
from pathlib import Path

import pytest
import spacy
from doc_examples import code_blocks, run_page
from tiny_project import ROOT, run_command, tiny_project

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    page.name: [code for _, code in code_blocks(page, "python")]
    for page in sorted(ROOT.glob("docs/*.md"))
    if page.name != "tutorial.md"
}


@pytest.fixture(scope="module")
def project(tmp_path_factory, tiny_encoder):
    with tiny_project(tmp_path_factory.mktemp("project"), tiny_encoder):
        yield


@pytest.fixture(scope="module")
def trained(project):
    """The pipelines that the pages take to be there."""
    files = "assets/sample/corpus.txt --seeds assets/sample/seeds.tsv"
    run_command(f"tallor bootstrap {files} --output training/bootstrap")
    shutil.copytree("training/bootstrap/pipeline", "training/tagger/model-best")


def test_the_readmes_examples_run(trained):
    drugs = ["aspirin", "morphine", "warfarin", "ibuprofen"]
    Path("abstracts.txt").write_text("".join(f"She was given {drug}.\n" for drug in drugs * 5))
    run_page(ROOT / "README.md")
    assert spacy.load("drugs/pipeline")("She was given aspirin.").ents


@pytest.mark.parametrize("name", [name for name in EXAMPLES if EXAMPLES[name]])
def test_the_python_examples_run_without_an_error(trained, name):
    names = {}
    for example in EXAMPLES[name]:
        exec(example, names)


def test_the_examples_are_found():
    assert all(EXAMPLES[name] for name in ("bootstrap.md", "inspecting.md", "rules.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
    for target, anchor in links:
        text = (page.parent / (target or page.name)).read_text(encoding="utf-8")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], target


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [p.name for p in ROOT.glob("docs/*.md") if f"(docs/{p.name})" not in readme] == []
