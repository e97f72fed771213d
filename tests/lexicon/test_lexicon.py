"""The lexicon on made-up vectors, in which the words of a kind lie close together."""

import numpy as np
import pytest
from toy_lexicon import KINDS, build, names

from spacy_tallor import InputError
from spacy_tallor.learning.judging import lexicon_encoders
from spacy_tallor.learning.weak_labels import weak_chances, weak_labels
from spacy_tallor.lexicon.features.graph import link, propagate
from spacy_tallor.lexicon.features.noun_phrases import judge_noun_phrases
from spacy_tallor.lexicon.scorer import SHIPPED, Scorer, prior_key
from spacy_tallor.lexicon.seed_mentions import SeedMentions
from spacy_tallor.settings import load_settings
from spacy_tallor.text.spans import LabelledSpans, enumerate_spans, pairs


def test_three_seeds_find_the_rest_of_their_kind():
    _, lexicon = build()
    assert names(lexicon) == dict.fromkeys(KINDS["drug"], 0) | dict.fromkeys(KINDS["ill"], 1)


def test_twenty_labels_compete():
    kinds = {a + "q": [a + "q" + b for b in "abcdefgh"] for a in "abcdefghijklmnopqrst"}
    texts = [f"They saw {name} there ." for own in kinds.values() for name in own] * 3
    seeds = {kind: own[:5] for kind, own in kinds.items()}
    _, lexicon = build(seeds, texts=texts, kinds=kinds)
    found = names(lexicon)
    assert len(found) > 140
    assert all(name[0] == "abcdefghijklmnopqrst"[label] for name, label in found.items())


def test_a_name_may_hold_function_words_digits_and_signs():
    titles = [f"Song{a} to the Song{b}" for a, b in zip("abcdefghij", "klmnopqrst", strict=True)]
    amounts = [f"$ {number} million" for number in range(11, 21)]
    texts = [f"we heard {t} and paid {a} for it ." for t in titles for a in amounts]
    kinds = ["song", "$", "1", "million"]
    _, lexicon = build({"A": titles[:6], "B": amounts[:6]}, texts=texts, kinds=kinds)
    assert names(lexicon).items() >= {titles[-1]: 0, amounts[-2]: 1}.items()


def test_the_order_of_labels_changes_nothing():
    first, second = (
        names(build(dict(zip(labels, [KINDS["drug"][:3], KINDS["ill"][:3]], strict=True)))[1])
        for labels in ("AB", "BA")
    )
    assert first == {name: 1 - label for name, label in second.items()}


def test_a_word_that_never_stands_alone_grows_into_its_noun_phrase():
    seeding, lexicon = build(extra=["we had illoid illness .", "we had a beta-drugol ."] * 5)
    words = lexicon.profile.words
    found = judge_noun_phrases(lexicon.profile, SeedMentions(words, seeding.mentions(), 2))
    spelled = {words.spell(words.text, *span) for span in pairs(found.spans)}
    assert {"illoid illness", "beta-drugol"} <= spelled and "illoid" not in spelled


def test_surer_names_are_taught_as_likelier():
    _, lexicon = build()
    chances = weak_chances(lexicon.names.spans, lexicon, 0.35)
    assert 0.55 < chances.min() < chances.max() <= 1
    assert (np.diff(chances[lexicon.names.scores.argsort()]) >= 0).all()


def test_without_likeness_only_spans_outside_noun_phrases_are_negatives():
    _, lexicon = build(likeness={"enabled": False})
    words = lexicon.profile.words
    candidates = enumerate_spans(words.doc, 2)
    entities = LabelledSpans.certain([candidates[4]], [1])
    rates = weak_labels(words, entities, lexicon.doubtful, lexicon).rates(candidates)
    # "we had DRUG for ILL": each word, and then it with the next.
    assert (rates[:9] > 0).tolist() == [True] * 8 + [False]
    assert rates[4] == 1


def test_labels_flow_along_chains_and_not_between_islands():
    nearest = np.array([[0, 1], [1, 2], [2, 3], [3, 2], [4, 5], [5, 4]])
    reached = propagate(link(nearest), np.eye(6, dtype=np.float32)[:, [0, 4]])
    assert (reached > 0).tolist() == [[True, False]] * 4 + [[False, True]] * 2


def test_the_shipped_scorer_is_small_and_knows_the_default_encoders():
    assert SHIPPED.stat().st_size < 2_000_000
    wanted = (lexicon_encoders(load_settings(lang))[-1] for lang in ("en", "zh"))
    assert Scorer.load().priors.keys() == set(map(prior_key, wanted))


def test_a_file_that_is_no_scorer_is_named(tmp_path):
    (tmp_path / "fit").write_text("nonsense")
    with pytest.raises(InputError, match="fit is not a fitted scorer"):
        build(likeness={"scorer": str(tmp_path / "fit")})
