"""Does each row have counterparts in the other arm, and are there enough rows and clusters?"""

import numpy as np

from tellword.base.errors import Notice, listing
from tellword.causal.checks.registry import Case, check
from tellword.causal.contrasts.arms import ArmsContrast
from tellword.causal.explaining import giveaways
from tellword.causal.linear import effective_clusters
from tellword.causal.problem import Problem
from tellword.causal.verdict import CheckResult, failed

_MOST_EXPLAINED = 0.9
_FEWEST_EFFECTIVE = 10


@check("overlap", 10)
def check_overlap(case: Case) -> CheckResult:
    if isinstance(fit := case.fit, ArmsContrast):
        return _of_arms(fit)
    return overlap_of_slope(case.problem, fit.name, fit.typical.alpha, fit.typical.explained)


@check("sample", 80)
def check_sample(case: Case) -> CheckResult:
    return sample_size(case.problem)


def _of_arms(fit: ArmsContrast) -> CheckResult:
    problem, seen = fit.problem, fit.overlap(np.arange(len(fit.problem.t)))
    found = []
    source = "The text" if problem.inputs.texts else "What is adjusted for"
    if seen["extreme_share"] > 0.2 or seen["trimmed_share"] > 0.1:
        telling = giveaways(problem)
        words = f" ({listing(telling, 5)} give it away)" if telling else ""
        share = max(seen["extreme_share"], seen["trimmed_share"])
        message = (
            f"{source} all but determines the treatment{words}: {share:.0%} of the rows in "
            "question have next to no counterpart in the other arm. Ask about the other rows "
            "alone, or delete the words if the treatment put them there."
        )
        found.append(Notice("poor-overlap", message))
    for arm, size, effective in (
        ("controls", seen["controls"], seen["effective_controls"]),
        ("treated", seen["treated"], seen["effective_treated"]),
    ):
        if effective < min(size / 2, max(30, 0.05 * min(seen["treated"], seen["controls"]))):
            message = (
                f"After weighting, the {size:,} {arm} count for only {effective:.0f}. "
                "Gather more rows that are like the other arm."
            )
            found.append(Notice("few-effective-rows", message))
    return failed(*found)


def overlap_of_slope(problem: Problem, name: str, alpha: np.ndarray, share: float) -> CheckResult:
    """Is enough of a treatment left once the rest is held fixed, and in enough rows?

    `alpha` are its slope's weights, and `share` is how much of its variance the rest explains.
    """
    found = []
    if share > _MOST_EXPLAINED:
        message = (
            f"What is held fixed all but determines “{name}”: it explains {share:.0%} of it, so "
            "few rows that are alike differ in it. Hold less fixed, or delete the words that the "
            "treatment put in the text."
        )
        found.append(Notice("poor-overlap", message))
    if (count := effective_clusters(alpha, problem)) < _FEWEST_EFFECTIVE:
        message = (
            f"The estimate for “{name}” rests on only about {count:.0f} rows or groups, such as a "
            "few with extreme values. Gather more, or take the logarithm of a skewed dose."
        )
        found.append(Notice("few-effective-rows", message))
    return failed(*found)


def sample_size(problem: Problem) -> CheckResult:
    found = []
    counts = [way.clusters.max() + 1 for way in problem.clusterings if way.column]
    if counts and min(counts) < 15:
        message = f"The standard error rests on only {min(counts)} clusters. It needs 15 or more."
        found.append(Notice("too-few-clusters", message))
    if problem.binary and (events := min(problem.y.sum(), (1 - problem.y).sum())) < 15:
        message = f"Rows with the rarer outcome: only {events:.0f}. An interval needs 15 or more."
        found.append(Notice("rare-outcome", message))
    return failed(*found)
