"""The slope of an outcome on a dose, by partialling out (Chernozhukov et al. 2018)."""

from dataclasses import dataclass, replace

import numpy as np

from tellword.base.progress import track
from tellword.base.workers import spread
from tellword.causal.analysis import beyond_chance, features_of
from tellword.causal.estimators import Estimate
from tellword.causal.linear import Slope, regress
from tellword.causal.models.generic import Learned
from tellword.causal.models.protocol import Fold
from tellword.causal.models.stack import Stack
from tellword.causal.problem import Problem
from tellword.causal.weighting import DoseBalancer
from tellword.stats.regression import Blocks, Residualiser
from tellword.stats.scaling import standardised


@dataclass
class Partialled:
    """`problem.t` is the dose. The predictions are those whose residuals give the slope."""

    main: Estimate
    folds: np.ndarray
    kept: np.ndarray
    alpha: np.ndarray
    residual: np.ndarray
    explained: float
    expected_outcome: np.ndarray
    expected_dose: np.ndarray
    controls: np.ndarray  # Given these, a regression on the dose is adjusted as the slope is.
    is_balanced: bool = False  # Whether the weights were moved to balance the words too.


def by_regression(problem: Problem, controls: np.ndarray, folds: np.ndarray) -> Partialled:
    (slope,) = regress(problem, problem.t[:, None], problem.y, controls)
    without = Residualiser(controls, problem.blocks, problem.w)
    outcome, dose = (values - without(values) for values in (problem.y, problem.t))
    return _partialled(slope, folds, outcome, dose, controls)


def from_predictions(
    problem: Problem, outcome: np.ndarray, dose: np.ndarray, folds: np.ndarray
) -> Partialled:
    """The residuals of the outcome on those of the dose, with no further correction."""
    w, within = problem.w, Residualiser(np.zeros((len(folds), 0)), problem.blocks, problem.w)
    u, v = problem.y - outcome, problem.t - dose
    if problem.blocks is not None:
        u, v = within(u), within(v)
    alpha = w * v / max((w * v**2).mean(), 1e-300)
    value = float((alpha * u).mean())
    residual, explained = u - value * v, 1 - (w @ v**2) / (w @ within(problem.t) ** 2)
    slope = Slope(Estimate(value, alpha * residual), alpha, residual, max(float(explained), 0))
    controls = standardised(np.column_stack([outcome, dose]))
    return _partialled(slope, folds, problem.y - u, problem.t - v, controls)


def by_model(
    problem: Problem, model: Stack | Learned, folds: np.ndarray, reads_text: bool, seed: int
) -> Partialled:
    dose = out_of_fold(model, problem, problem.t, folds, seed, is_treatment=True)
    if isinstance(model, Learned):
        outcome = out_of_fold(model, problem, problem.y, folds, seed)
        return from_predictions(problem, outcome, dose, folds)
    # The terms that drive either the outcome or the dose are held fixed without shrinkage.
    of_dose = replace(problem, t=0 * problem.t, y=problem.t).term_values(reads_text, True)
    terms = np.hstack(
        [problem.inputs.controls(reads_text), problem.term_values(reads_text, True), of_dose]
    )
    # The model learns the outcome without the dose's own part, which it would only relearn badly.
    guess = regress(problem, problem.t[:, None], problem.y, terms)[0].estimate.value
    rest = out_of_fold(model, problem, problem.y - guess * problem.t, folds, seed)
    # Giving each prediction a free coefficient undoes its shrinkage.
    fit = by_regression(
        problem, np.hstack([terms, standardised(np.column_stack([dose, rest]))]), folds
    )
    return _balanced(problem, fit) if reads_text else fit


def _balanced(problem: Problem, fit: Partialled) -> Partialled:
    """The models miss a part of many weak words. Balancing the words removes most of that bias.

    What a tighter balance would still change, beyond chance, widens the interval.
    """
    t, w, blocks = problem.t, problem.w, problem.blocks
    dose = standardised(t[:, None])
    ties = [Residualiser(dose[:, :0], blocks, w)(t), Residualiser(dose, blocks, w)(problem.y)]
    centre = Residualiser(np.hstack([fit.controls, dose]), blocks, w)
    words = features_of(problem, np.arange(len(t)), True)
    balancer = DoseBalancer(words, fit.alpha, w, ties, centre)
    alpha, tighter = map(balancer.weights, (balancer.penalty, balancer.tight_penalty))
    # The regression's correction for a small sample stays.
    sizes = [np.linalg.norm(v) for v in (fit.main.influence, fit.alpha * fit.residual)]
    errors = fit.residual * sizes[0] / max(sizes[1], 1e-300)
    main, other = (
        Estimate(fit.main.value + float((own * fit.residual).mean()), own * errors)
        for own in (alpha, tighter)
    )
    main = replace(main, doubt=beyond_chance([other - main], problem))
    return replace(fit, main=main, alpha=alpha, is_balanced=True)


def _partialled(
    slope: Slope, folds: np.ndarray, outcome: np.ndarray, dose: np.ndarray, controls: np.ndarray
) -> Partialled:
    kept = np.ones(len(folds), bool)
    return Partialled(
        slope.estimate,
        folds,
        kept,
        slope.alpha,
        slope.residual,
        slope.explained,
        outcome,
        dose,
        controls,
    )


def out_of_fold(
    model: Stack | Learned,
    problem: Problem,
    target: np.ndarray,
    folds: np.ndarray,
    seed: int,
    is_treatment: bool = False,
) -> np.ndarray:
    """Out-of-fold predictions. Within blocks they lack each block's level, which cancels anyway."""
    inputs, units, numbers = problem.inputs, problem.grouping.units, np.unique(folds).tolist()

    def predict(number: int) -> np.ndarray:
        train, test = np.flatnonzero(folds != number), np.flatnonzero(folds == number)
        blocks = None if problem.blocks is None else problem.blocks[train]
        y = target[train] if blocks is None else Blocks(blocks)(target[train])
        fold = Fold(
            inputs, train, test, 0 * y, y, problem.w[train], units[train], False, seed, blocks
        )
        if isinstance(model, Learned):
            return model.regress(fold, is_treatment)
        centre, scale = y.mean(), y.std() or 1.0
        return np.asarray(centre + scale * model.regress(replace(fold, y=(y - centre) / scale)))

    predicted, results = np.zeros(len(folds)), spread(predict, numbers, locally=map)
    for number in track("Fitting folds", numbers):
        predicted[folds == number] = next(results)
    return predicted
