"""Cross-fitting: every row is predicted by a model that never saw it."""

import numpy as np

from tellword.base.errors import TellwordError
from tellword.base.progress import track
from tellword.base.threads import thread_map
from tellword.base.workers import spread
from tellword.causal import blocks
from tellword.causal.models.neural.model import Neural
from tellword.causal.models.protocol import Fit, Fold, Predictions, TextModel
from tellword.causal.models.stack import Stack
from tellword.causal.problem import Problem
from tellword.stats.folds import assign_folds, codes

# The default model fits several folds at once for these many rows. With fewer, Python's lock holds
# the threads up. With more, the folds' copies of the data would take too much memory.
_THREADED_ROWS = range(5_000, 50_000)


def make_folds(problem: Problem, count: int, seed: int) -> np.ndarray:
    """Each fold gets its share of each arm, whichever arm is called the treatment."""
    if count > (most := len(np.unique(problem.grouping.units))):
        raise TellwordError(
            f"--folds must be from 2 to {most:,}, the number of groups or distinct rows, "
            f"not {count:,}."
        )
    return assign_folds(problem.grouping.units, codes(problem.t), count, seed)


def check_folds(problem: Problem, folds: np.ndarray) -> np.ndarray:
    """Number a user's own folds from 0."""
    numbered, grouping = codes(folds), problem.groups or problem.grouping
    if grouping.column and not blocks.is_nested(grouping.clusters, numbered):
        raise TellwordError(
            f"Your folds split a group of {grouping.column!r}. Keep each in one fold."
        )
    return numbered


def cross_fit(model: TextModel, problem: Problem, folds: np.ndarray, seed: int) -> Predictions:
    return fit_folds(model, problem, folds, seed)[0]


def fit_folds(
    model: TextModel, problem: Problem, folds: np.ndarray, seed: int
) -> tuple[Predictions, list[Fit]]:
    numbers = np.unique(folds).tolist()
    values, fits = np.zeros((3, len(folds))), []
    parts = [fold_of(problem, folds == number, seed) for number in numbers]

    def fit(place: int) -> Fit:
        return _fit(model, parts[place][0], len(parts) - place - 1)

    is_threaded = isinstance(model, Stack) and not model.settings and len(folds) in _THREADED_ROWS
    results = spread(fit, range(len(parts)), locally=thread_map if is_threaded else map)
    for fold, centre, scale in track("Fitting folds", parts):
        fits.append(next(results))
        q0, q1, g = fits[-1].predictions
        values[:, fold.test] = centre[fold.test] + scale * q0, centre[fold.test] + scale * q1, g
    if not np.isfinite(values).all():
        raise TellwordError(f"The model {model.name!r} predicted values that are not numbers.")
    if problem.blocks is not None and values[2].min() >= 0 and values[2].max() <= 1:
        values[2] = blocks.propensity(problem.blocks, problem.t, values[2])
    return Predictions(*values), fits


def fold_of(problem: Problem, is_test: np.ndarray, seed: int) -> tuple[Fold, np.ndarray, float]:
    """The fold, with the centre of each row and the scale that were taken out of the outcome."""
    train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    t, y, centre = problem.t[train], problem.y[train], np.zeros(len(is_test))
    if len(np.unique(t)) < 2:
        raise TellwordError("One fold holds a whole arm. Spread both arms over at least 2 folds.")
    binary, scale, own_blocks = problem.binary and problem.blocks is None, 1.0, None
    if problem.blocks is not None:
        centre = blocks.levels(problem.blocks, problem.t, problem.y, train)
        own_blocks = problem.blocks[train]
    if not binary:
        centre += (y - centre[train]).mean()
        scale = (y - centre[train]).std() or 1.0
    known = (t, (y - centre[train]) / scale, problem.w[train], problem.grouping.units[train])
    return Fold(problem.inputs, train, test, *known, binary, seed, own_blocks), centre, scale


def _fit(model: TextModel, fold: Fold, later: int) -> Fit:
    if isinstance(model, Neural):
        return model.fit(fold, later)
    return Fit(Predictions(*model.fit_predict(fold)))
