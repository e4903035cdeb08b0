"""A dose, or several treatments: the slope of each, given the text, covariates and the others."""

from dataclasses import replace

import numpy as np

from tellword.base.errors import TellwordError
from tellword.causal import missing
from tellword.causal.analysis import Plan
from tellword.causal.contrasts import partialling
from tellword.causal.contrasts.slope import Fitter, SlopeContrast
from tellword.causal.designs.parts import Fitted, Part
from tellword.causal.designs.refusals import check_separate
from tellword.causal.models import CORE_MODELS
from tellword.causal.models.generic import Learned
from tellword.causal.models.protocol import TextModel
from tellword.causal.models.stack import Stack
from tellword.causal.study import EffectStudy
from tellword.stats.scaling import standardised


def fit_doses(study: EffectStudy, model: TextModel, plan: Plan) -> Fitted:
    if not isinstance(model, Stack | Learned):
        raise TellwordError(
            f"The model {model.name!r} needs a treatment with two arms. For a slope, choose among "
            f"{', '.join(CORE_MODELS)} and encoder, or give learners= or predictions=."
        )
    terms, seed = study.terms, study.q.options.seed
    x = np.column_stack([term.values for term in terms])
    check_separate([f"“{term.name}”" for term in terms], x, study.problem)
    correction = missing.correct(study.problem, study.source.everyone, plan.reads_text, seed, False)
    splits, parts = list(study.splits(model, by_arm=False)), []  # All treatments share their folds.
    for place, term in enumerate(terms):
        inputs = study.problem.inputs
        if len(terms) > 1:
            others = standardised(np.delete(x, place, axis=1))
            inputs = inputs.with_covariates(np.hstack([inputs.covariates, others]))
        problem = replace(correction.problem, inputs=inputs, t=term.values)
        fitter = _fitter(study, model, plan, place)
        arms = [other.values for other in terms if other.treatment == term.treatment]
        controls = None if term.level is None else np.sum(arms, axis=0) == 0
        fits = [fitter(problem, *split) for split in splits]
        fit = SlopeContrast(term.name, problem, plan, seed, fits, fitter, splits[0][0], controls)
        parts.append(Part.of(term, study, fit, correction))
    is_balanced = fits[0].is_balanced
    estimator = "regression" if _is_linear(study, model) else "partialling-out"
    return Fitted("slope", estimator, parts, {"weighting": "balance" if is_balanced else None})


def _is_linear(study: EffectStudy, model: TextModel) -> bool:
    """With nothing to adjust for but the other treatments, it is a plain regression."""
    is_empty = isinstance(model, Stack) and model.name == "none"
    return is_empty and not study.source.covariates and study.q.options.predictions is None


def _fitter(study: EffectStudy, model: Stack | Learned, plan: Plan, place: int) -> Fitter:
    if _is_linear(study, model):
        return lambda own, folds, _: partialling.by_regression(
            own, own.inputs.covariates, 0 * folds
        )
    if (given := study.q.options.predictions) is None:
        return lambda own, folds, seed: partialling.by_model(
            own, model, folds, plan.reads_text, seed
        )
    names, count = ("the predicted outcome", "the predicted treatment"), len(study.terms)
    arrays = list(map(study.source.per_row, names, given))
    if len(given) != 2 or any(array.size != count * len(array) for array in arrays):
        raise TellwordError(
            "For a slope, predictions= takes two arrays, of the outcome and of the treatment, "
            f"each with {count} column{'s' * (count > 1)}."
        )
    outcome, dose = (array.reshape(-1, count)[:, place] for array in arrays)
    return lambda own, folds, _: partialling.from_predictions(own, outcome, dose, folds)
