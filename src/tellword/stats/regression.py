"""Small, dense regressions that several models and estimators share."""

import numpy as np
from scipy import special


def solve_ridge(gram: np.ndarray, moments: np.ndarray, penalty: float | np.ndarray) -> np.ndarray:
    return np.linalg.solve(gram + np.diag(np.broadcast_to(penalty, len(gram))), moments)


def glm(
    x: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    penalty: np.ndarray,
    binary: bool,
    offset: np.ndarray | float = 0.0,
) -> np.ndarray:
    """Ridge or, if `binary`, logistic ridge regression by Newton's method."""
    if not binary:
        return solve_ridge((x.T * w) @ x, x.T @ (w * (y - offset)), penalty)
    weights, loss = np.zeros(x.shape[1]), np.inf
    for _ in range(40):
        p = special.expit(offset + x @ weights)
        step = solve_ridge(
            (x.T * (w * p * (1 - p))) @ x, x.T @ (w * (y - p)) - penalty * weights, penalty
        )
        for _ in range(12):
            scores = offset + x @ (weights + step)
            trial = w @ (np.logaddexp(0, scores) - y * scores) + penalty @ (weights + step) ** 2 / 2
            if trial <= loss:
                break
            step /= 2
        weights, gain, loss = weights + step, loss - trial, trial
        if gain < 1e-3:
            break
    return weights


class Curve:
    """A broken line in one score: the standardised score, then a hinge at each knot.

    Knots stand at quantiles and at even steps, so that a rare high score gets its own slope.
    They mirror when the score does, so that swapping the arms only flips signs.
    """

    def __init__(self, score: np.ndarray) -> None:
        self.centre = score.mean()
        self.spread = score.std() if score.std() > 1e-9 * np.abs(score).max() else np.inf
        scaled = (score - self.centre) / self.spread
        low, high = np.quantile(scaled, [0.005, 0.995])
        steps = np.linspace(low, high, 7)[1:-1]
        self.knots = np.concatenate([np.quantile(scaled, [0.2, 0.5, 0.8]), steps])

    def __call__(self, score: np.ndarray) -> np.ndarray:
        scaled = (score - self.centre) / self.spread
        return np.column_stack([scaled, np.abs(scaled[:, None] - self.knots)])

    def penalties(self, bend: float) -> list[float]:
        return [1e-2, *[bend] * len(self.knots)]
