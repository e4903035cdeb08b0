"""Cross-fitting: every row is predicted by a model that never saw it."""

import numpy as np

from tellword.base.errors import TellwordError
from tellword.base.progress import track
from tellword.base.workers import spread
from tellword.causal.models.neural.model import Neural
from tellword.causal.models.protocol import Fit, Fold, Predictions, TextModel
from tellword.causal.problem import Problem
from tellword.stats.folds import assign_folds, codes


def make_folds(problem: Problem, count: int, seed: int) -> np.ndarray:
    """Each fold gets its share of each arm, whichever arm is called the treatment."""
    return assign_folds(problem.grouping.units, codes(problem.t), count, seed)


def check_folds(problem: Problem, folds: np.ndarray) -> np.ndarray:
    """Number a user's own folds from 0."""
    numbered, grouping = codes(folds), problem.grouping
    pairs = np.unique(np.column_stack([grouping.clusters, numbered]), axis=0)
    if grouping.column and len(pairs) > grouping.clusters.max() + 1:
        raise TellwordError(
            f"Your folds split a group of {grouping.column!r}. Keep each in one fold."
        )
    return numbered


def block_effects(problem: Problem) -> np.ndarray:
    """Each row's block's level, from a regression on the treatment with fixed effects."""
    blocks, t, y = problem.blocks, problem.t, problem.y
    if blocks is None:
        return np.zeros(len(y))
    level, share = ((np.bincount(blocks, v) / np.bincount(blocks))[blocks] for v in (y, t))
    return level - share * ((t - share) @ y) / ((t - share) @ t)


def cross_fit(model: TextModel, problem: Problem, folds: np.ndarray, seed: int) -> Predictions:
    return fit_folds(model, problem, folds, seed)[0]


def fit_folds(
    model: TextModel, problem: Problem, folds: np.ndarray, seed: int
) -> tuple[Predictions, list[Fit]]:
    offset, numbers = block_effects(problem), np.unique(folds).tolist()
    values, fits = np.zeros((3, len(folds))), []
    parts = [fold_of(problem, folds == number, seed) for number in numbers]

    def fit(place: int) -> Fit:
        return _fit(model, parts[place][0], len(parts) - place - 1)

    results = spread(fit, range(len(parts)), locally=map)
    for fold, centre, scale in track("Fitting folds", parts):
        fits.append(next(results))
        q0, q1, g = fits[-1].predictions
        values[:, fold.test] = centre + scale * q0, centre + scale * q1, g
    if not np.isfinite(values).all():
        raise TellwordError(f"The model {model.name!r} predicted values that are not numbers.")
    return Predictions(values[0] + offset, values[1] + offset, values[2]), fits


def fold_of(problem: Problem, is_test: np.ndarray, seed: int) -> tuple[Fold, float, float]:
    """The fold, and the centre and scale that were taken out of its outcome."""
    train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    t, y = problem.t[train], (problem.y - block_effects(problem))[train]
    if len(np.unique(t)) < 2:
        raise TellwordError("One fold holds a whole arm. Spread both arms over at least 2 folds.")
    binary = problem.binary and problem.blocks is None
    centre, scale = (0.0, 1.0) if binary else (y.mean(), y.std() or 1.0)
    known = (t, (y - centre) / scale, problem.w[train], problem.grouping.units[train])
    return Fold(problem.inputs, train, test, *known, binary, seed), centre, scale


def _fit(model: TextModel, fold: Fold, later: int) -> Fit:
    if isinstance(model, Neural):
        return model.fit(fold, later)
    return Fit(Predictions(*model.fit_predict(fold)))
