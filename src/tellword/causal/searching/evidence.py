"""How clearly a feature goes with a target, in the rows that are set aside for choosing."""

import numpy as np
from scipy import sparse

from tellword.causal.problem import Problem
from tellword.stats.folds import assign_folds, codes
from tellword.stats.regression import Residualiser

_PARTS = 10
_SHARE = 0.4
_MOST_CHOOSING = 15_000  # More rows than these are better spent on the estimates.


def choosing_rows(problem: Problem, strata: np.ndarray, seed: int) -> np.ndarray:
    """Marks the rows that choose. Groups, and blocks that are clusters, stay whole."""
    parts = assign_folds(problem.grouping.units, codes(strata), _PARTS, seed)
    share = min(_SHARE, _MOST_CHOOSING / len(strata))
    count = max(round(share * _PARTS), 1)
    # Units are dealt in order of size, so the chosen parts are spread over the deal.
    return np.isin(parts, np.arange(count) * _PARTS // count)


class SearchEvidence:
    """Score tests within blocks, given some controls, with variances summed over clusters.

    The variance is that under no effect, so a feature of a few rows cannot get a large z.
    """

    def __init__(
        self, problem: Problem, rows: np.ndarray, target: np.ndarray, controls: np.ndarray
    ) -> None:
        self.at = at = np.flatnonzero(rows)
        self._w, self._target, self._controls = problem.w[at], target[at], controls[at]
        self._blocks = None if problem.blocks is None else problem.blocks[at]
        self._clusters = codes(problem.grouping.clusters[at])
        self.hold_fixed(np.zeros((len(at), 0)))

    def hold_fixed(self, features: np.ndarray) -> None:
        """These join the controls. Like all features here, they cover only the rows `at`."""
        self._controls = np.column_stack([self._controls, features])
        self._without_controls = Residualiser(self._controls, self._blocks, self._w)
        scores = self._w * self._without_controls(self._target)
        self._by_cluster = sparse.csr_array((scores, (self._clusters, np.arange(len(scores)))))

    def rough(self, x: sparse.csr_array) -> np.ndarray:
        """A quick z for each of many sparse columns, which are only centred."""
        sums, totals = self._by_cluster @ x, self._by_cluster.sum(axis=1)
        means = x.T @ self._w / self._w.sum()
        squares = (sums * sums).sum(axis=0) - 2 * means * (sums.T @ totals)
        variance = squares + means**2 * (totals @ totals)
        return self._z(sums.sum(axis=0), variance)

    def exact(self, x: np.ndarray) -> np.ndarray:
        """A z for what the controls leave of each column. It is 0 where they leave too little."""
        x = x.astype(float)
        left = self._without_controls(x)
        sums = self._by_cluster @ left
        is_left = left.var(axis=0) > 1e-6 * np.maximum(x.var(axis=0), 1e-12)
        return self._z(sums.sum(axis=0), (sums**2).sum(axis=0)) * is_left

    def _z(self, scores: np.ndarray, variance: np.ndarray) -> np.ndarray:
        floor = 1e-9 * (self._by_cluster.data @ self._by_cluster.data) + 1e-300
        return np.asarray(scores / np.sqrt(np.maximum(variance, floor)))
