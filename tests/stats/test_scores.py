"""Intervals for accuracy, against statsmodels'."""

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from tellword.stats.scores import accuracy_interval


def test_the_accuracy_interval_is_wilsons_and_widens_for_copies():
    right = np.arange(200) < 150
    wilson = proportion_confint(150, 200, method="wilson")
    assert accuracy_interval(right, np.arange(200)) == pytest.approx(wilson, abs=1e-4)
    assert accuracy_interval(np.tile(right, 5), np.tile(np.arange(200), 5)) == pytest.approx(
        wilson, abs=1e-4
    )
