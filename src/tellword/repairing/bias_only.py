"""A model that sees nothing but the shortcuts. Where it is right, a row is easy."""

import numpy as np
from scipy import sparse

from tellword.stats.blocks import Block
from tellword.stats.folds import assign_folds, scramble
from tellword.stats.softmax import Softmax

_MOST_FITTED = 250_000


def fit_bias_only(cues: sparse.csr_array, y: np.ndarray, classes: int) -> Softmax:
    """`cues` is rows by cues."""
    if len(y) > _MOST_FITTED:
        rows = np.flatnonzero(scramble(np.arange(len(y))) % len(y) < _MOST_FITTED)
        cues, y = cues[rows], y[rows]
    width = cues.shape[1] + 1
    # Two classes need one column, which is as much shrunk as two would be by half the penalty.
    outputs, penalty = (1, 5) if classes == 2 else (classes, 10)
    start = Softmax(np.zeros(width), np.full(width, 0.2), np.zeros((width + 1, outputs)))
    return start.fit(_blocks(cues), y, penalty / len(y))


def class_chances(model: Softmax, cues: sparse.csr_array) -> np.ndarray:
    return np.exp(model.log_probabilities(_blocks(cues)))


def _blocks(cues: sparse.csr_array) -> list[Block]:
    """With an empty column, since there may be no cue at all."""
    return [Block("cues", (), sparse.hstack([cues, np.zeros((cues.shape[0], 1))], format="csr"))]


def out_of_fold(
    cues: sparse.csr_array, y: np.ndarray, units: np.ndarray, classes: int, seed: int
) -> np.ndarray:
    """The probability of each row's own class, by a model that saw no row of its unit."""
    folds, easy = assign_folds(units, y, 5, seed), np.zeros(len(y))
    for fold in np.unique(folds):
        out, inside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        chances = class_chances(fit_bias_only(cues[inside], y[inside], classes), cues[out])
        easy[out] = chances[np.arange(len(out)), y[out]]
    return easy
