"""Means in which each class counts equally, with errors that allow for related rows."""

from typing import NamedTuple

import numpy as np


class Mean(NamedTuple):
    value: float
    variance: float

    def less(self, other: "Mean") -> "Mean":
        """Of means over independent rows."""
        return Mean(self.value - other.value, self.variance + other.variance)

    @property
    def interval(self) -> list[float]:
        return [float(np.clip(self.value + z * self.variance**0.5, -1, 1)) for z in (-1.96, 1.96)]


def class_weights(strata: np.ndarray) -> np.ndarray:
    """They add up to 1, with the same sum in each stratum. A stratum of -1 gets none."""
    sizes = np.bincount(strata[strata >= 0])
    return np.where(strata >= 0, 1 / sizes[strata].clip(1) / np.count_nonzero(sizes), 0.0)


def balanced_mean(values: np.ndarray, strata: np.ndarray, units: np.ndarray) -> Mean:
    """`values` and `strata` are rows by tasks. Values are being right, or changes in that.

    One more error in each stratum is added to the variance, so that a few rows are no certainty.

    >>> right = np.array([[1], [1], [1], [0]])
    >>> balanced_mean(right, strata=1 - right, units=np.arange(4)).value
    0.5
    """
    weights, counted = class_weights(strata), strata >= 0
    sizes = np.bincount(strata[counted])
    means = np.bincount(strata[counted], values[counted]) / sizes.clip(1)
    parts = np.bincount(units, (weights * (values - means[strata])).sum(axis=1))
    floor = (sizes[sizes > 0] ** -2.0).sum() / np.count_nonzero(sizes) ** 2
    return Mean(float(means[sizes > 0].mean()), float(parts @ parts + floor))
