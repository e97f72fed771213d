"""The CRF against an enumeration of every path."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
import torch

from spacy_tallor.models.trigger.crf import UNKNOWN, count_tags, crf_loss, find_entities, to_tags
from spacy_tallor.text.spans import LabelledSpans, pack, pairs

TAGS = ["O-", "B0", "I0", "E0", "S0", "B1", "I1", "E1", "S1"]
LENGTHS = np.array([3, 1, 4, 2])
STRETCHES = list(pairwise([0, *np.cumsum(LENGTHS).tolist()]))


def numbered(names):
    return np.array([UNKNOWN if name == "?" else TAGS.index(name) for name in names.split()])


def may_follow(before, after):
    if before[0] in "BI":
        return after[0] in "IE" and after[1] == before[1]
    return after[0] not in "IE"


def enumerate_paths(emissions, transitions):
    """Every legal path, and its score."""
    paths = [
        path
        for path in product(range(len(TAGS)), repeat=len(emissions))
        if all(may_follow(TAGS[a], TAGS[b]) for a, b in pairwise(path))
    ]
    paths = torch.tensor(paths)
    moves = transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    return paths, emissions[torch.arange(len(emissions)), paths].sum(1) + moves


def draw(scale):
    rng = np.random.default_rng(0)
    emissions = scale * rng.normal(size=(LENGTHS.sum(), len(TAGS)))
    transitions = rng.normal(size=(len(TAGS), len(TAGS)))
    return [torch.tensor(array, requires_grad=True) for array in (emissions, transitions)]


@pytest.mark.parametrize("scale", [1, 40])
@pytest.mark.parametrize(
    "names",
    [
        "B0 E0 O-  S1  O- B1 I1 E1  S0 S0",
        "? E0 ?  ?  S1 ? ? O-  ? ?",
        "O- B0 I0  I0  E0 O- O- B1  E1 O-",
        "? ? ?  ?  ? ? ? ?  ? ?",
    ],
    ids=["complete", "partial", "names across sequences", "nothing known"],
)
def test_loss_and_gradients(names, scale):
    emissions, transitions = inputs = draw(scale)
    tags, weights = numbered(names), np.array([1, 0.5, 0.25, 2])
    expected = 0
    for (start, end), weight in zip(STRETCHES, weights, strict=True):
        paths, scores = enumerate_paths(emissions[start:end], transitions)
        known = torch.tensor(tags[start:end])
        agree = ((paths == known) | (known == UNKNOWN)).all(1)
        expected += weight * (scores.logsumexp(0) - scores[agree].logsumexp(0))
    loss = crf_loss(emissions, transitions, LENGTHS, tags, weights)
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(*(torch.autograd.grad(3 * x, inputs) for x in (loss, expected)))


@pytest.mark.parametrize("floor", [1e-9, 0.05, 0.3])
def test_each_span_gets_its_marginal_probability(floor):
    emissions, transitions = (tensor.detach() for tensor in draw(2))
    marginals = Counter()
    for start, end in STRETCHES:
        paths, scores = enumerate_paths(emissions[start:end], transitions)
        named = [["O-", *(TAGS[tag] for tag in path), "O-"] for path in paths.tolist()]
        whole = torch.tensor([all(may_follow(*pair) for pair in pairwise(p)) for p in named])
        chances = scores.masked_fill(~whole, -torch.inf).softmax(0).tolist()
        for path, chance in zip(named, chances, strict=True):
            first = start
            for row, (role, label) in enumerate(path[1:-1], start):
                first = row if role in "BS" else first
                if role in "ES":
                    marginals[first, row + 1, int(label)] += chance
    # An empty Doc among the others changes nothing.
    found = find_entities(emissions.numpy(), transitions.numpy(), np.insert(LENGTHS, 1, 0), floor)
    keys = [(*span, label) for span, label in zip(pairs(found.spans), found.labels, strict=True)]
    expected = {key: chance for key, chance in marginals.items() if chance >= floor}
    assert len(keys) == len(expected) > 0
    assert dict(zip(keys, found.scores, strict=True)) == pytest.approx(expected)


def test_a_name_of_any_width_is_found_in_a_long_sequence():
    entities = LabelledSpans.certain(pack([2900], [2950]), [1])
    tags = to_tags(entities, np.zeros(3000, dtype=bool))
    emissions = 60 * np.eye(len(TAGS), dtype=np.float32)[tags]
    found = find_entities(emissions, np.ones((len(TAGS), len(TAGS))), np.array([3000]), 0.5)
    assert (pairs(found.spans), found.labels.tolist()) == ([(2900, 2950)], [1])
    assert 0.999 < found.scores[0] <= 1


def test_tags():
    entities = LabelledSpans.certain(pack([0, 1, 5], [1, 4, 7]), [1, 0, 1])
    tags = to_tags(entities, np.arange(8) > 5)
    assert tags.tolist() == numbered("S1 B0 I0 E0 O- B1 E1 ?").tolist()
    assert count_tags(2) == len(TAGS)
