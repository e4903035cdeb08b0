"""Turns a network's scores into predictions.

Training leaves scores too bold or too shy, and lets evidence keep adding up where it should level
off. Rows that were held out of training correct both faults.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from tellword.causal.models.protocol import Fold, Predictions
from tellword.stats.regression import glm

_BENDS = [4.0, 2.0, 8.0]  # The ridge penalty of each correction that `_corrections` makes.


def calibrate(new: np.ndarray, held: np.ndarray, is_held: np.ndarray, fold: Fold) -> Predictions:
    """Scores are rows by q0, q1 and g. `is_held` marks the `held` rows among the training rows."""
    new, held = new.astype(float), held.astype(float)
    t, y, w = (values[is_held] for values in (fold.t, fold.y, fold.w))
    link = special.expit if fold.binary else np.asarray
    shape, arm = _corrections(held[:, :2].mean(axis=1)), t.astype(int)
    x = np.column_stack([1 - t, t, shape(held[:, :2].mean(axis=1))])
    penalty, observed = np.array([0.5, 0.5, *_BENDS]), held[np.arange(len(t)), arm]
    errors = y - link(observed + x @ glm(x, y, w, penalty, fold.binary, observed))
    # The held rows are few. Where the text explains little, an arm's mean over all training rows
    # says more about its level than their own mean does.
    aims = y.copy()
    for a in np.unique(arm):
        own = arm == a
        mean = np.average(y[own], weights=w[own])
        unexplained = min(1, w[own] @ errors[own] ** 2 / max(w[own] @ (y[own] - mean) ** 2, 1e-12))
        aims[own] += unexplained * (np.average(fold.y, weights=fold.w * (fold.t == a)) - mean)
    slopes = glm(x, aims, w, penalty, fold.binary, observed)
    q0, q1 = link(
        new[:, :2] + slopes[:2] + (shape(new[:, :2].mean(axis=1)) @ slopes[2:])[:, None]
    ).T

    shape = _corrections(held[:, 2])
    x = np.column_stack([np.ones(len(t)), shape(held[:, 2])])
    slopes = glm(x, t, w, np.array([2.0, *_BENDS]), True, held[:, 2])
    return Predictions(q0, q1, special.expit(new[:, 2] + slopes[0] + shape(new[:, 2]) @ slopes[1:]))


def _corrections(held: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Three ways to correct a score, each a function of its z among the held scores.

    The first rescales it, the second levels it off at both ends, and the third moves both ends in
    the same direction.
    """

    def of(scores: np.ndarray) -> np.ndarray:
        z = np.clip((scores - held.mean()) / max(held.std(), 1e-9), -4, 4)
        return np.column_stack([z, np.tanh(2 * z), np.abs(z) - 0.8])

    return of
