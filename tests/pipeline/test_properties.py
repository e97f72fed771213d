"""Seeded property tests of offsets, and of saving and loading."""

import pytest
import spacy
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from spacy.tokens import Span
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam
from toy_tagger import TAGGERS, TEXTS, configured, make_example, named

from spacy_tallor.corpus import Mention, Record, labelled_doc
from spacy_tallor.corpus.record import mentions_of
from spacy_tallor.pipeline.doc_writing import to_spans
from spacy_tallor.pipeline.gold import align_gold
from spacy_tallor.rules import Rule
from spacy_tallor.text.words import Words

BLANK = spacy.blank("en")
GAPS = st.sampled_from([" ", "  ", "\r\n", "\t", "\xa0", " \n\n "])
# The others may be a break in the layout, which no name crosses.
INNER_GAPS = st.sampled_from([" ", "  ", "\xa0"])
ODD = st.sampled_from(
    ["🦉", "👩\u200d🌾", "cafe\u0301", "İ", "ß", "ﬁ", "(", ")", ".", "\u200b", "so"]
)
NAMES = st.sampled_from([("oak",), ("Robin",), ("barn", "owl"), ("SILVER", "BIRCH")])
LABELS = st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=5)


def seeded(examples):
    # Shrinking a failure would train taggers for minutes.
    return settings(derandomize=True, max_examples=examples, deadline=None, phases=[Phase.generate])


@st.composite
def records(draw):
    """Names among odd words, with odd gaps around them and inside them."""
    text, mentions = "", []
    for item in draw(st.lists(NAMES | ODD, max_size=10)):
        text += draw(GAPS)
        start = len(text)
        text += draw(INNER_GAPS).join(item) if isinstance(item, tuple) else item
        if isinstance(item, tuple):
            label = "ANIMAL" if item[0] in ("Robin", "barn") else "PLANT"
            mentions.append(Mention(start, len(text), label))
    return Record(text, tuple(mentions))


@seeded(60)
@given(st.lists(records(), max_size=3))
def test_rules_find_names_at_their_offsets(pipelines, batch):
    docs = pipelines["rule_labeler"].pipe(record.text for record in batch)
    assert [mentions_of(doc.ents) for doc in docs] == [record.mentions for record in batch]


@seeded(60)
@given(st.lists(records(), max_size=3))
def test_gold_keeps_its_offsets_on_the_way_to_a_tagger_and_back(batch):
    examples = [Example(BLANK.make_doc(r.text), labelled_doc(r, BLANK)) for r in batch]
    words, labels = Words(example.predicted for example in examples), ["ANIMAL", "PLANT"]
    entities, unknown = align_gold(words, examples, "tallor", labels)
    assert mentions_of(to_spans(words, entities, labels)) == sum((r.mentions for r in batch), ())
    assert not unknown.any()


@pytest.fixture(scope="module", params=TAGGERS)
def eager(pipelines, request):
    return configured(pipelines[request.param], threshold=0.01)


@seeded(30)
@given(st.lists(records(), max_size=3))
def test_a_taggers_spans_are_whole_words_of_the_text_alone_or_in_a_batch(eager, batch):
    for record, doc in zip(batch, eager.pipe(record.text for record in batch), strict=True):
        mentions = mentions_of(doc.spans["tallor"])
        assert doc.text == record.text
        assert mentions == mentions_of(doc.ents) == mentions_of(eager(record.text).ents)
        assert [record.text[start:end].strip() for start, end, _ in mentions] == [
            span.text for span in doc.ents
        ]


def assert_copies_agree(component, make, folder):
    """`make` gives an empty component with the same settings."""

    def outcome(pipe):
        docs = [pipe(BLANK.make_doc(text)) for text in TEXTS]
        groups = [doc.spans[pipe.spans_key] for doc in docs]
        return pipe.labels, [(named(group), group.attrs) for group in groups]

    component.to_disk(folder, exclude=["vocab"])
    content = component.to_bytes(exclude=["vocab"])
    assert outcome(make().from_disk(folder, exclude=["vocab"])) == outcome(component)
    assert outcome(make().from_bytes(content)) == outcome(component)


@seeded(30)
@given(
    st.lists(
        st.tuples(st.sampled_from(["oak", "barn owl", 'a "b"\\', "é\u2028x"]), LABELS), min_size=1
    )
)
def test_any_rules_are_saved_and_loaded(tmp_path_factory, seeds):
    labeler = BLANK.create_pipe("rule_labeler")
    labeler.add_rules([Rule.for_term(*seed) for seed in seeds])
    folder = tmp_path_factory.mktemp("rules")
    assert_copies_agree(labeler, lambda: BLANK.create_pipe("rule_labeler"), folder)


MODELS = {
    "span_tagger": {"head": st.sampled_from(["projection", "recurrent"])},
    "dep_trigger_ner": {"merged": st.booleans(), "retrieved": st.integers(1, 4)},
}


@pytest.mark.parametrize("name", TAGGERS)
@seeded(8)
@given(st.data(), st.lists(LABELS, min_size=1, max_size=4, unique=True), st.integers(0, 4))
def test_any_tagger_is_saved_and_loaded(tiny_encoder, tmp_path_factory, name, data, labels, steps):
    model = data.draw(st.fixed_dictionaries({"width": st.sampled_from([2, 8]), **MODELS[name]}))
    config = {"model": {**model, "tok2vec": {"name": tiny_encoder}}, "threshold": 0.0}
    config |= {"match_steps": 1} if name == "dep_trigger_ner" else {}
    example = make_example(BLANK, TEXTS[0])
    example.reference.ents = [Span(example.reference, i, i + 1, x) for i, x in enumerate(labels)]
    fix_random_seed(0)
    tagger = BLANK.create_pipe(name, config=config)
    tagger.initialize(lambda: [example])
    for _ in range(steps):
        tagger.update([example], sgd=Adam(0.01))
    folder = tmp_path_factory.mktemp("tagger")
    assert_copies_agree(tagger, lambda: BLANK.create_pipe(name, config=config), folder)
