"""Outcomes that go missing depending on the text or the covariates."""

from dataclasses import dataclass, replace

import numpy as np

from tellword.base.errors import Notice
from tellword.causal.crossfit import cross_fit, make_folds
from tellword.causal.entries import MissingOutcomes
from tellword.causal.models import make_model
from tellword.causal.problem import Problem
from tellword.causal.verdict import PASSED, CheckResult, failed
from tellword.stats.regression import Blocks

_CLEAR = 3.0
_MANY = 0.1  # From this share of missing outcomes, the correction is not trusted to be enough.
_LEAST_CHANCE = 0.05


@dataclass
class Correction:
    problem: Problem
    entry: MissingOutcomes | None = None
    outcome: CheckResult = PASSED
    notices: tuple[Notice, ...] = ()


def correct(
    problem: Problem, everyone: Problem | None, reads_text: bool, seed: int, has_arms: bool = True
) -> Correction:
    """If the outcome's presence is predictable, rows are weighted by one over its chance.

    `everyone` holds the rows with and without an outcome, and its `y` is 1 for those with one.
    """
    if everyone is None:
        return Correction(problem)
    t, is_seen = everyone.t, everyone.y == 1
    folds = make_folds(everyone, 5, seed)
    q0, q1, _ = cross_fit(make_model("default" if reads_text else "none"), everyone, folds, seed)
    chance = np.where(t == 1, q1, q0)
    within = Blocks(2 * folds + t.astype(int))
    products = np.bincount(
        everyone.grouping.clusters, within(chance).round(12) * within(everyone.y)
    )
    depends = bool(products.sum() > _CLEAR * np.linalg.norm(products))
    lost = [float((~is_seen)[t == arm].mean()) for arm in (0, 1)]
    entry: MissingOutcomes = {
        "rows": int((~is_seen).sum()),
        "treated": lost[1] if has_arms else None,
        "controls": lost[0] if has_arms else None,
        "corrected": depends,
    }
    if not depends:
        return Correction(problem, entry)
    w = problem.w / np.maximum(chance[is_seen], _LEAST_CHANCE)
    problem = replace(problem, w=w / w.mean())
    where = f"{lost[1]:.0%} of the treated and {lost[0]:.0%} of the controls"
    message = (
        f"The outcome is missing in {where if has_arms else f'{(~is_seen).mean():.0%} of the rows'}"
        f", and where depends on the {'text' if reads_text else 'covariates'}. The other "
        "rows were reweighted to stand for them, which is wrong if outcomes go missing because of "
        "their own value. Recover some of them, or report the effect as that of the rows with one."
    )
    notice = Notice("outcomes-missing", message)
    if (~is_seen).mean() >= _MANY:
        return Correction(problem, entry, failed(notice))
    return Correction(problem, entry, PASSED, (notice,))
