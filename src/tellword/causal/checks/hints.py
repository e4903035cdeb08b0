"""Does the estimate still move when a stronger reader takes in what the texts are about?

A confounder that is a function of a few words is used up once those words are held fixed. One that
the words only hint at, such as sentiment, is never used up: the rest of the text goes on predicting
both treatment and outcome. No reader sees all of such a confounder, so some bias always stays.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from tellword.base.errors import Notice
from tellword.causal.checks.registry import Case, check
from tellword.causal.checks.rest_of_text import z_beyond_terms
from tellword.causal.inputs import Inputs
from tellword.causal.problem import Problem
from tellword.causal.verdict import PASSED, CheckResult, failed
from tellword.stats.regression import Residualiser

# The z that raises a doubt, by the number of rows. Chance passes 2.5 in about one run of a hundred.
# Few rows give even a strong confounder a small z, so more false alarms are accepted there.
_ROWS, _CLEAR = (500, 1_500), (2.0, 2.5)
_LEAST_SEEN = 0.05  # The smallest share of a confounder that the reader is assumed to see.
_FAR = 3.0  # In standard errors.
_AXES_WEIGHT = 0.7


class _Regression:
    """The outcome on the treatment, given the controls and terms with or without the text's."""

    def __init__(self, problem: Problem, reads_text: bool) -> None:
        controls = np.hstack([problem.inputs.controls(reads_text), problem.term_values(reads_text)])
        self.without_controls = Residualiser(controls, problem.blocks)
        self.t, self.y = self.without_controls(problem.t), self.without_controls(problem.y)
        spread = max(self.t @ self.t, 1e-12)
        self.estimate = float(self.t @ self.y / spread)
        self.residual = self.y - self.estimate * self.t
        self.se = float(np.linalg.norm(self.t * self.residual) / spread)


@check("stronger-reader", 40, of_text=True)
def check_hints(case: Case) -> CheckResult:
    problem, z_of_rest = case.problem, z_beyond_terms(case.problem, case.fit.typical.folds)
    fit, units = _Regression(problem, True), problem.grouping.units
    gist, size = fit.without_controls(_gist(problem.inputs)), len(units)
    z, score = shared_signal(gist, fit.residual, fit.t, units)
    # A reader that sees a share of a confounder removes that share of its bias. The bias that it
    # removes, in standard errors, is about z² over the root of the number of rows.
    if abs(z) >= np.interp(size, _ROWS, _CLEAR) and z**2 / np.sqrt(size) >= _LEAST_SEEN:
        x = np.column_stack([fit.t, fit.without_controls(score)])
        direction = "down" if np.linalg.lstsq(x, fit.y)[0][0] < fit.estimate else "up"
        return _doubt(
            "With the clearest words held fixed, what the texts are about still goes with both "
            f"treatment and outcome (z = {abs(z):.1f}), and reading it moves the estimate "
            f"{direction}"
        )
    # Where the clearest words are good hints, too little is left for that test to see. But the
    # outcome still follows the rest of the text, as it would not if those words were the cause.
    if z_of_rest >= _CLEAR[1] and z_of_rest**2 / np.sqrt(size) >= _LEAST_SEEN:
        blind = _Regression(problem, False)
        moved, chance = fit.estimate - blind.estimate, np.sqrt(max(blind.se**2 - fit.se**2, 0))
        if abs(moved) > _FAR * max(fit.se, chance):
            return _doubt(
                "The clearest words and measures of the text move the estimate by "
                f"{problem.shown(moved, '+.2g')}, and a stronger reader finds more of the outcome "
                f"in the rest (z = {z_of_rest:.1f})"
            )
    # What drives the treatment may drive the outcome too, by more than a faint reading can show.
    if _hints_at(fit.t, gist, units):
        of_treatment = replace(problem, t=0 * problem.t, y=problem.t).term_values(True, True)
        without_terms = Residualiser(fit.without_controls(of_treatment))
        if _hints_at(without_terms(fit.t), without_terms(gist), units):
            return _doubt(
                "With the clearest words held fixed, what the texts are about still predicts the "
                "treatment, and too little of it can be read to rule out a tie to the outcome"
            )
    return PASSED


def _hints_at(t: np.ndarray, gist: np.ndarray, units: np.ndarray) -> bool:
    z = shared_signal(gist, t, t, units)[0] / np.sqrt(2)  # Each pair of rows is counted twice.
    return bool(z >= _CLEAR[1] and z**2 / np.sqrt(len(t)) >= _LEAST_SEEN)


def _doubt(evidence: str) -> CheckResult:
    message = (
        "The words seem only to hint at a confounder, as they do at sentiment or topic. "
        f"{evidence}. What no reader sees may move the estimate further. Measure the confounder: "
        "a person need only code it in the rows that --to-label draws."
    )
    return failed(Notice("estimate-still-moves", message))


def shared_signal(
    x: np.ndarray, a: np.ndarray, b: np.ndarray, units: np.ndarray
) -> tuple[float, np.ndarray]:
    """A z for whether the columns of `x` go with `a` and with `b` in the same pattern.

    It sums similarity(i, j) · a[i] · b[j] over pairs of rows of different units, so nothing is
    fitted (compare Liu, Mukherjee and Robins 2020). The variance is right if either `a` or `b` is
    unrelated to `x`. Also returns each row's score for `a`, from the other units.
    """
    by_unit = (sparse.csr_array((v, (units, np.arange(len(v))))) @ x for v in (a, b))
    of_a, of_b = by_unit
    others_a, others_b = of_a.sum(axis=0) - of_a, of_b.sum(axis=0) - of_b
    parts = [np.einsum("ij,ij->i", *pair) for pair in ((of_b, others_a), (of_a, others_b))]
    spread = np.sqrt(max(part @ part for part in parts))
    return float(parts[0].sum() / max(spread, 1e-300)), np.einsum("ij,ij->i", x, others_a[units])


def _gist(inputs: Inputs) -> np.ndarray:
    """Each text's mean word meaning, and its place on the main contrasts of these texts.

    The first needs no rows to learn that "dull" is like "boring". The second serves for jargon.
    """

    def scaled(x: np.ndarray) -> np.ndarray:
        x = x - x.mean(axis=0)
        return np.asarray(x / max(np.sqrt(np.linalg.norm(x.T @ x)), 1e-12))

    meanings = [scaled(part.mean_meaning) for part in inputs.words]
    return np.hstack([*meanings, _AXES_WEIGHT * scaled(inputs.axes)])
