import math

import numpy as np
import pytest

from spacy_tallor.learning.selection import confidence, select, threshold
from spacy_tallor.settings import load_settings
from spacy_tallor.text.spans import LabelledSpans

SETTINGS = load_settings("en").selection


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_confidence_is_the_geometric_mean_of_local_and_global_scores(rng):
    # Every sample of three is the whole set, whose mean points along (1, 1, 1).
    trusted, query = np.eye(3), np.array([[3.0, 4.0, 0.0]])
    local, overall = 4 / 5, 7 / (5 * math.sqrt(3))
    assert confidence(query, trusted, SETTINGS, rng) == pytest.approx([math.sqrt(local * overall)])


def test_the_global_score_averages_cosines_over_samples(rng):
    settings = SETTINGS.model_copy(update={"sample_size": 1, "samples": 4000})
    score = confidence(np.array([[1.0, 0.0]]), np.eye(2), settings, rng)
    assert score == pytest.approx([math.sqrt(1 * 0.5)], abs=0.02)


def test_the_threshold_is_a_share_of_the_lowest_held_out_score(rng):
    # At 0, 30 and 90 degrees. The last is 60 from its nearest and 75 from the others' mean.
    angles = np.radians([0, 30, 90])
    trusted = np.column_stack([np.cos(angles), np.sin(angles)])
    lowest = math.sqrt(math.cos(math.radians(60)) * math.cos(math.radians(75)))
    assert threshold(trusted, SETTINGS, rng) == pytest.approx(0.8 * lowest)


def test_a_match_is_judged_against_its_own_label(rng):
    vectors = np.array([[1, 0.1], [1, -0.1], [0.1, 1], [-0.1, 1], [1, 0], [1, 0], [0, 1]])
    trusted = LabelledSpans.certain([0, 1, 2, 3], [0, 0, 1, 1])
    offered = LabelledSpans.certain([4, 5, 6], [0, 1, 1])
    assert select(offered, trusted, vectors.__getitem__, SETTINGS, rng).spans.tolist() == [4, 6]
