"""A whole round of review, on the page of a real bootstrap."""

from pathlib import Path

import spacy
from tiny_project import run_command, tiny_project

COMMAND = "tallor bootstrap corpus.txt --seeds seeds.csv --base blank:en --output out"
TEXTS = [
    f"We saw the {animal} in the {plant}."
    for animal in ("fox", "owl", "shadow", "ivy")
    for plant in ("oak", "willow", "hazel")
]
SEEDS = {"ANIMAL": ["fox", "owl", "shadow", "ivy"], "PLANT": ["oak", "willow", "hazel"]}


def rerun(report, *options):
    """The label of each name, which the saved tagger and the new page must agree on."""
    run_command(" ".join([COMMAND, *options]))
    report.open(Path("out/report.html"))
    report.show("documents")
    docs = spacy.load("out/pipeline").pipe(TEXTS)
    tagged = {entity.text: entity.label_ for doc in docs for entity in doc.ents}
    shown = {text: label for label in SEEDS for text in report.texts(f"mark[data-label={label}]")}
    assert shown == tagged
    return tagged


def test_filter_reject_relabel_download_and_rerun(report_page, tmp_path, tiny_encoder):
    report = report_page
    with tiny_project(tmp_path, tiny_encoder):
        Path("corpus.txt").write_text("\n".join(TEXTS * 3))
        rows = [f"{label},{name}" for label in SEEDS for name in SEEDS[label]]
        Path("seeds.csv").write_text("\n".join(rows))
        before = rerun(report)
        assert (before["shadow"], before["ivy"]) == ("ANIMAL", "ANIMAL")

        report.show("seeds")
        report.page.get_by_label("Search").fill("shad")
        assert report.names() == ["shadow"]
        report.row("shadow").get_by_text("Reject").click()
        report.page.get_by_label("Search").fill("")
        report.page.get_by_label("Filter by label").select_option("ANIMAL")
        report.row("ivy").get_by_label("Relabel").select_option("PLANT")
        after = rerun(report, f"--feedback '{report.download()}'")
        assert "shadow" not in after
        assert (after["ivy"], after["fox"]) == ("PLANT", "ANIMAL")
        for section in ("seeds", "rules"):
            report.show(section)
            assert "shadow" not in report.names()

        report.show("decisions")
        assert sorted(report.names()) == ["ivy", "shadow"]
        report.row("shadow").get_by_text("Reject").click()
        assert rerun(report, f"--feedback '{report.download()}'") == {**before, "ivy": "PLANT"}
