"""Weights and subsets, on cues with a known lean."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tellword.repairing.balancing import balanced_subset, independence_weights


@given(st.integers(0, 1000), st.integers(2, 4))
def test_weights_and_subset_make_cues_independent_of_the_label(seed, classes):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=3000)
    cues = rng.random((3000, 3)) < rng.uniform(0.1, 0.4, (classes, 3))[y]
    for weights, slack in (
        (independence_weights(sparse.csc_array(cues * 1.0), y), 0.01),
        (balanced_subset(sparse.csc_array(cues * 1.0), y, 0) * 1.0, 0.03),
    ):
        for cue in cues.T:
            among = np.bincount(y, weights * cue) / (weights @ cue)
            assert among == pytest.approx(np.bincount(y, weights) / weights.sum(), abs=slack)


@pytest.mark.parametrize("free", [1, 2, 10])
def test_the_caps_hold_where_nearly_a_whole_class_has_the_cue(free):
    y = np.arange(400) % 2
    has = (y == 1) & (np.arange(400) >= 2 * free)
    weights = independence_weights(sparse.csc_array(has[:, None] * 1.0), y)
    assert weights.min() >= 0.05 and weights.max() <= 10
    assert np.bincount(y, weights) == pytest.approx([200, 200])
