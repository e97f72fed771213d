"""Real Stanza, with tiny models that learn a few sentences by heart."""

import json
import shutil
import subprocess
import sys

import pytest
import spacy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_tallor import InputError, Reporter, bootstrap
from spacy_tallor.pipeline.stanza.parser import MAX_SENTENCE_WORDS, StanzaParser
from spacy_tallor.runtime.loading import choose_base
from spacy_tallor.runtime.parsing import parse_corpus

stanza = pytest.importorskip("stanza")

TREES = """\
1 We we PRON PRP Number=Plur 2 nsubj _ _
2 saw see VERB VBD Tense=Past 0 root _ _
3 the the DET DT _ 4 det _ _
4 fox fox NOUN NN Number=Sing 2 obj _ SpaceAfter=No
5 . . PUNCT . _ 2 punct _ _

1 Owls owl NOUN NNS Number=Plur 2 nsubj _ _
2 slept sleep VERB VBD Tense=Past 0 root _ _
3 under under ADP IN _ 6 case _ _
4 the the DET DT _ 6 det _ _
5 old old ADJ JJ _ 6 amod _ _
6 oak oak NOUN NN Number=Sing 2 obl _ SpaceAfter=No
7 . . PUNCT . _ 2 punct _ _

1 Hares hare NOUN NNS Number=Plur 2 nsubj _ _
2 ran run VERB VBD Tense=Past 0 root _ _

""".replace(" ", "\t")
FOX, OWLS = "We saw the fox.", "Owls slept under the old oak."
NETWORK = (
    "--lang en --no_pretrain --no_char --hidden_dim 32 --num_layers 1 --word_emb_dim 16 "
    "--tag_emb_dim 8 --deep_biaff_hidden_dim 16 --word_cutoff 0 --dropout 0 --word_dropout 0 "
    "--optim adam --lr 0.02 --max_steps 40 --eval_interval 40 --augment_nopunct 0"
)


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """A folder with a tagger, a lemmatizer and a parser, and no index."""
    from stanza.models import lemmatizer, parser, tagger

    folder = tmp_path_factory.mktemp("stanza")
    (trees := folder / "trees.conllu").write_text(TREES)
    for kind, trainer, options in [
        ("lemma", lemmatizer, "--dict_only"),
        ("pos", tagger, f"{NETWORK} --composite_deep_biaff_hidden_dim 8"),
        ("depparse", parser, f"{NETWORK} --deep_biaff_output_dim 8"),
    ]:
        files = ["--train_file", str(trees), "--eval_file", str(trees)]
        train(trainer, folder / "en" / kind, [*files, *options.split()])
    return folder


@pytest.fixture(scope="session")
def downloaded(models, tmp_path_factory):
    """The layout of `stanza.download`, with a tokenizer, and an index that lists absent models."""
    from stanza.models import tokenizer

    folder = shutil.copytree(models, tmp_path_factory.mktemp("downloaded") / "models")
    # A 1 ends a token and a 2 a sentence, so this tokenizer splits after "ran" too.
    (folder / "text").write_text(f"Hares ran {FOX} {OWLS} Hares ran {OWLS}\n\n" * 4)
    ran, fox, owls = "000010002", "010001000100012", "00010000010000010001000100012"
    (folder / "labels").write_text(f"{ran}0{fox}0{owls}0{ran}0{owls}\n\n" * 4)
    (folder / "gold").write_text(TREES)
    (folder / "mwt").write_text("[]")
    options = "--lang en --steps 60 --eval_steps 60 --batch_size 4 --lr0 0.02 --hidden_dim 16"
    files = {"txt": "text", "label": "labels", "dev_txt": "text", "dev_label": "labels"}
    paths = [f"--{key}_file={folder / name}" for key, name in (files | {"mwt_json": "mwt"}).items()]
    train(tokenizer, folder / "en" / "tokenize", [*paths, *options.split()])
    kinds = ["tokenize", "pos", "lemma", "depparse", "ner"]
    english = {kind: {"tiny": {}} for kind in kinds}
    english["packages"] = {"default": dict.fromkeys(kinds, "tiny")}
    (folder / "resources.json").write_text(json.dumps({"en": english, "de": english}))
    return folder


def train(trainer, folder, options):
    saving = ["--save_dir", str(folder), "--save_name", "tiny.pt"]
    with torch.random.fork_rng(devices=[]):
        trainer.main([*options, *saving, "--shorthand", "en_tiny", "--cpu"])


@pytest.fixture(scope="module")
def nlp(models):
    return choose_base(f"stanza:{models}", None)


@pytest.fixture(scope="module")
def both(nlp, downloaded):
    return nlp, choose_base(f"stanza:{downloaded}", "en")


def grammar(doc):
    return [(t.text, t.lemma_, t.pos_, t.tag_, str(t.morph), t.head.i, t.dep_) for t in doc]


def sentences(doc):
    return [sentence.text for sentence in doc.sents]


def test_it_annotates_spacys_tokens(nlp):
    doc = nlp(f"{OWLS} {FOX}")
    assert grammar(doc)[7:] == [
        ("We", "we", "PRON", "PRP", "Number=Plur", 8, "nsubj"),
        ("saw", "see", "VERB", "VBD", "Tense=Past", 8, "ROOT"),
        ("the", "the", "DET", "DT", "", 10, "det"),
        ("fox", "fox", "NOUN", "NN", "Number=Sing", 8, "obj"),
        (".", ".", "PUNCT", ".", "", 8, "punct"),
    ]
    assert sentences(doc) == [OWLS, FOX]
    assert [chunk.text for chunk in doc.noun_chunks] == ["Owls", "the old oak", "We", "the fox"]


def test_stanzas_tokenizer_finds_the_sentences_if_there_is_one(both):
    text = f"Hares ran {FOX} {OWLS}"
    assert sentences(both[0](text)) == [f"Hares ran {FOX}", OWLS]
    assert sentences(both[1](text)) == ["Hares ran", FOX, OWLS]


def test_given_sentence_starts_are_kept(both):
    words, starts = ["We", "saw", ".", "Owls", "slept"], [True, False, False, False, True]
    for nlp in both:
        doc = nlp(Doc(nlp.vocab, words, sent_starts=starts))
        assert sentences(doc) == ["We saw . Owls", "slept"]


def test_blank_tokens_hang_on_a_word_and_change_nothing(nlp):
    doc = nlp("\n We  saw the\r\nfox.\n\n")
    assert [t.dep_ for t in doc if not t.is_space] == [t.dep_ for t in nlp(FOX)]
    assert [t.head.text for t in doc if t.pos_ == "SPACE"] == ["We", "We", "the", "."]
    assert sentences(doc) == [doc.text]


ODD = [" ", "\n\n", "\t", "\xa0", "\x00", "\x1c", "\u200b", "e\u0301", "😀", "_", "|", "x" * 2000]


@settings(derandomize=True, max_examples=15, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from([*ODD, FOX, "oak"]), max_size=6).map("".join), max_size=4))
def test_any_text_gets_one_tree_for_each_sentence_alone_or_in_a_batch(both, texts):
    for nlp in both:
        for text, doc in zip(texts, nlp.pipe(texts), strict=True):
            assert doc.text == text
            assert [t.i for t in doc if t.dep_ == "ROOT"] == [s.root.i for s in doc.sents]
            assert all(t.lemma_ and t.pos_ and t.dep_ for t in doc)
            assert grammar(doc) == grammar(nlp(text))


def test_docs_share_batches_and_a_huge_sentence_is_parsed_in_pieces(nlp, monkeypatch):
    batches, parse = [], StanzaParser._parse

    def spy(self, pieces, arcs):
        batches.append(list(map(len, pieces)))
        parse(self, pieces, arcs)

    monkeypatch.setattr(StanzaParser, "_parse", spy)
    list(nlp.pipe([FOX, "", OWLS]))
    assert batches.pop() == [5, 7]
    doc = nlp("We saw the fox, " * 800)
    assert len(batches) > 1
    assert max(map(max, batches)) <= MAX_SENTENCE_WORDS
    assert len(sentences(doc)) == 1
    assert doc[-2].pos_ == "NOUN"


def test_a_saved_pipeline_works_in_several_processes(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    docs = list(spacy.load(tmp_path).pipe([FOX, OWLS], n_process=2, batch_size=1))
    assert list(map(grammar, docs)) == [grammar(nlp(FOX)), grammar(nlp(OWLS))]
    assert [chunk.text for chunk in docs[0].noun_chunks] == ["We", "the fox"]


def test_plain_stanza_means_the_downloaded_models_without_their_ner(downloaded, monkeypatch):
    monkeypatch.setattr(stanza.resources.common, "DEFAULT_MODEL_DIR", str(downloaded))
    doc = choose_base("stanza", None)(FOX)
    assert (doc[1].lemma_, doc.ents) == ("see", ())


def test_a_missing_model_gets_the_command_and_no_download(downloaded, tmp_path, monkeypatch):
    monkeypatch.setattr("requests.Session.request", lambda *_, **__: pytest.fail("It downloads."))
    monkeypatch.setattr(stanza.resources.common, "DEFAULT_MODEL_DIR", str(tmp_path))
    with pytest.raises(InputError, match=r"stanza.download\('en'\)"):
        choose_base("stanza", None)
    with pytest.raises(InputError, match=r"stanza.download\('de', model_dir="):
        choose_base(f"stanza:{downloaded}", "de")


def test_a_damaged_model_is_reported(models, tmp_path):
    folder = shutil.copytree(models, tmp_path / "models")
    (folder / "en" / "pos" / "tiny.pt").write_bytes(b"damaged")
    with pytest.raises(InputError, match="Cannot load Stanza's models for 'en'"):
        choose_base(f"stanza:{folder}", None)


def test_stanza_is_imported_only_on_use(monkeypatch):
    code = "import sys, spacy_tallor.pipeline.stanza.parser; print('stanza' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"False"
    monkeypatch.setitem(sys.modules, "stanza", None)
    with pytest.raises(InputError, match="pip install stanza"):
        choose_base("stanza", None)


def test_changed_models_never_meet_a_stale_parse(models, tmp_path):
    folder = shutil.copytree(models, tmp_path / "models")

    def parse():
        base = choose_base(f"stanza:{folder}", None)
        return parse_corpus([base.make_doc(FOX)], base, Reporter())[0]

    assert parse()[1].lemma_ == "see"
    assert [chunk.text for chunk in parse().noun_chunks] == ["We", "the fox"]
    (trees := folder / "trees.conllu").write_text(TREES.replace("\tsee\t", "\tsight\t"))
    files = ["--train_file", str(trees), "--eval_file", str(trees), "--dict_only"]
    train(stanza.models.lemmatizer, folder / "en" / "lemma", files)
    assert parse()[1].lemma_ == "sight"
    shutil.rmtree(folder / "en" / "lemma")
    assert parse()[1].lemma_ == "saw"


def test_a_bootstrap_parses_with_stanza_and_its_result_needs_none(models, texts, seeds, config):
    state = torch.get_rng_state()
    rules = [*(f'TokenString="{term}" -> {label}' for label in seeds for term in seeds[label])]
    rules.append('TokenString="owl" and POSTag="NOUN" and not DependencyRel="oak" -> ANIMAL')
    result = bootstrap([*texts, OWLS], rules, base=f"stanza:{models}", config=config)
    assert torch.equal(state, torch.get_rng_state())
    assert result.nlp.pipe_names == ["span_tagger"]
    doc = result.nlp("We saw the fox run under the oak in the morning.")
    assert [(e.text, e.label_) for e in doc.ents] == [("fox", "ANIMAL"), ("oak", "PLANT")]
