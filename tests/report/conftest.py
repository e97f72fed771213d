"""A real browser, and made-up findings to show in it."""

import os
import shutil

import numpy as np
import pytest
import spacy

from spacy_tallor.corpus.feedback import read_feedback
from spacy_tallor.report import Findings, Item, Question, write_report
from spacy_tallor.rules import Matcher, Rule
from spacy_tallor.text.spans import LabelledSpans
from spacy_tallor.text.words import Words

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
TEXTS = [
    "She took aspirin for a fever. A dose of morphine eased the pain.",
    "The rats had a fever after a dose of 5-HT.",
    "Morphine made the rats sleep, and so did codeine.",
]


class ReportPage:
    """A browser tab with a storage of its own, and what a user does in a report."""

    def __init__(self, page, folder):
        self.page, self._folder = page, folder

    def open(self, path):
        self.page.goto(path.absolute().as_uri())

    def show(self, section):
        self.page.click(f"nav a[href='#{section}']")
        self.page.wait_for_selector(f"nav a[href='#{section}'][aria-current]")

    def press(self, keys):
        for key in keys:
            self.page.keyboard.press(key)

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def names(self):
        """The terms and rules in the table."""
        return self.texts("td.text > :first-child")

    def row(self, name):
        named = self.page.locator("td.text > :first-child").and_(
            self.page.get_by_text(name, exact=True)
        )
        return self.page.locator("tbody tr", has=named)

    def type_term(self, term, label, action="Add term"):
        self.page.get_by_label("Term", exact=True).fill(term)
        self.page.get_by_label("Label of the term").select_option(label)
        self.page.get_by_role("button", name=action).click()

    def download(self):
        with self.page.expect_download() as started:
            self.page.click("#download")
        path = self._folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def downloaded(self):
        """The accepted and the rejected rules of a download."""
        feedback = read_feedback(self.download())
        return set(feedback.accepted), set(feedback.rejected)


@pytest.fixture(scope="module")
def chromium():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        stop = pytest.fail if os.environ.get("TALLOR_REQUIRE_BROWSER") else pytest.skip
        stop("No Chromium is on the PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def report_page(chromium, tmp_path_factory):
    """A `ReportPage`. A script error, a refusal by the policy or a request fails the test."""
    faults = []
    with chromium.new_context(offline=True) as context:
        context.set_default_timeout(15_000)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda message: faults.append(message.text))
        context.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
        yield ReportPage(context.new_page(), tmp_path_factory.mktemp("downloads"))
    assert faults == []


@pytest.fixture(scope="session")
def make_findings():
    """Findings in which the tagger finds what the rules match, and each rule is a question."""
    nlp = spacy.blank("en")
    usual_rules = [
        Rule(Rule.parse(text).condition, label, iteration, agreement=agreement)
        for text, label, iteration, agreement in [
            ('TokenString="rats" -> _', "Disease", 2, 0.6),
            ('TokenString="morphine" -> _', "Disease", 1, 0.9),
            ('PreNgram="dose of" and PostNgram="eased" -> _', "Drug", 10, 1.0),
            ('TokenString="5-HT" -> _', "Drug", 3, 0.75),
        ]
    ]
    usual_seeds = [Rule.for_term("aspirin", "Drug"), Rule.for_term("gout", "Disease")]

    def make(texts=TEXTS, rules=usual_rules, seeds=usual_seeds, **fields):
        words = Words(nlp.pipe(texts))
        labels = sorted({rule.label for rule in [*seeds, *rules]})
        conditions = [rule.condition for rule in [*seeds, *rules]]
        matches = {conditions[i]: spans for i, spans in Matcher(conditions, 3)(words).items()}

        def item(rule):
            spans = matches.get(rule.condition, np.empty(0, dtype=np.int64))
            return Item(rule, spans, None if len(spans) else f"{rule.label}: it never occurs.")

        items = list(map(item, rules))
        found = [
            LabelledSpans.certain(one.spans, np.full(len(one.spans), labels.index(one.rule.label)))
            for one in items
        ]
        usual = {
            "entities": LabelledSpans.certain().union(*found),
            "seeds": list(map(item, seeds)),
            "rules": items,
            "questions": [Question(one, len(one.spans), True) for one in items[:300]],
            "history": [
                {"number": 1, "labelled": 3, "entities": 4, "agreement": 0.0, "rules": 3},
                {"number": 2, "labelled": 5, "entities": 6, "agreement": 0.8, "rules": 6},
            ],
            "stop_reason": "It reached the limit.",
        }
        return Findings(words, labels, **usual | fields)

    return make


@pytest.fixture
def open_report(report_page, make_findings, tmp_path):
    """Write a report of `make_findings(**fields)`, and open it."""

    def open_report(name="report.html", **fields):
        write_report(tmp_path / name, make_findings(**fields))
        report_page.open(tmp_path / name)
        return report_page

    return open_report
