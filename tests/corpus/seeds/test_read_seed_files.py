import datetime
import gzip
import json
import random

import pytest
from openpyxl import Workbook

from spacy_tallor.corpus import Source, read_seeds
from spacy_tallor.corpus.seeds import workbook as seed_workbook
from spacy_tallor.errors import InputError
from spacy_tallor.rules import Rule, write_rules

MAPPING = {"Drug": ["aspirin", "2,4-D"], "Illness": ["Ménière disease"]}
SEEDS = [(label, term) for label in MAPPING for term in MAPPING[label]]
PATTERNS = [{"label": label, "pattern": term} for label, term in SEEDS]
YAML = "# Mine\nDrug:\n  - aspirin  # common\n  - 2,4-D\nIllness: [Ménière disease]\n"

FILES = {
    "table.csv": "label;term\n" + "".join(f"{label};{term}\n" for label, term in SEEDS),
    "columns.tsv": "My seeds\nDrug:\tIllness:\naspirin\t\n2,4-D\tMénière disease\n",
    "mapping.json": json.dumps(MAPPING, indent=2),
    "mapping.txt": json.dumps(MAPPING, indent=2),
    "twice.json": '{"Drug": ["aspirin"], "Drug": "2,4-D", "Illness": ["Ménière disease"]}',
    "array.json": json.dumps(PATTERNS, indent="\t"),
    "array.txt": json.dumps(PATTERNS),
    "lines.json": "# A note\n" + "\n".join(map(json.dumps, PATTERNS)),
    "rows.json": json.dumps([{"Term": term, "Label": label} for label, term in SEEDS]),
    "mapping.yaml": YAML,
    "fenced.yaml": f"```yaml\n{YAML}```\n",
    "twice.YML": "Drug: [aspirin]\nDrug: '2,4-D'\nIllness: Ménière disease",
}


def terms(seeds):
    return [(rule.label, rule.condition.value) for rule in read_seeds(seeds)]


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "seeds.xlsx")
        return tmp_path / "seeds.xlsx"

    return workbook


@pytest.mark.parametrize("name", FILES)
def test_every_file_gives_the_same_seeds(write, name):
    windows = "\ufeff" + FILES[name].replace("\n", "\r\n")
    assert terms(write(name, FILES[name])) == SEEDS
    assert terms(write(f"{name}.gz", gzip.compress(windows.encode()))) == SEEDS
    assert terms(Source(write(name, FILES[name].encode("utf-16")), encoding="utf-16")) == SEEDS


def test_another_encoding_names_the_option(write):
    with pytest.raises(InputError, match=r"line 5: .*--seeds-encoding") as caught:
        read_seeds(write("seeds.yaml", YAML.encode("cp1252")))
    assert "--encoding" not in str(caught.value)


def test_a_rules_file_seeds_the_next_run(tmp_path):
    rules = [Rule.parse('PreNgram="dose of" and not POSTag="DET" -> Drug'), Rule.for_term("a", "X")]
    write_rules(tmp_path / "rules.jsonl", rules)
    assert read_seeds(tmp_path / "rules.jsonl") == rules


def test_yaml_keeps_terms_as_typed(write):
    typed = ["no", "on", "true", "1.10", "007", "1e3", "12:30", "2020-01-01", ".inf"]
    content = "NO:\n" + "".join(f"- {term}\n" for term in typed)
    assert terms(write("seeds.yaml", content)) == [("NO", term) for term in typed]


def test_a_label_may_be_named_like_a_key_of_a_rule(write):
    path = write("seeds.json", '{"condition": ["flu"], "type": ["A"], "name": ["Ann"]}')
    assert terms(path) == [("condition", "flu"), ("type", "A"), ("name", "Ann")]


def test_a_pattern_may_list_words(write):
    pattern = {"label": "X", "pattern": [{"LOWER": {"IN": ["red", "sea"]}}, {"LOWER": "salt"}]}
    assert terms(write("p.jsonl", json.dumps(pattern))) == [("X", "red salt"), ("X", "sea salt")]


@pytest.mark.parametrize(
    ("content", "counts"),
    [
        ("Drug,Illness\na,b\nc,d\ne,f\n,g\n", {"Drug": 3, "Illness": 4}),
        ("PER,LOC\na,b\nc,d\ne,f\ng,h\ni,j\n", {"PER": 5, "LOC": 5}),
        ("| A: | B: |\n|---|---|\n| a | b |\n| A: | B: |\n", {"A": 1, "B": 1}),
    ],
)
def test_a_column_for_each_label(write, content, counts):
    labels = [label for label, _ in terms(write("seeds.csv", content))]
    assert {label: labels.count(label) for label in labels} == counts


@pytest.mark.parametrize(
    "content",
    [
        "Drug,Illness\na,b\nc,d\n",
        "Drug,a,b,c\nIllness,d,e\n",
        "ORG,IBM\nPER,a\nLOC,b\nDATE,c\nLAW,d\nFAC,e\n",
        "Drug,a\n,b\nIllness,c\n,d\nGene,e\nCell,f\n",
        "Label,Begriff\nA,a\nB,b\nC,c\nD,\n",
    ],
)
def test_columns_that_may_be_rows_are_refused(write, content):
    with pytest.raises(InputError, match=r"line 1: Cannot tell .* with a colon"):
        read_seeds(write("seeds.csv", content))


@pytest.mark.parametrize(
    ("name", "content", "line", "message"),
    [
        ("s.csv", "A:,B:\na,2,4-D\n", 2, "in double quotes"),
        ("s.json", '{\n"X": ["a",\n5]}', 3, "in double quotes"),
        ("s.json", '{\n"X": []}', 2, "Expected a term of X"),
        ("s.json", '{\n"X": ["a"\n"b"]}', 3, "not JSON"),
        ("s.json", '[\n{"label": "X", "pattern": "a"},\n{"label": "X"}]', 3, "Expected a pattern"),
        ("s.json", '{"aspirin": "Drug"}', 1, "lists of terms"),
        ("s.json", '{"label": ["X"], "term": ["a"]}', 1, "Expected a pattern"),
        pytest.param("s.json", "[" * 100_000, 1, "not JSON", id="deep JSON"),
        (
            "s.json",
            json.dumps({"label": "X", "pattern": [{"TEXT": {"IN": ["a", "b"]}}] * 14}),
            1,
            "spells over",
        ),
        ("s.yaml", "aspirin: Drug", 1, "lists of terms"),
        ("s.yaml", "X:\n- a\n- #metoo", 3, "in quotes"),
        ("s.yaml", "X:\n- Alien: Covenant", 2, "in quotes"),
        ("s.yaml", "X:\n- !!python/object/apply:os.getcwd []", 2, "Expected a term"),
        ("s.yaml", "X:\n- a\n  - b", 2, "several lines"),
        ("s.yaml", "X: [a]\nY: b, c", 2, "brackets"),
        ("s.yaml", "X: [2,4-D]", 1, "one term or two"),
        ("s.yaml", "X: &x [a]\nY: *x", 2, "same terms"),
        ("s.yaml", "X:\n\t- a", 2, "Indent with spaces"),
    ],
)
def test_bad_line(write, name, content, line, message):
    with pytest.raises(InputError, match=f"{name}, line {line}: .*{message}"):
        read_seeds(write(name, content))


def test_half_an_emoji_is_refused(write):
    with pytest.raises(InputError, match=r"s\.json.*Unicode"):
        read_seeds(write("s.json", r'{"X\ud83d": ["a"]}'))


def test_every_shown_table_of_a_workbook_is_read(workbook):
    today = datetime.date(2020, 1, 1)
    path = workbook(
        notes=[["Fill in the other sheets."]],
        drugs=[
            ["My seeds"],
            [],
            [None, " Term", "Label", "Added"],
            [None, "2,4-D ", "Drug", today],
        ],
        more=[["A:", "B:"], [401, True]],
        hidden=[["label", "term"], ["Drug", "old"]],
    )
    assert terms(path) == [("Drug", "2,4-D"), ("A", "401"), ("B", "TRUE")]


@pytest.mark.parametrize("value", [datetime.date(2020, 9, 2), 1.1, "#NAME?"])
def test_a_term_that_excel_has_changed_is_refused(workbook, value):
    with pytest.raises(InputError, match=r"sheet 'genes', row 2: .*Format the cell as text"):
        read_seeds(workbook(genes=[["label", "term"], ["Gene", value]]))


def test_bad_workbooks(workbook, write, monkeypatch):
    with pytest.raises(InputError, match="damaged"):
        read_seeds(write("seeds.xlsx", "label,term"))
    with pytest.raises(InputError, match=r"Save it as \.xlsx"):
        read_seeds(write("seeds.xls", ""))
    with pytest.raises(InputError, match="at most 256 columns"):
        read_seeds(workbook(wide=[["a"] * 257]))
    monkeypatch.setattr(seed_workbook, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to more than 100 bytes"):
        read_seeds(workbook())


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_gives_seeds_or_a_message_that_names_it(write, name):
    generator = random.Random(0)
    for _ in range(50):
        characters = list(FILES[name])
        for _ in range(3):
            characters[generator.randrange(len(characters))] = generator.choice('[]{}",:-\n\t#&*! ')
        try:
            assert read_seeds(write(name, "".join(characters)))
        except InputError as error:
            assert name in str(error)
