import pytest

from spacy_tallor import convert, read_seeds
from spacy_tallor.corpus import read_corpus
from spacy_tallor.errors import InputError

NAMES = ["1,2-dichloroethane", "N,N-dimethylformamide", "4,4'-DDE", "dibenz[a,h]anthracene"]


@pytest.mark.parametrize("name", [*NAMES, "1,000 mg"])
@pytest.mark.parametrize(
    "table",
    [
        "id,text\n1,a\n2,We gave {}\n",
        "id,text,note\n1,a,b\n2,We gave {},\n",
        "id,text,note\n1,a\n2,We gave {}\n",
        "id,text,,\n1,a,,\n2,We gave {},\n",
        "text,id\na,1\n{} was given\n",
        "text,\na,\n{}\n",
    ],
)
def test_a_comma_in_a_text(write, tmp_path, table, name):
    with pytest.raises(InputError, match=r"a\.csv, line 3: .*double quotes"):
        convert(write("a.csv", table.format(name)), tmp_path / "a.jsonl")


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("id,text,note\n1,a,b\n2,Rome, it fell,\n3,c,\n", 3),
        ("id,text,note\n1,a\n2,Rome, it fell\n", 3),
        ('id,text,note\n1,He said "yes,no"\n', 2),
        ('id,text\n1,"Never\n2,b\n3,a nail of 5"\n4,d\n', 2),
        ('id,text\n1, "Never\n2, again"\n', 2),
        ('id;text;note\nab;"Never;x\ncd;again";y\n', 2),
        ('text,label\n"Never,bad\nb,good\nagain",bad\n', 2),
        ('id\ttext\tnote\n1\t"Never\n2\tagain"\tb\n', 2),
        ('id\ttext\n1\t"a ""b"" c"\n2\t"Go" on\n', 3),
        ('id,text\n1,"Go" on\n', 2),
        ('id,"text\n1,a\n', 1),
    ],
)
def test_a_doubtful_row_is_refused(write, tmp_path, content, line):
    with pytest.raises(InputError, match=f"a.csv, line {line}: .*double quote"):
        convert(write("a.csv", content), tmp_path / "a.jsonl")


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('id,text\n1,5" nail\n2,a 3" pin\n', ['5" nail', 'a 3" pin']),
        ("id,text\n1,5-fluorouracil\n", ["5-fluorouracil"]),
        ("text\n1,2-dichloroethane\n", ["1,2-dichloroethane"]),
        ('text,note\n"Room 1",2-star\nDay 2,12-Jan-2020\n', ["Room 1", "Day 2"]),
        ("id,text,note\n1,a,b,\n2,c,d,\n", ["a", "c"]),
        ('id,text\n1,"Dear Al,\nWell, yes.\n\nBye, Jo"\n', ["Dear Al,\nWell, yes.\n\nBye, Jo"]),
        ('id,text\n1,"Used:\n1,2-dichloroethane"\n', ["Used:\n1,2-dichloroethane"]),
        ('text,name\n"Dear Al,\nWell, yes.\nBye",Jo\n', ["Dear Al,\nWell, yes.\nBye"]),
        ('id,text\n1,"Er zahlte\n2,5 Millionen"\n', ["Er zahlte\n2,5 Millionen"]),
        ('"id","text"\n1,"a\n2,b"\n', ["a\n2,b"]),
    ],
)
def test_a_plain_row_is_read(write, content, texts):
    assert [record.text for record in read_corpus(write("a.csv", content))] == texts


def test_lines_that_quotes_join_in_one_column_are_reported(read, write, caplog):
    assert read(write("a.csv", 'text\na\n"b\nc"\n')) == [("a", None), ("b\nc", None)]
    assert "a.csv, line 3: Double quotes make one document of several lines" in caplog.text


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "table",
    [
        "label,term\nDrug,{}\n",
        "label,term,note\nDrug,{}\n",
        "label,term,note\nDrug,{},\n",
        "term,label,note\n{},Drug\n",
        "term,label\n{}\n",
        "label,term,,\nDrug,{},\n",
        "Drug,a\nDrug,{}\nDrug,b\n",
        "a,Drug\n{},Drug\nb,Drug\nc,Drug\n",
        "Drug:,Illness:\n{},\n",
        "Drug:,Illness:,Gene:\n{},flu\n",
    ],
)
def test_a_comma_in_a_seed(write, table, name):
    with pytest.raises(InputError, match=r"s\.csv, line 2: .*double quotes"):
        read_seeds(write("s.csv", table.format(name)))


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("1,2-dichloroethane\n1,3-butadiene\n", 1),
        ("label,term,note\nIllness,cancer, breast,\n", 2),
        ('label,term\nDrug,aspirin"\n', 2),
        ('label,term\nDrug",aspirin\n', 2),
        ('label,term\nDrug,"aspirin\nDrug,heparin"\n', 2),
    ],
)
def test_a_doubtful_seed_is_refused(write, content, line):
    with pytest.raises(InputError, match=f"s.csv, line {line}: .*double quote"):
        read_seeds(write("s.csv", content))


def test_plain_seeds_are_read(write):
    content = 'id,term,label\n1,5-fluorouracil,X\n2,5" nail,X\n3,"a""",X\n4,"2,4-D",X\n'
    terms = [rule.term for rule in read_seeds(write("s.csv", content))]
    assert terms == ["5-fluorouracil", '5" nail', 'a"', "2,4-D"]
