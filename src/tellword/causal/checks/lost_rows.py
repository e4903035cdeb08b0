"""Could the rows that were left out have changed the answer?"""

import numpy as np

from tellword.base.errors import Notice
from tellword.base.wording import series
from tellword.causal.checks.registry import Case, check
from tellword.causal.verdict import PASSED, CheckResult, failed

_MANY = 0.1  # From this share, rows that are unlike the others can change an effect.
_CLEAR = 3.0


@check("missing-outcomes", 100)
def check_missing_outcomes(case: Case) -> CheckResult | None:
    return case.missing.outcome if case.missing.entry else None


@check("lost-rows", 15)
def check_lost_rows(case: Case) -> CheckResult | None:
    """Rows that go missing at random only cost precision.

    Others leave an effect that is about a special kind of row or, if the treatment had a part in
    the loss, no effect at all.
    """
    if case.left_out is None:
        return None
    t, y, is_lost, reasons = case.left_out
    raw_move = _slope(t[~is_lost], y[~is_lost]) - _slope(t, y)
    if is_lost.mean() < _MANY and abs(raw_move) < case.fit.effect["se"]:
        return PASSED
    t, y = t - t.mean(), y - y.mean()
    signs = {"treatment": t, "outcome": y, "effect": t * (y - _slope(t, y) * t)}
    if not (unlike := [name for name, values in signs.items() if _differs(values, is_lost)]):
        return PASSED
    message = (
        f"{is_lost.mean():.0%} of the rows were left out ({series(reasons)}), and they differ from "
        f"the others in their {series(unlike)}, so they could change the answer. If this is an "
        "experiment, add --randomised, which keeps them. Otherwise fill those cells, or leave out "
        "that column."
    )
    return failed(Notice("rows-lost", message))


def _slope(t: np.ndarray, y: np.ndarray) -> float:
    return float(np.cov(t, y)[0, 1] / max(t.var(ddof=1), 1e-300))


def _differs(values: np.ndarray, is_lost: np.ndarray) -> bool:
    gap = values[is_lost].mean() - values[~is_lost].mean()
    return bool(
        abs(gap) > _CLEAR * values.std() * np.sqrt(1 / is_lost.sum() + 1 / (~is_lost).sum())
    )
