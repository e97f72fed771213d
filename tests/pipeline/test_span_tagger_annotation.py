import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin, Span
from toy_tagger import GOLD, MARKED, TEXTS, entities, make_example, named, train, untrained

from spacy_tallor.errors import InputError
from spacy_tallor.pipeline.annotate import add_entities
from spacy_tallor.pipeline.scorer import score_entities
from spacy_tallor.models.targets import best_labels
from spacy_tallor.spans import pack
from spacy_tallor.words import Words


@pytest.fixture(scope="module")
def nlp(tiny_encoder):
    nlp = untrained(tiny_encoder)
    # A random encoder's vectors depend much on position, so show the names at several.
    shifted = ["so " * n + MARKED[0] for n in range(1, 30, 3)]
    return train(nlp, [make_example(nlp, marked) for marked in [*MARKED, *shifted]])


def configured(nlp, **settings):
    return untrained("not/needed", **settings).from_bytes(nlp.to_bytes())


def scores(doc):
    return doc.spans["tallor"].attrs["scores"]


def test_each_span_has_a_score_that_docbin_keeps(nlp):
    doc = nlp(TEXTS[0])
    assert named(doc.spans["tallor"]) == GOLD[0]
    assert len(scores(doc)) == 2
    assert all(0.5 <= score <= 1 for score in scores(doc))
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert list(scores(stored)) == scores(doc)


def test_the_threshold_changes_without_training(nlp):
    both = scores(nlp(TEXTS[0]))
    doc = configured(nlp, threshold=sum(both) / 2)(TEXTS[0])
    assert named(doc.ents) == [GOLD[0][np.argmax(both)]]


def test_a_threshold_that_is_no_probability_is_refused():
    with pytest.raises(InputError, match=r"threshold.*0 to 1"):
        untrained("not/needed", threshold=70)


@pytest.mark.parametrize(
    ("overwrite", "expected"),
    [
        (False, [("barn owl nests", "EARLIER", "Q1", "a"), ("old", "AGE", "Q2", "b")]),
        (True, [("barn owl", "ANIMAL", "", ""), ("old", "AGE", "Q2", "b")]),
    ],
)
def test_earlier_entities_stay_unless_overwritten(nlp, overwrite, expected):
    doc = nlp.make_doc(TEXTS[0])
    doc.ents = [
        Span(doc, 1, 4, "EARLIER", kb_id="Q1", span_id="a"),
        Span(doc, 6, 7, "AGE", kb_id="Q2", span_id="b"),
    ]
    configured(nlp, overwrite=overwrite)(doc)
    found = [(span.text, span.label_, span.kb_id_, span.id_) for span in doc.ents]
    assert found == [*expected, ("oak", "PLANT", "", "")]
    assert named(doc.spans["tallor"]) == GOLD[0]


def test_a_loser_is_dropped_whole():
    doc = spacy.blank("en")("a b c d")
    doc.ents = [Span(doc, 0, 3, "OLD")]
    add_entities(doc, [Span(doc, 2, 4, "NEW")], overwrite=True)
    assert [token.ent_iob_ for token in doc] == ["O", "O", "B", "I"]


@pytest.mark.parametrize("place", [{"last": True}, {"before": "ner"}])
def test_is_sourced_into_another_pipeline(nlp, place, tmp_path):
    english = spacy.load("en_core_web_sm", exclude=["parser", "senter", "lemmatizer"])
    text = TEXTS[0] + " Barack Obama flew to London."
    theirs = named(english(text).ents)
    assert ("London", "GPE") in theirs
    english.add_pipe("span_tagger", source=nlp, **place)
    found = named(english(text).ents)
    assert {*GOLD[0], ("London", "GPE")} <= set(found)
    english.to_disk(tmp_path)
    assert named(spacy.load(tmp_path)(text).ents) == found


@pytest.mark.parametrize("blank", ["", " ", "\r\n \t\n"])
def test_blank_docs_have_no_entities(nlp, blank):
    doc = nlp(blank)
    assert (len(doc.spans["tallor"]), scores(doc), doc.ents) == (0, [], ())
    assert entities(nlp.pipe([blank, blank])) == [[], []]
    assert entities(nlp.pipe([blank, TEXTS[0], blank, TEXTS[1]])) == [[], GOLD[0], [], GOLD[1]]


@pytest.mark.parametrize(
    "before",
    ["x" * 5000 + " ", " " * 5000, "🦉 cafe\u0301 \u200b\r\n", "It was too dark to see. " * 1500],
    ids=["huge token", "blanks", "odd characters", "many pages"],
)
def test_finds_a_name_after(nlp, before):
    found = {(span.start_char - len(before), span.text) for span in nlp(before + TEXTS[0]).ents}
    assert {(4, "barn owl"), (29, "oak")} <= found


def test_tags_all_of_an_endless_sentence(nlp):
    doc = nlp("the barn owl took a robin " * 600)
    owls = [span.start for span in doc.ents if span.text == "barn owl"]
    assert {start // 300 for start in owls} == set(range(12))


@pytest.mark.parametrize("batch_size", [1, 4, 100])
def test_batches_do_not_change_the_result(nlp, batch_size, monkeypatch):
    monkeypatch.setattr("spacy_tallor.pipeline.entity_tagger._MAX_BATCH_TOKENS", 500)
    texts = [*TEXTS, "", " ".join(TEXTS * 12), "An oak ", *TEXTS]
    for text, doc in zip(texts, nlp.pipe(texts, batch_size=batch_size), strict=True):
        alone = nlp(text)
        assert named(doc.ents) == named(alone.ents)
        assert scores(doc) == pytest.approx(scores(alone), abs=1e-4)


def decode(nlp, texts, sure):
    """Annotate as if the model were sure of just these (start, end, class) and scores."""
    tagger = nlp.get_pipe("span_tagger")
    words = Words(map(nlp.make_doc, texts))
    candidates = tagger.candidates(words)
    probabilities = np.zeros((len(candidates), 3), dtype=np.float32)
    for (start, end, column), score in sure.items():
        probabilities[candidates == pack(start, end), column] = score
    found = tagger.decode(words, best_labels(candidates, probabilities, 0))
    tagger.set_annotations(words.docs, (words, found))
    return words.docs


def test_the_surer_of_two_overlapping_spans_wins(nlp):
    docs = decode(nlp, ["silver birch moth"], {(0, 2, 2): 0.8, (1, 3, 1): 0.9})
    assert entities(docs) == [[("birch moth", "ANIMAL")]]


def test_a_short_form_follows_its_long_form_within_the_doc(nlp):
    texts = ["A barn owl (BO) flew. The BO hunts.", "The BO is not defined here."]
    first, second = decode(nlp, texts, {(1, 3, 1): 0.75})
    assert named(first.ents) == [("barn owl", "ANIMAL"), ("BO", "ANIMAL"), ("BO", "ANIMAL")]
    assert scores(first) == [0.75] * 3
    assert not second.ents
    docs = decode(configured(nlp, abbreviations=False), texts, {(1, 3, 1): 0.75})
    assert entities(docs) == [[("barn owl", "ANIMAL")], []]


@pytest.mark.parametrize(
    ("text", "sure", "expected"),
    [
        ("A box office (BO) shut.", [(4, 5, 1)], []),
        ("A barn owl (UK) flew.", [(1, 3, 1)], ["barn owl"]),
        ("barn owl (BO), BO moth", [(0, 2, 1), (6, 8, 1)], ["barn owl", "BO", "BO moth"]),
    ],
    ids=["long form is no entity", "other letters", "inside a longer name"],
)
def test_a_short_form_is_no_entity_when(nlp, text, sure, expected):
    (doc,) = decode(nlp, [text], dict.fromkeys(sure, 0.9))
    assert [span.text for span in doc.ents] == expected


def test_the_scorer_skips_guesses_where_gold_is_missing(nlp):
    example = make_example(nlp, "[oak|PLANT] [ash|PLANT] [elm|PLANT] [robin|_] shed")
    doc = example.predicted
    doc.ents = [Span(doc, 0, 1, "PLANT"), Span(doc, 3, 4, "ANIMAL"), Span(doc, 4, 5, "ANIMAL")]
    assert score_entities([example], spans_key="tallor") == {
        "ents_p": 1 / 2,
        "ents_r": 1 / 3,
        "ents_f": 2 / 5,
        "ents_per_type": {
            "ANIMAL": {"p": 0, "r": 0, "f": 0},
            "PLANT": {"p": 1, "r": 1 / 3, "f": 1 / 2},
        },
    }
