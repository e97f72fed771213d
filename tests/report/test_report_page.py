import subprocess
import sys
from collections import Counter

from spacy_tallor.corpus.metrics import Counts, Scores
from spacy_tallor.report import write_report
from spacy_tallor.report.excerpts import passages
from spacy_tallor.rules import Rule

SECTIONS = ["review", "seeds", "rules", "documents", "run", "scores", "decisions"]


def scores(label, error):
    counts = Counts(1, 2, 4)
    return Scores(counts, {label: counts}, 1, Counts(2, 2, 4), {"missed": Counter({error: 3})})


def test_the_page_names_its_maker_and_allows_no_network(make_findings, tmp_path):
    write_report(tmp_path / "report.html", make_findings())
    start = (tmp_path / "report.html").read_bytes()[:1000]
    assert b'<meta name="generator" content="spacy_tallor">' in start
    assert b"default-src 'none'" in start


def test_the_report_needs_no_learning_code():
    code = "import sys, spacy_tallor.report; print('spacy_tallor.learning' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_size_does_not_grow_with_the_corpus(make_findings, tmp_path):
    sizes = []
    for repeats in (2000, 8000):
        texts = ["x" * 100 * repeats + " rats", "The rats had morphine. " * repeats]
        write_report(tmp_path / "report.html", make_findings(texts))
        sizes.append((tmp_path / "report.html").stat().st_size)
    assert sizes[1] < 1.1 * sizes[0]


def test_parts_of_a_long_document_cut_no_name(make_findings):
    findings = make_findings(["So " + "big rats " * 400], [Rule.for_term("big rats", "Disease")])
    shown = passages(findings.words, findings.entities)
    assert [passage["partial"] for passage in shown] == [True] * 3
    assert {part[0] for passage in shown for part in passage["parts"]} == {"So ", " ", "big rats"}


def test_seeds_curves_and_scores_are_shown(open_report):
    report = open_report(dev=scores("Drug", "codeine (Drug)"), dev_curve={2: 0.5})
    assert report.texts(".warning a") == ["1 seed has a warning."]
    report.show("seeds")
    assert report.names() == ["gout", "aspirin"]
    assert report.texts("td .warning") == ["Disease: it never occurs."]
    assert report.texts("td li") == ["She took aspirin for a fever. A dose of…"]
    report.show("run")
    assert "It reached the limit." in report.page.inner_text("#view")
    assert report.texts("figure h2 span") == ["50.0", "80%", "6", "5", "6"]
    assert report.page.locator("circle").count() == 8
    report.show("scores")
    assert report.texts("td")[:6] == ["Drug", "50.0", "25.0", "33.3", "2", "4"]
    assert report.texts(".errors td") == ["codeine (Drug)", "3"]


def test_markup_stays_text_and_emoji_shift_nothing(open_report):
    markup = "</script><!--<script><img src=x>&amp;$style"
    text = f"😀👩‍🔬 e\u0301  {markup} 😀\n\nand  rats 😀."
    rules = [Rule.for_term(markup, markup), Rule.for_term("rats", "__proto__")]
    seeds = [Rule.for_term("absent", markup)]
    report = open_report(
        texts=[text], rules=rules, seeds=seeds, stop_reason=markup, dev=scores(markup, markup)
    )
    report.page.set_viewport_size({"width": 360, "height": 700})
    report.press("a")
    for section in SECTIONS:
        report.show(section)
        assert markup in report.page.inner_text("#view")
        assert report.page.locator("img").count() == 0
        assert report.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    report.show("documents")
    assert report.texts(".passage") == [text]
    assert report.texts(".passage mark") == [markup, "rats"]
    assert report.downloaded() == ({rules[0]}, set())


def test_thousands_of_rules_are_drawn_a_page_at_a_time(open_report):
    names = [f"drug{number}" for number in range(5000)]
    report = open_report(texts=[" ".join(names)], rules=[Rule.for_term(n, "Drug") for n in names])
    report.show("rules")
    assert report.names() == names[:50]
    report.page.get_by_role("button", name="Next").first.click()
    assert report.names() == names[50:100]
    report.page.get_by_role("button", name="Term or rule").click(click_count=2)
    assert report.names()[0] == "drug4999"
    report.page.get_by_label("Search").fill("drug4321")
    assert report.names() == ["drug4321"]


def test_a_run_that_found_nothing_has_a_report(open_report):
    report = open_report(texts=["", " "], rules=[], history=[])
    assert "no questions" in report.page.inner_text(".question")
    assert report.page.locator("nav a[href='#scores']").count() == 0
    for section in ["review", "rules", "documents", "run", "decisions"]:
        report.show(section)
        report.press("jar1cu")
    assert report.downloaded() == (set(), set())
