import pytest

from spacy_tallor.corpus import read_seeds
from spacy_tallor.errors import InputError
from spacy_tallor.rules import Rule

SEEDS = [("Drug", "aspirin"), ("Drug", "2,4-D"), ("Illness", "Ménière disease")]
ROWS = "Drug\taspirin\nDrug\t2,4-D\nIllness\tMénière disease\n"
TABLE = "label\tterm\n" + ROWS
SWAPPED = "".join(f"{term}\t{label}\n" for label, term in SEEDS)

FORMS = {
    "tabs": TABLE,
    "semicolons": TABLE.replace("\t", ";"),
    "commas": TABLE.replace("2,4-D", '"2,4-D"').replace("\t", ","),
    "padded": TABLE.replace("2,4-D", '"2,4-D"').replace("\t", " , ").replace("\n", " \n"),
    "markdown": "| label | term |\n|:---|---|\n" + "".join(f"| {a} | {b} |\n" for a, b in SEEDS),
    "windows": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "empty rows": TABLE.replace("\n", "\n\t\n\n"),
    "title": "My seeds\t\nDate:\tMay\n\n" + TABLE,
    "comments": "# A note\n" + TABLE + "#Drug\tmorphine\n",
    "no header": ROWS,
    "term first": "Name\tEntity_Type\n" + SWAPPED,
    "term first, no header": SWAPPED,
    "more columns": "n\tlabel\tterm\tnote\n" + "".join(f"1\t{a}\t{b}\tok\n" for a, b in SEEDS),
    "twice": TABLE + TABLE,
    "label case": TABLE.replace("Drug\t2", "DRUG\t2"),
    "label with a stop": TABLE.replace("Drug\t2", "Drug.\t2"),
    "rules": "".join(f'TokenString="{term}" -> {label}\n' for label, term in SEEDS),
    "patterns": '{"label": "Drug", "pattern": [{"lower": "aspirin"}]}\n'
    '{"label": "Drug", "pattern": "2,4-D", "id": "x"}\n'
    '{ "label": "Illness", "pattern": [{"TEXT": "Ménière"}, {"LEMMA": "disease"}]}\n',
}


def terms(seeds):
    return [(rule.label, rule.condition.value) for rule in read_seeds(seeds)]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_seeds(write, form):
    assert terms(write("seeds.txt", FORMS[form])) == SEEDS


@pytest.mark.parametrize(
    "term", ["Ca(2+)", "a*b", "a\\n", "#metoo", "{x}", '5" nail', "a -> b", "-"]
)
def test_a_term_is_plain_text(write, term):
    assert terms(write("seeds.tsv", f"term\tlabel\n{term}\tX\n")) == [("X", term)]


def test_a_seed_may_look_like_a_header(write):
    assert terms(write("seeds.tsv", TABLE + "Type\tname\n")) == [*SEEDS, ("Type", "name")]


def test_rules_may_stand_in_a_table(write):
    line = 'PreNgram="dose of" and POSTag="NOUN" -> Drug'
    rules = read_seeds(write("seeds.tsv", TABLE + line))
    assert set(rules) == {Rule.parse(line), *(Rule.for_term(b, a) for a, b in SEEDS)}


def test_python_objects():
    assert terms({"Drug": ["aspirin", "2,4-D"], "Illness ": "Ménière disease"}) == SEEDS
    assert terms(['TokenString="aspirin" -> Drug', Rule.for_term("2,4-D", "Drug")]) == SEEDS[:2]


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        (TABLE + "Drug\n", 5, "Expected a label and a term"),
        (TABLE + "\tmorphine\n", 5, "Expected a label and a term"),
        ("label,term\nDrug,2,4-D\n", 2, "in double quotes"),
        ("label,term,,\nDrug,2,4-D\n", 2, "in double quotes"),
        (TABLE + 'Drug\t"morphine\n', 5, "must end with one"),
        ("Drug\tmorphine\n" + TABLE, 1, "above the header"),
        ("aspirin\nmorphine\n", 1, "Cannot tell which column"),
        ("Drug\taspirin\nIllness\tflu\n", 1, "Cannot tell which column"),
        ("Art\tWort\n" + ROWS, 1, "Cannot tell which column"),
        (TABLE + "TokenString=aspirin -> Drug\n", 5, "double quotes"),
        ('\n{"label": "X", "pattern": [{"ENT_TYPE": "ORG"}]}', 2, "cannot test ENT_TYPE"),
        ('{"label": "X", "pattern": [{"lower": "a", "OP": "%"}]}', 1, "not a token pattern"),
        ('{"label": "X", "pattern": []}', 1, "empty value"),
        ('{"pattern": "a"}', 1, 'needs a string "label"'),
        ('{"label": "X", "pattern": "a"},', 1, "not JSON"),
        (TABLE.encode("cp1252"), 4, "not UTF-8"),
    ],
)
def test_bad_line(write, content, line, message):
    with pytest.raises(InputError, match=f"seeds.txt, line {line}: .*{message}"):
        read_seeds(write("seeds.txt", content))


@pytest.mark.parametrize("content", ["", "label\tterm\n", "# Nothing yet\n"])
def test_no_seeds(write, content):
    with pytest.raises(InputError, match=r"seeds\.tsv holds no seeds"):
        read_seeds(write("seeds.tsv", content))


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"seeds\.tsv: Cannot read this file"):
        read_seeds(tmp_path / "seeds.tsv")


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        ({}, "no seeds"),
        ({"X": [5]}, "are strings"),
        ({"X": None}, "are strings"),
        (['TokenString="a" -> X', "aspirin"], "Seed 2: 'aspirin' has no label"),
    ],
)
def test_bad_objects(seeds, message):
    with pytest.raises(InputError, match=message):
        read_seeds(seeds)
