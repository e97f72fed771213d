"""Texts, settings and trained pipelines that the tests of several folders share."""

import random
import shutil

import pytest
import spacy
from toy_tagger import MARKED, TAGGERS, make_example, train, untrained

ANIMALS = ["fox", "badger", "heron", "otter", "owl", "hare"]
PLANTS = ["oak", "willow", "clover", "ivy", "nettle", "beech"]


@pytest.fixture(scope="session")
def texts():
    """Text so regular that even a random encoder can learn from it."""
    rng = random.Random(0)
    return [
        f"We saw the {rng.choice(ANIMALS)} run under the {rng.choice(PLANTS)} in the morning."
        for _ in range(120)
    ]


@pytest.fixture(scope="session")
def seeds():
    return {"ANIMAL": ANIMALS[:4], "PLANT": PLANTS[:4]}


@pytest.fixture(scope="session")
def config(tiny_encoder):
    return {
        "encoder": {"name": tiny_encoder, "layers": [2]},
        "labelled_encoder": {"name": tiny_encoder, "layers": [2]},
        "triggers": {"width": 16, "match_steps": 10},
        "labelled": {"min_steps": 60, "learn_rate": 0.01, "dropout": 0.1},
        "probe": {"name": tiny_encoder},
        # To a random encoder, likeness means nothing, so only the seeds pass this.
        "likeness": {"threshold": 2.0},
        "tagger": {"width": 16, "min_steps": 100, "dropout": 0.1, "learn_rate": 0.01},
        "rules": {"confident_share": 1.0, "min_precision": 0.6, "min_names": 2},
        "distill": {"width": 16, "min_steps": 120, "learn_rate": 0.02},
        "loop": {"max_iterations": 2, "agreement": 2.0},
    }


RULES = [
    *(f'TokenString="{name}" -> ANIMAL' for name in ("barn owl", "robin", "hedgehog")),
    *(f'TokenString="{name}" -> PLANT' for name in ("oak", "silver birch")),
    # Two more votes, so that not every score is 1.
    'TokenString="oak" and PreNgram="old" -> PLANT',
    'TokenString="oak" and PreNgram="an old" -> ANIMAL',
]


@pytest.fixture(scope="session")
def pipelines(tiny_encoder, tmp_path_factory):
    """For each component, a pipeline that finds the toy gold. The encoder's folder is gone."""
    folder = shutil.copytree(tiny_encoder, tmp_path_factory.mktemp("gone") / "encoder")
    # A random encoder's vectors depend much on position, so show the names at several.
    marked = [*MARKED, *("so " * n + MARKED[0] for n in range(1, 30, 3)), " ".join(MARKED)]
    made = {"rule_labeler": spacy.blank("en")}
    made["rule_labeler"].add_pipe("rule_labeler", config={"spans_key": "tallor"}).add_rules(RULES)
    for name in TAGGERS:
        nlp = untrained(str(folder), {"tok2vec": {"int8": True}}, component=name)
        made[name] = train(nlp, [make_example(nlp, sentence) for sentence in marked])
    embed = {"@architectures": "spacy_tallor.PieceEmbed.v1", "width": 32}
    nlp = untrained(str(folder), {"head": "convolution", "tok2vec": embed})
    made["small"] = train(nlp, [make_example(nlp, sentence) for sentence in marked])
    shutil.rmtree(folder)
    return made


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
