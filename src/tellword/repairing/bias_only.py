"""A model that sees nothing but the shortcuts. Where it is right, a row is easy."""

import numpy as np
from scipy import sparse

from tellword.stats.blocks import Block
from tellword.stats.folds import assign_folds, scramble
from tellword.stats.softmax import Softmax

_MOST_FITTED = 250_000


def class_chances(
    cues: sparse.csr_array, y: np.ndarray, new: sparse.csr_array, classes: int
) -> np.ndarray:
    """Each class's probability for the `new` rows. Both matrices are rows by cues."""
    if len(y) > _MOST_FITTED:
        rows = np.flatnonzero(scramble(np.arange(len(y))) % len(y) < _MOST_FITTED)
        cues, y = cues[rows], y[rows]
    fitted, asked = (
        [Block("cues", (), sparse.hstack([part, np.zeros((part.shape[0], 1))], format="csr"))]
        for part in (cues, new)
    )
    width = cues.shape[1] + 1
    start = Softmax(np.zeros(width), np.full(width, 0.2), np.zeros((width + 1, classes)))
    return np.exp(start.fit(fitted, y, 10 / len(y)).log_probabilities(asked))


def out_of_fold(
    cues: sparse.csr_array, y: np.ndarray, units: np.ndarray, classes: int, seed: int
) -> np.ndarray:
    """The probability of each row's own class, by a model that saw no row of its unit."""
    folds, easy = assign_folds(units, y, 5, seed), np.zeros(len(y))
    for fold in np.unique(folds):
        out, inside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        chances = class_chances(cues[inside], y[inside], cues[out], classes)
        easy[out] = chances[np.arange(len(out)), y[out]]
    return easy
