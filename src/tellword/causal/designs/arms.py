"""A treatment with two arms or more: each against the control."""

from dataclasses import replace

import numpy as np

from tellword.base.errors import TellwordError
from tellword.base.progress import step, track
from tellword.causal import missing
from tellword.causal.analysis import Plan, analyse, standard_error
from tellword.causal.contrasts.arms import ArmsContrast
from tellword.causal.crossfit import fit_folds, fold_of
from tellword.causal.designs.parts import Fitted, Part
from tellword.causal.estimators import Estimate, augmented
from tellword.causal.models.protocol import Fit, Predictions, TextModel
from tellword.causal.problem import Problem
from tellword.causal.reading import start_reading
from tellword.causal.study import EffectStudy, Term


def fit_two_arms(study: EffectStudy, model: TextModel, plan: Plan) -> Fitted:
    given = study.q.options.predictions
    if given is not None and len(given) != 3:
        raise TellwordError("For two arms, predictions= takes three arrays: q0, q1 and g.")
    own = given and Predictions(*map(study.source.per_row, Predictions._fields, given))
    return Fitted(study.q.estimand, "aipw", [_fit_pair(study.terms[0], study, model, plan, own)])


def fit_arms(study: EffectStudy, model: TextModel, plan: Plan) -> Fitted:
    """Each contrast is the two-armed effect of its arm and the control."""
    q, problem, rows = study.q, study.problem, study.source.rows
    is_ate = q.estimand == "ate"
    if is_ate and (given := q.options.given("within", "repeats", "placebo", "weighting")):
        raise TellwordError(
            f"With several arms, --estimand ate cannot take --{given[0]}. Use the default, att."
        )
    pairs = [_read_pair(study, term) for term in study.terms]  # Any refusal comes before any fit.
    predicted = None
    if q.options.predictions is not None:
        predicted = _own_predictions(study)
    elif is_ate:
        predicted = _predict_all_arms(problem, model, next(study.splits(model))[0], q.options.seed)
    if predicted and plan.is_chance_known:
        shares = np.bincount(problem.t.astype(int), problem.w) / problem.w.sum()
        predicted = predicted[0], np.broadcast_to(shares, predicted[1].shape)

    parts = []
    for arm, (term, pair) in enumerate(zip(study.terms, pairs, strict=True), start=1):
        # A pair may keep a row that the whole study dropped, as it does a blank covariate.
        at = np.minimum(np.searchsorted(rows, pair.source.rows), len(rows) - 1)
        own = predicted and _of_pair(predicted[0][at], predicted[1][at], arm)
        part = _fit_pair(term, pair, model, plan, own)
        influence = np.bincount(at, part.estimate.influence, len(rows)) * len(rows) / len(at)
        part.estimate = Estimate(part.estimate.value, influence)
        if is_ate and predicted:
            part.estimate = _over_all_rows(problem, *predicted, arm, plan.trim)
            part.se = standard_error(part.estimate, problem)
        parts.append(part)
    return Fitted(q.estimand, "aipw", parts)


def _fit_pair(
    term: Term, study: EffectStudy, model: TextModel, plan: Plan, given: Predictions | None
) -> Part:
    seed = study.q.options.seed
    correction = missing.correct(study.problem, study.source.everyone, plan.reads_text, seed)
    problem, analyses, first_fits = correction.problem, [], list[Fit]()
    for folds, own_seed in study.splits(model):
        predictions, fits = (given, []) if given else fit_folds(model, problem, folds, own_seed)
        first_fits = first_fits or fits
        if predictions.g.min() < 0 or predictions.g.max() > 1:
            raise TellwordError("g must hold probabilities, from 0 to 1.")
        step("Weighting")
        analyses.append(analyse(problem, predictions, folds, plan))
    fit = ArmsContrast(term.name, problem, plan, seed, analyses, model)
    return replace(Part.of(term, study, fit, correction), fits=first_fits)


def _read_pair(study: EffectStudy, term: Term) -> EffectStudy:
    options = replace(study.q.options, treated=term.level, control=term.control)
    q = replace(study.q, options=options, design="two-arms")
    return EffectStudy.read(start_reading(q, study.source.table), {})


def _own_predictions(study: EffectStudy) -> tuple[np.ndarray, np.ndarray]:
    given, levels = study.q.options.predictions or (), study.source.levels
    arrays = [study.source.per_row(name, values) for name, values in zip("qg", given, strict=False)]
    if len(given) != 2 or any(array.shape[1:] != (len(levels),) for array in arrays):
        raise TellwordError(
            "For several arms, predictions= takes two arrays, of the outcome in each arm and of "
            f"the chance of each arm. Each has a column for {', '.join(levels)}, in that order."
        )
    return arrays[0], arrays[1]


def _predict_all_arms(
    problem: Problem, model: TextModel, folds: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Every row's outcome in each arm, and its chance of each, from one model for each pair."""
    shape = (len(folds), int(problem.t.max()) + 1)
    outcomes, odds = np.zeros(shape), np.ones(shape)
    steps = [(arm, number) for arm in range(1, shape[1]) for number in np.unique(folds).tolist()]
    for arm, number in track("Fitting folds", steps):
        pair, is_held = replace(problem, t=(problem.t == arm) * 1.0), folds == number
        fold, centre, scale = fold_of(pair, is_held | ~np.isin(problem.t, (0, arm)), seed)
        q0, q1, g = model.fit_predict(replace(fold, test=np.flatnonzero(is_held)))
        outcomes[is_held, 0] += (centre[is_held] + scale * q0) / (shape[1] - 1)
        outcomes[is_held, arm] = centre[is_held] + scale * q1
        odds[is_held, arm] = np.clip(g, 1e-4, 1) / np.clip(1 - g, 1e-4, 1)
    return outcomes, odds / odds.sum(axis=1, keepdims=True)


def _of_pair(outcomes: np.ndarray, chances: np.ndarray, arm: int) -> Predictions:
    """One pair's part of the predictions for all arms."""
    either = np.maximum(chances[:, 0] + chances[:, arm], 1e-300)
    return Predictions(outcomes[:, 0], outcomes[:, arm], chances[:, arm] / either)


def _over_all_rows(
    problem: Problem, outcomes: np.ndarray, chances: np.ndarray, arm: int, trim: float
) -> Estimate:
    """AIPW over the rows of every arm, so that all the contrasts are about one population."""
    t, inverse = problem.t, 1 / np.maximum(chances, max(trim, 1e-6))
    alpha = problem.w * ((t == arm) * inverse[:, arm] - (t == 0) * inverse[:, 0])
    return augmented(
        problem.y, (t == arm) * 1.0, outcomes[:, 0], outcomes[:, arm], alpha, problem.w
    )
