from spacy_tallor.corpus.feedback import Feedback, read_feedback
from spacy_tallor.rules import Rule

term = Rule.for_term
RATS, MORPHINE = term("rats", "Disease"), term("morphine", "Disease")
CONTEXT = Rule.parse('PreNgram="dose of" and PostNgram="eased" -> Drug')


def test_keys_answer_questions_and_the_answers_survive_a_reload(open_report):
    report = open_report()
    assert report.texts(".question h2") == ["Is rats a name of Disease?"]
    report.press("r2")
    assert 'comes right after "dose of"' in report.texts(".condition")[0]
    report.press("aru")
    report.page.reload()
    assert report.texts(".question h2") == ["Is 5-HT a name of Drug?"]
    assert report.texts("#status") == ["3 to download"]
    report.press("tcard")
    report.page.keyboard.press("Enter")
    accepted = {term("morphine", "Drug"), CONTEXT, term("card", "Disease")}
    assert report.downloaded() == (accepted, {RATS, MORPHINE})
    assert report.texts("#status") == [""]
    assert "--feedback feedback.tsv" in report.page.inner_text("#rerun")


def test_the_mouse_decides_on_questions_rules_seeds_and_documents(open_report):
    report = open_report()
    report.page.locator(".question .reject").dblclick()
    assert report.texts(".question h2") == ["Is morphine a name of Disease?"]
    report.show("rules")
    report.row("morphine").get_by_label("Relabel").select_option("Drug")
    for _ in range(2):
        report.row(str(CONTEXT.condition)).get_by_text("Accept").click()
    report.show("seeds")
    report.row("gout").get_by_text("Reject").click()
    report.row("aspirin").get_by_text("Reject").click()
    report.page.click("#undo")
    report.show("documents")
    report.page.locator("mark", has_text="5-HT").click()
    report.page.get_by_text("Reject term").click()
    report.type_term("  codeine ", "Drug")
    assert report.downloaded() == (
        {term("morphine", "Drug"), term("codeine", "Drug")},
        {RATS, MORPHINE, term("gout", "Disease"), term("5-HT", "Drug")},
    )


def test_rules_are_searched_filtered_sorted_and_decided_by_key(open_report):
    report = open_report()
    report.show("rules")
    context = str(CONTEXT.condition)
    report.page.get_by_role("button", name="Iteration").click()
    assert report.names() == [context, "5-HT", "rats", "morphine"]
    report.page.get_by_role("button", name="Iteration").click()
    assert report.names() == ["morphine", "rats", "5-HT", context]
    report.page.get_by_label("Search").fill("MORPH")
    assert report.names() == ["morphine", context]
    report.page.get_by_label("Filter by label").select_option("Disease")
    assert report.texts("td.numeric") == ["2", "90%", "1"]
    assert report.texts("td mark") == ["morphine", "Morphine"]
    report.page.get_by_label("Search").fill("")
    report.page.keyboard.press("Escape")
    report.press("jr")
    report.page.get_by_label("Filter by decision").select_option("rejected")
    assert report.names() == ["rats"]


def test_a_download_holds_earlier_rounds_which_can_be_changed(open_report):
    gone = term("sleep", "Old label")
    report = open_report(feedback=Feedback((term("5 - ht", "Drug"), CONTEXT), (RATS, gone)))
    assert report.texts(".question h2") == ["Is morphine a name of Disease?"]
    report.type_term("5-HT", "Disease")
    report.show("decisions")
    report.row("rats").get_by_text("Reject").click()
    assert report.downloaded() == ({term("5-HT", "Disease"), CONTEXT}, {gone})


def test_a_download_on_top_of_earlier_rounds_gives_what_the_page_shows(open_report):
    relabelled = Feedback((term("morphine", "Drug"),), (MORPHINE,))
    earlier = read_feedback(relabelled, Feedback((CONTEXT, term("5-HT", "Drug")), (RATS,)))
    report = open_report(feedback=earlier)
    report.show("rules")
    report.press("cjrcj1")
    download = report.download()
    expected = Feedback((term("5-HT", "Disease"),), (MORPHINE, term("5-HT", "Drug")))
    assert read_feedback(earlier, download) == read_feedback(download) == expected


def test_a_decision_that_an_earlier_download_held_is_cleared(open_report):
    report = open_report()
    report.press("r")
    first = read_feedback(report.download())
    report.press("u")
    report.download()
    report.page.reload()
    assert first.rejected == (RATS,)
    assert not read_feedback(first, report.download())


def test_an_earlier_label_in_another_letter_case_counts(open_report):
    report = open_report(feedback=Feedback(rejected=(term("rats", "disease"),)))
    assert report.texts(".queue .rejected") == ["rejected"]


def test_typed_terms_reach_the_file_as_they_are(open_report):
    report = open_report()
    terms = ["=SUM(A1)", "'-ase", '"Big" one', '5" nail', 'TokenString="x"', "# 1, 2; 3", "é😀"]
    for text in terms:
        report.type_term(text, "Drug")
    path = report.download()
    assert [rule.condition.value for rule in read_feedback(path).accepted] == terms
    assert "\t'=SUM(A1)\t" in path.read_text(encoding="utf-8")


def test_decisions_stay_with_their_project(open_report):
    report = open_report()
    report.press("r")
    assert open_report("other.html").downloaded() == (set(), set())
    assert open_report(texts=["Other rats."]).downloaded() == (set(), set())
    assert open_report().downloaded() == (set(), {RATS})


def test_a_rerun_forgets_downloaded_decisions_that_the_file_no_longer_holds(open_report):
    report = open_report()
    report.press("r")
    report.download()
    assert open_report().downloaded() == (set(), set())


def test_a_rerun_keeps_undownloaded_decisions_unless_the_file_has_newer_ones(open_report):
    report = open_report()
    report.press("rr")
    report.type_term("Codeine", "Drug")
    edited = Feedback((RATS,), (term("codeine", "Drug"),))
    assert open_report(feedback=edited).downloaded() == ({RATS}, {MORPHINE, *edited.rejected})


def test_two_tabs_share_their_decisions(open_report):
    report = open_report()
    other = report.page.context.new_page()
    other.goto(report.page.url)
    other.keyboard.press("r")
    report.page.get_by_text("1 to download").wait_for()
    report.press("jr")
    assert report.downloaded() == (set(), {RATS, MORPHINE})


def test_review_works_and_warns_where_nothing_can_be_stored(report_page, open_report):
    report_page.page.add_init_script(
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error(); } })"
    )
    report = open_report()
    report.press("r")
    assert report.page.is_visible("#unstored")
    assert report.downloaded() == (set(), {RATS})
