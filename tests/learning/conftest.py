import random

import pytest

ANIMALS = ["fox", "badger", "heron", "otter", "owl", "hare"]
PLANTS = ["oak", "willow", "clover", "ivy", "nettle", "beech"]


@pytest.fixture(scope="package")
def texts():
    """Text so regular that even a random encoder can learn from it."""
    rng = random.Random(0)
    return [
        f"We saw the {rng.choice(ANIMALS)} run under the {rng.choice(PLANTS)} in the morning."
        for _ in range(120)
    ]


@pytest.fixture(scope="package")
def seeds():
    return {"ANIMAL": ANIMALS[:4], "PLANT": PLANTS[:4]}


@pytest.fixture(scope="package")
def config(tiny_encoder):
    return {
        "encoder": {"name": tiny_encoder, "layers": [2]},
        "labelled_encoder": {"name": tiny_encoder, "layers": [2]},
        "triggers": {"width": 16, "match_steps": 10},
        "labelled": {"min_steps": 60, "learn_rate": 0.01, "dropout": 0.1},
        "probe": {"name": tiny_encoder},
        # To a random encoder, likeness means nothing, so only the seeds pass this.
        "likeness": {"threshold": 2.0},
        "tagger": {"width": 16},
        "rules": {"confident_share": 1.0, "min_precision": 0.6, "min_names": 2},
        "distill": {"width": 16, "min_steps": 120, "learn_rate": 0.02},
        "loop": {"max_iterations": 2, "agreement": 2.0},
    }
