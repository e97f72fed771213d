import pytest

from spacy_tallor.corpus import read_corpus
from spacy_tallor.errors import InputError

TREES = """\
# sent_id = s1
# text = Zoë  can't go.
1 Zoë Zoë PROPN NNP Number=Sing|Odd=a=b 4 nsubj _ NER=B-PER
2-3 can't _ _ _ _ _ _ _ _
2 ca can AUX MD _ 4 aux _ _
3 n't not PART RB _ 4 advmod _ _
4 go go VERB VB _ 0 root _ SpaceAfter=No
4.1 away _ _ _ _ _ _ 4:advmod _
5 . . PUNCT . _ 4 punct _ _

# sent_id = s2
1-2 Zum _ _ _ _ _ _ _ _
1 Zu zu ADP _ _ 3 case _ _
2 dem der DET _ _ 3 det _ _
3 Rhein Rhein PROPN _ _ 0 root _ name=B-LOC|SpaceAfter=No
4 ! ! PUNCT _ _ 3 punct _ _
"""
TREES = "\n".join(row if "#" in row else row.replace(" ", "\t") for row in TREES.split("\n"))


def test_sentences_keep_their_text_and_trees(read, write):
    path = write("a.conllu", TREES)
    assert read(path) == [("Zoë  can't go.", ["Zoë/PER"]), ("Zum Rhein!", ["Rhein/LOC"])]
    first, second = read_corpus(path)
    assert [(t.text, t.lemma_, t.head.text, t.dep_) for t in first.doc if t.text.strip()] == [
        ("Zoë", "Zoë", "go", "nsubj"),
        ("ca", "can", "go", "aux"),
        ("n't", "not", "go", "advmod"),
        ("go", "go", "go", "ROOT"),
        (".", ".", "go", "punct"),
    ]
    assert (first.doc[0].tag_, str(first.doc[0].morph)) == ("NNP", "Number=Sing")
    assert [(t.pos_, t.head.i) for t in second.doc] == [("ADP", 1), ("PROPN", 1), ("PUNCT", 1)]
    assert second.fields == {"id": "s2"}


@pytest.mark.parametrize(("mark", "gap"), [("", " "), ("# newpar\n", "\n")])
def test_documents(write, mark, gap):
    content = "# newdoc id = d\n" + TREES.replace("# sent_id = s2\n", mark) + "\n# newdoc\n" + TREES
    first, second = read_corpus(write("a.conllu", content))
    assert (first.text, first.fields) == (f"Zoë  can't go.{gap}Zum Rhein!", {"id": "d"})
    assert [first.text[start:end] for start, end, _ in first.mentions] == ["Zoë", "Rhein"]
    assert [len(list(record.doc.sents)) for record in (first, second)] == [2, 2]


def test_words_alone(write):
    [record] = read_corpus(write("a.conllu", "1\tHi" + "\t_" * 8))
    assert (record.text, record.mentions, record.doc.has_annotation("DEP")) == ("Hi", None, False)


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("\tNNP", "", 3, "10 columns"),
        ("4\tnsubj", "x\tnsubj", 3, "not a CoNLL-U word"),
        ("4\tnsubj", "9\tnsubj", 3, "do not lead to a root"),
        ("4\taux", "2\taux", 5, "do not lead to a root"),
        ("1-2", "1-9", 12, "past the end"),
        ("\n\n", "\n", 12, "Expected word 6"),
    ],
)
def test_bad_word(read, write, old, new, line, message):
    with pytest.raises(InputError, match=f"line {line}: .*{message}"):
        read(write("a.conllu", TREES.replace(old, new)))
