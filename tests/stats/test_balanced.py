import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from tellword.stats.balanced import balanced_mean


def test_the_mean_is_scikit_learns_balanced_accuracy():
    y, guess = np.random.default_rng(0).choice(3, (2, 300), p=[0.7, 0.2, 0.1])
    mean = balanced_mean(1.0 * (y == guess)[:, None], y[:, None], np.arange(300))
    assert mean.value == pytest.approx(balanced_accuracy_score(y, guess))


@pytest.mark.parametrize("copies", [1, 5])
def test_the_interval_covers_the_truth_though_rows_are_related(copies):
    rng, covered = np.random.default_rng(0), []
    for _ in range(500):
        y = 1 * (rng.random(150) < 0.25)
        right = 1.0 * (rng.random(150) < np.where(y, 0.6, 0.9))
        right, y, units = (np.repeat(own, copies) for own in (right, y, np.arange(150)))
        low, high = balanced_mean(right[:, None], y[:, None], units).interval
        covered.append(low < 0.75 < high)
    assert 0.92 <= np.mean(covered) <= 0.98
