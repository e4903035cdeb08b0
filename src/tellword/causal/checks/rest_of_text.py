"""What the rest of a text says of the outcome, once its clearest terms are held fixed."""

import numpy as np
from scipy import sparse

from tellword.causal.inputs import Inputs
from tellword.causal.problem import Problem
from tellword.causal.terms.forms import flags_of
from tellword.stats.folds import scramble
from tellword.stats.regression import Blocks, Residualiser

_PENALTY = 3.0
_MEANING_WEIGHT = 0.5
_STEPS = 10
_MOST_FOLDS = 5


def z_beyond_terms(problem: Problem, folds: np.ndarray) -> float:
    """How clearly a ridge model of all the words predicts the outcome, out of fold."""
    values, units = problem.term_values(True), problem.grouping.units
    is_of_words = np.array([bool(flags_of(term)) for term in problem.terms(True).terms], bool)
    controls = [problem.t, problem.inputs.controls(True), values[:, ~is_of_words]]
    given_treatment = Residualiser(np.column_stack(controls), problem.blocks)
    y = given_treatment(problem.y)
    scores = given_treatment(_scores(problem.inputs, y, folds, units))
    without_words = Residualiser(given_treatment(values[:, is_of_words]))
    sums = np.bincount(units, without_words(scores) * without_words(y))
    return float(sums.sum() / max(np.linalg.norm(sums).item(), 1e-300))


def _scores(inputs: Inputs, y: np.ndarray, folds: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Each row's score is the sum of two models', which share out the rows of the other folds."""
    folds = folds % _MOST_FOLDS
    count, side = folds.max() + 1, scramble(units) % 2
    is_other = folds[:, None] != np.arange(count)
    is_training = np.hstack([is_other & (side == model)[:, None] for model in (0, 1)])
    meanings = np.vstack([p.space.meanings(p.space_rows[p.common]) for p in inputs.words])
    weights = _ridges(inputs.tfidf, _MEANING_WEIGHT * meanings, y, is_training.astype(np.float32))
    scores = inputs.tfidf @ (weights[:, :count] + weights[:, count:])
    return Blocks(folds)(scores[np.arange(len(y)), folds].astype(float))


def _ridges(
    x: sparse.csr_array, meanings: np.ndarray, y: np.ndarray, is_training: np.ndarray
) -> np.ndarray:
    """Words by models, with one model for each column of `is_training`.

    They are fitted by conjugate gradients. Words of like meaning are given like weights.
    """

    def centred(values: np.ndarray) -> np.ndarray:
        mean = (values * is_training).sum(axis=0) / np.maximum(is_training.sum(axis=0), 1)
        return np.asarray((values - mean) * is_training)

    def weights_of(duals: np.ndarray) -> np.ndarray:
        own = x.T @ duals
        return np.asarray(own + meanings @ (meanings.T @ own))

    residual = centred((y / max(y.std(), 1e-300)).astype(np.float32)[:, None])
    duals, direction, size = 0 * residual, residual, (residual**2).sum(axis=0)
    for _ in range(_STEPS):
        curved = centred(x @ weights_of(direction)) + _PENALTY * direction
        length = size / np.maximum((direction * curved).sum(axis=0), 1e-30)
        duals, residual = duals + length * direction, residual - length * curved
        previous, size = size, (residual**2).sum(axis=0)
        direction = residual + size / np.maximum(previous, 1e-30) * direction
    return weights_of(duals)
