"""How much hidden confounding the answer can bear."""

import numpy as np

from tellword.causal.analysis import Analysis, standard_error
from tellword.causal.entries import ObservedStrength
from tellword.causal.estimators import Estimate, strength_for
from tellword.causal.problem import Problem
from tellword.stats.regression import Blocks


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
            abs(value) - f * scale.value,
            np.sign(value) * main.influence - f * scale.influence,
            main.doubt,
        )
        low, high = (f, high) if bound.value > reach * standard_error(bound, problem) else (low, f)
    return to_zero, strength_for(low)


def observed_strength(problem: Problem, name: str, columns: np.ndarray) -> ObservedStrength:
    """The shares of the treatment, and of the outcome given it, that some columns explain alone.

    `strength` puts the pair on the robustness value's scale.
    """
    root = np.sqrt(problem.w)[:, None]
    within = np.asarray if problem.blocks is None else Blocks(problem.blocks)

    def unexplained(target: np.ndarray, *given: np.ndarray) -> float:
        x = np.column_stack([np.ones(len(target)), *given]) * root
        return float(
            ((target * root[:, 0] - x @ np.linalg.lstsq(x, target * root[:, 0])[0]) ** 2).sum()
        )

    t, y, columns = within(problem.t), within(problem.y), within(columns)
    of_t = float(np.clip(1 - unexplained(t, columns) / unexplained(t), 0, 0.999))
    of_y = max(0.0, 1 - unexplained(y, t, columns) / unexplained(y, t))
    return {
        "name": name,
        "treatment_share": of_t,
        "outcome_share": of_y,
        "strength": strength_for(np.sqrt(of_y * of_t / (1 - of_t))),
    }
