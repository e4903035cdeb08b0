"""Small, dense regressions that several models and estimators share."""

import numpy as np
from scipy import sparse, special

from tellword.stats.scaling import standardised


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


class Spline:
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


class Blocks:
    """Takes each block's mean out of a vector, or out of each column of a matrix."""

    def __init__(self, blocks: np.ndarray, w: np.ndarray | None = None) -> None:
        _, self._codes, sizes = np.unique(blocks, return_inverse=True, return_counts=True)
        shares = (
            1 / sizes[self._codes] if w is None else w / np.bincount(self._codes, w)[self._codes]
        )
        self._means = sparse.csr_array((shares, (self._codes, np.arange(len(blocks)))))
        self.count = len(sizes)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(values - (self._means @ values)[self._codes].astype(values.dtype))


class Residualiser:
    """Takes out of some values what a constant, or the blocks, and some controls explain.

    With weights `w`, that is by weighted least squares.
    """

    def __init__(
        self, controls: np.ndarray, blocks: np.ndarray | None = None, w: np.ndarray | None = None
    ) -> None:
        if w is not None and blocks is None:
            blocks = np.zeros(len(w), int)
        self._blocks = None if blocks is None else Blocks(blocks, w)
        x = self._centred(controls.astype(float))
        sizes, axes = np.linalg.eigh(x.T @ x if w is None else (x.T * w) @ x)
        is_real = sizes > 1e-9 * max(sizes.max(initial=0), 1)
        self._basis = np.ascontiguousarray((x @ (axes[:, is_real] / np.sqrt(sizes[is_real]))).T)
        self._weighted_basis = self._basis if w is None else self._basis * w
        self.rank = len(self._basis)
        self.freedom = len(x) - self.rank - (self._blocks.count if self._blocks else 1)

    def _centred(self, values: np.ndarray) -> np.ndarray:
        return self._blocks(values) if self._blocks else values - values.mean(axis=0)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        centred = self._centred(values)
        return np.asarray(centred - self._basis.T @ (self._weighted_basis @ centred))


def with_curves(covariates: np.ndarray) -> np.ndarray:
    """Adds the rank and its square for each covariate with many values."""
    columns = [covariates]
    for column in covariates.T:
        values, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        if len(values) > 2:
            rank = (np.cumsum(counts) - counts / 2)[places] / len(column) - 0.5
            columns.append(0.2 * standardised(np.column_stack([rank, rank**2])))
    return np.hstack(columns)
