"""Ridge regression of several targets on sparse features, by conjugate gradients."""

import numpy as np
from scipy import sparse

_STEPS, _PENALTY = 15, 1.0


def ridge_scores(
    x: sparse.csr_array, targets: np.ndarray, weights: np.ndarray, new: sparse.csr_array
) -> np.ndarray:
    """The predictions for the `new` rows. The intercept has no penalty."""
    w = weights.astype(np.float32)[:, None]

    def centred(values: np.ndarray) -> np.ndarray:
        return np.asarray(w * (values - (w * values).sum(axis=0) / w.sum()))

    residual = x.T @ centred(targets.astype(np.float32))
    slopes, direction, size = 0 * residual, residual, (residual**2).sum(axis=0)
    for _ in range(_STEPS):
        curved = x.T @ centred(x @ direction) + _PENALTY * direction
        length = size / np.maximum((direction * curved).sum(axis=0), 1e-30)
        slopes, residual = slopes + length * direction, residual - length * curved
        previous, size = size, (residual**2).sum(axis=0)
        direction = residual + size / np.maximum(previous, 1e-30) * direction
    return np.asarray(new @ slopes + (w * (targets - x @ slopes)).sum(axis=0) / w.sum())
