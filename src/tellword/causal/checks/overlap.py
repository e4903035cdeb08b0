"""Does each row have counterparts in the other arm, and are there enough rows and clusters?"""

import numpy as np

from tellword.base.errors import Notice, listing
from tellword.causal.analysis import Analysis, lacks_counterpart
from tellword.causal.checks.outcome import Outcome, failed
from tellword.causal.entries import Overlap
from tellword.causal.estimators import population, riesz
from tellword.causal.problem import Problem

_EXTREME = 0.05
_BINS = 20


def _effective_size(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / max(weights @ weights, 1e-300))


def measure(problem: Problem, analysis: Analysis, estimand: str, rows: np.ndarray) -> Overlap:
    """Overlap is always judged on the full propensity, whichever weights the estimate uses.

    `rows` are the problem's row numbers in the user's table.
    """
    t, g, kept = problem.t, analysis.predictions.g, analysis.kept
    weights = np.abs(riesz(t, np.clip(g, 1e-3, 1 - 1e-3), estimand, problem.w)) * kept
    if problem.blocks is not None:
        weights = np.abs(analysis.alpha)
    target = population(t, estimand, problem.w)
    # Where blocks are weighted by precision, a block that is nearly all treated counts for little.
    asked = target if problem.blocks is None else np.where(kept, analysis.target, target)
    counts = [np.histogram(g[t == arm], _BINS, (0, 1))[0].tolist() for arm in (0, 1)]
    return {
        "effective_controls": _effective_size(weights[t == 0]),
        "effective_treated": _effective_size(weights[t == 1]),
        "treated": int(t.sum()),
        "controls": int((1 - t).sum()),
        "trimmed": int((~kept).sum()),
        "trimmed_treated": int(t[~kept].sum()),
        "trimmed_share": float((target * ~kept).mean()),
        "extreme_share": float(np.average(lacks_counterpart(g, estimand, _EXTREME), weights=asked)),
        "histogram": {"controls": counts[0], "treated": counts[1]},
        "trimmed_rows": rows[~kept][:1000].tolist(),
    }


def check(problem: Problem, seen: Overlap, giveaways: list[str]) -> Outcome:
    found = []
    source = "The text" if problem.inputs.texts else "What is adjusted for"
    if seen["extreme_share"] > 0.2 or seen["trimmed_share"] > 0.1:
        words = f" ({listing(giveaways, 5)} give it away)" if giveaways else ""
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


def check_sample(problem: Problem) -> Outcome:
    found = []
    counts = [way.clusters.max() + 1 for way in problem.clusterings if way.column]
    if counts and min(counts) < 15:
        message = f"The standard error rests on only {min(counts)} clusters. It needs 15 or more."
        found.append(Notice("too-few-clusters", message))
    if problem.binary and (events := min(problem.y.sum(), (1 - problem.y).sum())) < 15:
        message = f"Rows with the rarer outcome: only {events:.0f}. An interval needs 15 or more."
        found.append(Notice("rare-outcome", message))
    return failed(*found)
