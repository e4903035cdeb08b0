"""The probe's solver, against scikit-learn's."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from tellword.stats.blocks import Block
from tellword.stats.softmax import Softmax


@pytest.mark.parametrize("classes", [2, 4])
def test_softmax_matches_scikit_learn(classes):
    rng = np.random.default_rng(0)
    left, right = (
        sparse.random_array((500, 40), density=0.2, rng=rng, format="csr"),
        rng.random((40, 8)),
    )
    y = ((left @ right) @ rng.normal(size=(8, classes)) + rng.gumbel(size=(500, classes))).argmax(
        axis=1
    )
    blocks, weights = [Block("x", ("x",), left, right)], rng.uniform(0.5, 1.5, 500)
    model = Softmax.untrained(blocks, classes).fit(blocks, y, 0.02, weights)
    x = (left @ right - model.centre) / model.scale
    reference = LogisticRegression(C=1 / (0.02 * weights.sum()), tol=1e-8).fit(x, y, weights)
    assert np.exp(model.log_probabilities(blocks)) == pytest.approx(
        reference.predict_proba(x), abs=0.01
    )
