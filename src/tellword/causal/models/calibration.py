"""From a network's scores to predictions. Training leaves scores too bold or too shy, and a sum of
evidence straight where it should level off; rows that were held out of training correct both."""

from collections.abc import Callable

import numpy as np
from scipy import special

from tellword.causal.models.protocol import Predictions
from tellword.causal.regression import glm

_PENALTIES = np.array([2.0, 4.0, 2.0, 8.0])


def calibrate(
    new: np.ndarray, held: np.ndarray, t: np.ndarray, y: np.ndarray, w: np.ndarray, binary: bool
) -> Predictions:
    """Scores are rows by q0, q1 and g. `t`, `y` and `w` belong to the `held` rows."""
    new, held, arm = new.astype(float), held.astype(float), t.astype(int)
    shape = _shapes(held[:, :2].mean(axis=1))
    x = shape(held[:, :2].mean(axis=1))
    # Bending each arm about its own mean leaves the raw difference between them as it is.
    means = np.array([x[arm == a].mean(axis=0) if a in arm else x.mean(axis=0) for a in (0, 1)])
    means[:, 0] = 0
    slopes = glm(x - means[arm], y, w, _PENALTIES, binary, held[np.arange(len(arm)), arm])
    q = new[:, :2] + (shape(new[:, :2].mean(axis=1)) @ slopes)[:, None] - means @ slopes
    shape = _shapes(held[:, 2])
    slopes = glm(shape(held[:, 2]), t, w, _PENALTIES, True, held[:, 2])
    g = special.expit(new[:, 2] + shape(new[:, 2]) @ slopes)
    return Predictions(*(special.expit(q) if binary else q).T, g)


def _shapes(held: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A constant, a line, a step and a bowl, on the scale of the held scores."""

    def of(scores: np.ndarray) -> np.ndarray:
        z = np.clip((scores - held.mean()) / max(held.std(), 1e-9), -4, 4)
        return np.column_stack([np.ones(len(z)), z, np.tanh(2 * z), np.abs(z) - 0.8])

    return of
