import re
from pathlib import Path

import pytest

from spacy_tallor.corpus import Source
from spacy_tallor.corpus.feedback import Feedback, read_feedback, write_feedback
from spacy_tallor.errors import InputError
from spacy_tallor.rules import Rule

term = Rule.for_term
ASPIRIN, RATS = term("aspirin", "Drug"), term("rats", "Disease")
CONTEXT = Rule.parse('PreNgram="dose of" and POSTag="NOUN" -> Drug')
HEADER = "decision\tlabel\tterm\trule\n"


def test_what_is_written_is_read_back(tmp_path):
    terms = ["=1+1", "'-ase", '"Big" one', '5" nail', 'POSTag="X"', "# 1, 2; 3|4", "---", "é😀"]
    rules = (CONTEXT, Rule.parse(r'not PreNgram="-> \"" or TokenString="a" -> "Odd" label'))
    feedback = Feedback(tuple(term(text, "@Drug") for text in terms), rules)
    write_feedback(tmp_path / "feedback.tsv", feedback)
    assert read_feedback(tmp_path / "feedback.tsv") == feedback
    text = (tmp_path / "feedback.tsv").read_text(encoding="utf-8-sig")
    assert text.startswith("# spacy_tallor feedback version 1\n")
    assert "accept\t'@Drug\t'=1+1\t\n" in text


def test_empty_feedback_is_false(tmp_path):
    write_feedback(tmp_path / "feedback.tsv", Feedback())
    assert not read_feedback(tmp_path / "feedback.tsv")
    assert not read_feedback()
    assert Feedback(rejected=(RATS,))


@pytest.mark.parametrize(
    "text",
    [
        "```csv\ndecision,label,term\naccept.,Drug,aspirin\nreject,Disease,rats\n```",
        "My review\n\nTerm;Label;Decision;Note\n;;;\nAspirin ; Drug ; YES;sure\nrats;Disease;No;\n",
        '\ufeff"# spacy_tallor feedback version 1",,\r\n"decision","label","term"\r\n'
        '"accept","Drug","aspirin"\r\n"# a note, of mine"\r\n"reject","Disease","rats"\r\n',
        "| answer | type | text |\n|---|---|---|\n| y | Drug | aspirin |\n| n | Disease | rats |\n",
        f'{HEADER}accept\tDrug\taspirin\n{HEADER}reject\tDisease\t\tTokenString="rats"\n',
        f'{HEADER}TRUE\t\t\tTokenString="aspirin" -> Drug\nFALSE\tDisease\tTokenString="rats"\n',
    ],
)
def test_tables_as_people_save_them(write, text):
    assert read_feedback(write("feedback.csv", text)) == Feedback((ASPIRIN,), (RATS,))


def test_a_source_names_the_encoding(write):
    path = write("feedback.tsv", f"{HEADER}accept\tDrug\tcafé\n".encode("utf-16"))
    assert read_feedback(Source(path, encoding="utf-16")) == Feedback((term("café", "Drug"),))
    with pytest.raises(InputError, match="--seeds-encoding") as caught:
        read_feedback(path)
    assert "--encoding" not in str(caught.value)


def test_a_download_is_utf8_whatever_the_encoding_of_the_seeds(tmp_path):
    feedback = Feedback((term("café", "Drug"),))
    write_feedback(tmp_path / "feedback.tsv", feedback)
    assert read_feedback(Source(tmp_path / "feedback.tsv", encoding="cp1252")) == feedback


def test_clear_takes_back_the_decision_on_one_label(write):
    first = Feedback((ASPIRIN, CONTEXT), (RATS, term("rats", "Drug")))
    rows = ["drug\tAspirin", "Disease\trats", "Drug\tunseen", f"Disease\t\t{CONTEXT.condition}"]
    second = write("feedback.tsv", HEADER + "".join(f"clear\t{row}\n" for row in rows))
    assert read_feedback(first, second) == Feedback((CONTEXT,), (term("rats", "Drug"),))
    assert not read_feedback(second)


def test_rounds_add_up_and_the_later_decision_wins(write):
    first = Feedback((ASPIRIN, term("lead", "Drug"), term("gout", "Disease")), (RATS, CONTEXT))
    second = write(
        "feedback.tsv",
        f"{HEADER}reject\tdrug\tASPIRIN\naccept\tMetal\tlead\nreject\tDrug\tgout\n"
        'accept\tDrug\t\tPOSTag="NOUN" and PreNgram="dose of"\n',
    )
    feedback = read_feedback(first, second)
    accepted = [term("lead", "Metal"), term("gout", "Disease"), CONTEXT]
    assert [rule.id for rule in feedback.accepted] == [rule.id for rule in accepted]
    assert feedback.rejected == (RATS, ASPIRIN, term("gout", "Drug"))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("# spacy_tallor feedback version 2\n" + HEADER, 1, "version 2"),
        ("label\tterm\nDrug\taspirin\n", 1, "header"),
        ("accept\tDrug\taspirin\n" + HEADER, 1, "header"),
        (HEADER + "maybe\tDrug\taspirin\n", 2, "'maybe'"),
        (HEADER + "\n\tDrug\taspirin\n", 3, "decision"),
        (HEADER + "accept\t\taspirin\n", 2, "no label"),
        (HEADER + "accept\tDrug\n", 2, "a term or a rule"),
        (HEADER + 'accept\tDrug\taspirin\tPOSTag="NOUN"\n', 2, "a term or a rule"),
        (HEADER + "accept\tDrug\t\tPreNgram=dose\n", 2, "double quotes"),
        (HEADER + 'accept\tDrug\t\tPOSTag="NOUN" -> Disease\n', 2, "two labels"),
        ("decision,label,term\naccept,Drug,1,2-diol\n", 2, "more cells"),
    ],
)
def test_errors_name_the_line_and_the_cause(write, text, line, cause):
    with pytest.raises(InputError, match=f"feedback.tsv, line {line}: .*{cause}"):
        read_feedback(write("feedback.tsv", text))


def test_a_workbook_is_refused_with_the_remedy(write):
    with pytest.raises(InputError, match="Save it as CSV"):
        read_feedback(write("feedback.xlsx", b"PK"))


def test_the_example_in_the_docs_is_read(write):
    page = (Path(__file__).parents[2] / "docs" / "review.md").read_text(encoding="utf-8")
    feedback = read_feedback(write("feedback.tsv", re.search("```tsv\n(.*?)```", page, re.S)[1]))
    assert (len(feedback.accepted), len(feedback.rejected)) == (2, 3)
