"""Names in text as users have it: lists, tables, wrapped prose, footnotes and markup."""

import pickle
import textwrap

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_tagger import configured

from spacy_tallor import Rule
from spacy_tallor.rules.listing import Listing
from spacy_tallor.text.tokenizer import with_name_tokenizer

TERMS = [
    *("aspirin", "heparin", "warfarin", "lithium", "cocaine", "nicotine", "heroin", "morphine"),
    *("renal failure", "New York", "vitamin K", "Acme Corp", "IgG", "IL-2(+)", "C++", "U.S."),
    *(".NET", "Node.js", "St. Louis", "Yahoo! Japan", "arr[9]", "<div>", "pyrene"),
]
PROSE = (
    "The patient was admitted to the ward on Monday with fever, a rash and acute renal failure, "
    "and after a week she was well enough to travel home to New York with her daughter."
)


@pytest.fixture(params=["span_tagger", "dep_trigger_ner", "rule_labeler"], scope="module")
def find(request, pipelines):
    rules = [Rule.for_term(term, "PLANT") for term in TERMS]
    if request.param == "rule_labeler":
        nlp = spacy.blank("en")
        nlp.add_pipe("rule_labeler").add_rules(rules)
    else:
        nlp = configured(pipelines[request.param], threshold=1.0)
        nlp.get_pipe(request.param).listing = Listing(rules)
    nlp = with_name_tokenizer(nlp, TERMS)
    return lambda text: [text[e.start_char : e.end_char] for e in nlp(text).ents]


@pytest.mark.parametrize(
    "frame",
    [
        *("{}[4]", "{}.[7]", "{}[1, 2]", "{}[a]", "{}[^1]", "{}⁴", "{}†", "{}*", "{}.7", "{}(iv)"),
        *("<b>{}</b>", '<a href="x y">{}</a>.', "<td>{}</td>", "{}<sup>4</sup>", "{}&nbsp;now"),
        *("|{}|", "**{}**", "_{}_", "`{}`", "~~{}~~", "[{}](http://a.b/c)", '"drug":"{}"'),
        *("-{}", "•{}", "{}- and", "{},5mg", "{}(100 mg)", "x={}", "{}®", "{}?Yes", "{}/5"),
        *(
            "\u200b{}",
            "{}\u200b",
            "a\u200b{}",
            "\ufeff{}",
            "\u200e{}\u200f",
            "{}\u00ad",
            "{}\u2060",
        ),
    ],
)
def test_what_is_glued_to_a_name_is_no_part_of_it(find, frame):
    assert find(f"She took {frame.format('warfarin')} daily") == ["warfarin"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("cocaine;nicotine heroin+lithium", ["cocaine", "nicotine", "heroin", "lithium"]),
        ("IL-2(+) cells, C++, and the U.S.", ["IL-2(+)", "C++", "U.S."]),
        ("He took vitamin K.", ["vitamin K"]),
        ("Vitamin K. Patients of Acme Corp. Anti IgG.", ["Vitamin K", "Acme Corp", "IgG"]),
        ("war\u00adfarin and renal <i>failure", ["war\u00adfarin", "renal <i>failure"]),
        ("It ended. Net income rose.", []),
        ("It is a node. JS is not.", []),
        ("We use .NET, . NET and Node.js.", [".NET", ". NET", "Node.js"]),
        ("St. Louis and Yahoo! Japan", ["St. Louis", "Yahoo! Japan"]),
        ("Put arr[9] in a <div>, not arr[8].", ["arr[9]", "<div>"]),
        ("benzo[a]pyrene and benzo(a)pyrene", []),
    ],
)
def test_names_stay_whole_and_inside_their_sentence(find, text, names):
    assert find(text) == names


@pytest.mark.parametrize(
    "text",
    [
        "renal\tfailure",
        "hepatic\nrenal\nfailure",
        "Signs that are renal\n\nfailure is rare.",
        "Signs that are renal\r\n \r\nfailure is rare.",
        "- cause is renal\n- failure of the pump.",
        "1. cause is renal\nfailure of the pump",
        "cause is renal\nfailure of the pump\nno change",
        "Causes that are renal\nFailure is rare.",
        "# Causes that are renal\nfailure is rare.",
        "a\tthe cause is renal\nfailure is rare.\tb",
        "renal      failure",
        "<li>renal</li><li>failure</li>",
        "renal<br>failure",
    ],
)
def test_no_name_crosses_a_break(find, text):
    assert find(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "She had acute renal\nfailure.",
        "Acute renal \r\nfailure was seen in two of the patients.",
        "- she had renal\n  failure",
        "She moved to New\nYork in May.",
        "renal  failure",
    ],
)
def test_a_name_crosses_the_line_end_of_wrapped_prose(find, text):
    assert [" ".join(name.split()) for name in find(text)] in (["renal failure"], ["New York"])


def test_prose_gives_the_same_names_at_any_width(find):
    for width in range(30, 160):
        found = find(textwrap.fill(PROSE, width))
        assert [" ".join(name.split()) for name in found] == ["renal failure", "New York"], width


@pytest.mark.parametrize("gap", ["\n", "\t", "\n\n", "\r\n", "\n- ", "</td><td>"])
def test_no_guess_of_a_model_crosses_a_break(nlp, gap):
    eager = with_name_tokenizer(configured(nlp, threshold=0.0), ())
    entities = eager(gap.join(["barn", "owl", "silver", "birch", "oak", "robin"])).ents
    assert entities and not any(gap.strip("- ") in entity.text for entity in entities)


@pytest.mark.parametrize("lang", ["en", "de", "zh"])
def test_the_tokens_spell_the_text(lang):
    nlp = with_name_tokenizer(spacy.blank(lang), TERMS)
    pieces = [*" \n\t.|;(-!药", "  ", "\u200b", "<b>", "[4]", '<a b="c d">', "word", "K", "!" * 20]

    @settings(max_examples=200, derandomize=True, deadline=None)
    @given(st.lists(st.sampled_from(pieces), max_size=12).map("".join))
    def check(text):
        assert nlp(text).text == text

    check()


@pytest.mark.parametrize("unit", ["!", "!?", "(", "'s", "a.", "$1"])
def test_spacys_rules_never_see_a_long_run_of_affixes(unit):
    nlp = with_name_tokenizer(spacy.blank("en"), ())
    search, lengths = nlp.tokenizer.suffix_search, []
    nlp.tokenizer.base.suffix_search = lambda text: lengths.append(len(text)) or search(text)
    assert nlp(f"oak{unit * 20_000} oak")[-1].text == "oak"
    assert max(lengths) < 200


def test_a_host_can_take_the_tokenizer_and_keep_it(tmp_path):
    config = {"nlp": {"tokenizer": {"@tokenizers": "spacy_tallor.Tokenizer.v1"}}}
    host = spacy.load("en_core_web_sm", config=config, exclude=["ner", "parser"])
    host.to_disk(tmp_path)
    for tokenizer in (spacy.load(tmp_path).tokenizer, pickle.loads(pickle.dumps(host.tokenizer))):
        assert [t.norm_ for t in tokenizer("don't;warfarin[4]")] == [
            "do",
            "not",
            ";",
            "warfarin",
            "[4]",
        ]
