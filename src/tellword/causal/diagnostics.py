"""Checks that can withhold trust, and how much hidden confounding the answer can bear."""

import numpy as np

from tellword.base.errors import Notice, listing
from tellword.causal.analysis import Analysis, lacks_counterpart, standard_error
from tellword.causal.entries import ObservedStrength, Overlap
from tellword.causal.estimators import Estimate, population, riesz, strength_for
from tellword.causal.problem import Problem

_EXTREME = 0.05
_BINS = 20
_DISAGREEMENT = 3.0
_NAMES = {"aipw_full": "AIPW on the full propensity", "tmle": "TMLE"}


def _effective_size(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / max(weights @ weights, 1e-300))


def overlap(problem: Problem, analysis: Analysis, estimand: str, rows: np.ndarray) -> Overlap:
    """Overlap is always judged on the full propensity, whichever weights the estimate uses.

    `rows` are the problem's row numbers in the user's table.
    """
    t, g, kept = problem.t, analysis.predictions.g, analysis.kept
    weights = np.abs(riesz(t, np.clip(g, 1e-3, 1 - 1e-3), estimand, problem.w)) * kept
    if problem.blocks is not None:
        weights = np.abs(analysis.alpha)
    target = population(t, estimand, problem.w)
    counts = [np.histogram(g[t == arm], _BINS, (0, 1))[0].tolist() for arm in (0, 1)]
    return {
        "effective_controls": _effective_size(weights[t == 0]),
        "effective_treated": _effective_size(weights[t == 1]),
        "treated": int(t.sum()),
        "controls": int((1 - t).sum()),
        "trimmed": int((~kept).sum()),
        "trimmed_treated": int(t[~kept].sum()),
        "trimmed_share": float((target * ~kept).mean()),
        "extreme_share": float((target * lacks_counterpart(g, estimand, _EXTREME)).mean()),
        "histogram": {"controls": counts[0], "treated": counts[1]},
        "trimmed_rows": rows[~kept][:1000].tolist(),
    }


def doubts(
    problem: Problem, analysis: Analysis, seen: Overlap, giveaways: list[str]
) -> list[Notice]:
    """Each of these makes `trusted` false."""
    found = []
    source = "The text" if problem.inputs.texts else "What is adjusted for"
    if seen["extreme_share"] > 0.2 or seen["trimmed_share"] > 0.1:
        words = f" ({listing(giveaways, 5)} give it away)" if giveaways else ""
        share = max(seen["extreme_share"], seen["trimmed_share"])
        message = (
            f"{source} all but determines the treatment{words}: {share:.0%} of the rows in "
            "question have next to no counterpart in the other arm."
        )
        found.append(Notice("poor-overlap", message))
    for arm, size, effective in (
        ("controls", seen["controls"], seen["effective_controls"]),
        ("treated", seen["treated"], seen["effective_treated"]),
    ):
        if effective < min(size / 2, max(30, 0.05 * min(seen["treated"], seen["controls"]))):
            message = f"After weighting, the {size:,} {arm} count for only {effective:.0f}."
            found.append(Notice("few-effective-rows", message))
    se = standard_error(analysis.main, problem)
    for name, check in analysis.checks.items():
        gap = analysis.main - check
        if abs(gap.value) > max(_DISAGREEMENT * standard_error(gap, problem), 1.5 * se):
            message = (
                f"The estimators disagree by more than chance: {analysis.main.value:.3g} here, "
                f"but {check.value:.3g} by {_NAMES[name]}."
            )
            found.append(Notice("estimators-disagree", message))
            break
    if problem.grouping.column and (groups := problem.grouping.clusters.max() + 1) < 15:
        found.append(
            Notice("too-few-clusters", f"The standard error rests on only {groups} clusters.")
        )
    if problem.binary and (events := min(problem.y.sum(), (1 - problem.y).sum())) < 15:
        found.append(Notice("rare-outcome", f"Rows with the rarer outcome: only {events:.0f}."))
    return found


def robustness(
    problem: Problem, analysis: Analysis, value: float, reach: float
) -> tuple[float | None, float | None]:
    """The strength of hidden confounding that brings the estimate to zero, and its interval.

    `reach` is the interval's half width in standard errors.
    """
    scale, main = analysis.bias_scale, analysis.main
    if scale is None:
        return None, None
    low, high = 0.0, abs(value) / scale.value
    to_zero = strength_for(high)
    for _ in range(40):
        f = (low + high) / 2
        bound = Estimate(
            abs(value) - f * scale.value, np.sign(value) * main.influence - f * scale.influence
        )
        low, high = (f, high) if bound.value > reach * standard_error(bound, problem) else (low, f)
    return to_zero, strength_for(low)


def observed_strength(problem: Problem, name: str, columns: np.ndarray) -> ObservedStrength:
    """The shares of the treatment, and of the outcome given it, that some columns explain alone.

    `strength` puts the pair on the robustness value's scale.
    """
    root = np.sqrt(problem.w)[:, None]

    def unexplained(target: np.ndarray, *given: np.ndarray) -> float:
        x = np.column_stack([np.ones(len(target)), *given]) * root
        return float(
            ((target * root[:, 0] - x @ np.linalg.lstsq(x, target * root[:, 0])[0]) ** 2).sum()
        )

    t, y = problem.t, problem.y
    of_t = float(np.clip(1 - unexplained(t, columns) / unexplained(t), 0, 0.999))
    of_y = max(0.0, 1 - unexplained(y, t, columns) / unexplained(y, t))
    return {
        "name": name,
        "treatment_share": of_t,
        "outcome_share": of_y,
        "strength": strength_for(np.sqrt(of_y * of_t / (1 - of_t))),
    }
