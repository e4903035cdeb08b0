"""Do placebos and other readings of the data give the same answer?"""

from dataclasses import replace

from tellword.base.errors import Notice
from tellword.causal.analysis import standard_error, summarise
from tellword.causal.checks.registry import Case, check
from tellword.causal.contrasts.arms import ArmsContrast
from tellword.causal.contrasts.slope import SlopeContrast
from tellword.causal.estimators import Estimate
from tellword.causal.problem import Problem
from tellword.causal.verdict import PASSED, CheckResult, failed, not_run

_BEYOND_CHANCE = 3.0  # In standard errors of a gap.
_ENOUGH_TO_MATTER = 1.5  # In standard errors of the estimate.
_CLEAR_PLACEBO, _CLEAR_BEND = 0.01, 0.001  # Values of p.
_BEND_THAT_MATTERS = 0.5  # How far a typical row's own slope is from the line's, as a share of it.


def _matters(gap: Estimate, problem: Problem, main: Estimate) -> bool:
    # A gap must not excuse itself through the width that it has added to the interval.
    se = standard_error(replace(main, doubt=0.0), problem)
    return abs(gap.value) > max(
        _BEYOND_CHANCE * standard_error(gap, problem), _ENOUGH_TO_MATTER * se
    )


@check("placebo-outcome", 70)
def check_placebo_outcome(case: Case) -> CheckResult:
    if not isinstance(case.fit, ArmsContrast):
        return not_run("it needs weights that make two arms comparable")
    problem, analysis = case.problem, case.fit.typical
    if not _matters(placebo := analysis.placebo_outcome, problem, analysis.main):
        return PASSED
    message = (
        "An outcome was simulated from these rows with no effect of the treatment, yet the same "
        f"predictions and weights find one of {problem.shown(placebo.value, '+.3g')}. They miss a "
        "part of how the real outcome arises. Use the default --model with --weighting balance, "
        "or add covariates."
    )
    return failed(Notice("placebo-outcome-failed", message))


@check("line", 90)
def check_line(case: Case) -> CheckResult | None:
    if not isinstance(fit := case.fit, SlopeContrast) or fit.controls is not None:
        return None
    curve, bend = fit.curve
    if curve["p"] is None:
        return not_run("the dose has too few different values to bend")
    message = (
        f"A straight line does not fit: the effect of “{fit.name}” depends on the dose, so one "
        "slope misleads. Read the plot, and cut the dose into arms or transform it."
    )
    does_fit = curve["p"] >= _CLEAR_BEND or bend < _BEND_THAT_MATTERS
    return PASSED if does_fit else failed(Notice("line-does-not-fit", message))


@check("property", 110)
def check_property(case: Case) -> CheckResult | None:
    """A labelled property is estimated both with the text adjusted for and without."""
    if not case.is_property:
        return None
    fit, problem, main = case.fit, case.problem, case.fit.splits[0].main
    gap = main - fit.other_reading[0]
    if abs(gap.value) <= max(2 * standard_error(gap, problem), standard_error(main, problem)):
        return PASSED
    both = fit.effect["estimate"], summarise(fit.other_reading, problem)["estimate"]
    text, plain = map(problem.shown, both if fit.plan.reads_text else reversed(both))
    message = (
        f"The answer is {text} if the whole text is adjusted for and {plain} if it is not. "
        "The text also expresses the treatment, so the first may hide part of its effect, and the "
        "second may miss confounders. The data cannot say which."
    )
    return failed(Notice("property-in-text", message))


@check("placebo-treatment", 120)
def check_placebo_treatment(case: Case) -> CheckResult | None:
    if not case.wants_placebo:
        return None
    if (fake := case.fit.placebo) is None:
        return not_run("the fake treatment left too few rows in an arm")
    message = (
        f"A placebo treatment shows an effect of {case.problem.shown(fake['estimate'])}, so bias "
        "is left. Try another --model, or add covariates."
    )
    return PASSED if fake["p"] >= _CLEAR_PLACEBO else failed(Notice("placebo-failed", message))
