"""NNSE (Murphy et al. 2012) and SPOWV (Faruqui et al. 2015): vectors ≈ sparse codes @ dictionary.

Both minimise ‖X − A D‖² + λ ΣA over A ≥ 0. They differ in what keeps the dictionary small.
"""

from abc import abstractmethod

import numpy as np
from scipy import linalg, sparse

from tellword.concepts.space import unit_rows
from tellword.concepts.training.kernels import descend, over_rows
from tellword.concepts.training.method import Method, State
from tellword.concepts.training.source import TrainingSource

_CHUNK = 1_000


def solve(
    x: np.ndarray, dictionary: np.ndarray, codes: np.ndarray, penalty: float, exact: bool
) -> np.ndarray:
    """Move `codes` towards the best for this dictionary, or all the way."""
    slopes = (x - sparse.csr_array(codes) @ dictionary) @ dictionary.T - np.float32(penalty / 2)
    limits = (1e-5, 2_000) if exact else (1e-3, 4)
    over_rows(descend, np.arange(len(x) + 1), codes, slopes, dictionary @ dictionary.T, *limits)
    return codes


def _improve_within_ball(dictionary: np.ndarray, squares: np.ndarray, cross: np.ndarray) -> None:
    for k in np.flatnonzero(squares.diagonal() > 0):
        row = dictionary[k] + (cross[k] - squares[k] @ dictionary) / squares[k, k]
        dictionary[k] = row / max(np.sqrt(row @ row), 1)


class SparseCoding(Method):
    """The first half of the rounds learn from ever larger chunks of words, which is quick, while λ
    is steered to the sparsity asked for. The rest take all words. The last quarter hold λ fixed
    whatever the sparsity, so the objective only falls."""

    usual_rounds = 20
    steers = True

    @abstractmethod
    def improve(self, state: State, squares: np.ndarray, cross: np.ndarray) -> None:
        """A better dictionary, given AᵀA and AᵀX."""

    def ridge(self, state: State) -> float:
        return 0.0

    def start(self, rng: np.random.Generator) -> State:
        x = self.source.vectors
        dictionary = unit_rows(x[rng.choice(len(x), self.dims, replace=False)] + np.float32(1e-6))
        return {
            "dictionary": dictionary,
            "codes": np.zeros((len(x), self.dims), np.float32),
            "penalties": np.array([2 / np.sqrt(x.shape[1]), 0.0]),  # λ and τ.
        }

    def advance(self, state: State, number: int, rng: np.random.Generator) -> float:
        x, codes, penalties = self.source.vectors, state["codes"], state["penalties"]
        if number < self.rounds // 2:
            self._by_chunks(state, int(max(_CHUNK, 3 * self.dims) * 1.4 ** min(number, 30)), rng)
            penalties[1] = self.ridge(state)
        else:
            used = sparse.csr_array(solve(x, state["dictionary"], codes, penalties[0], False))
            self.improve(state, (used.T @ used).toarray(), used.T @ x)
            drift = used.nnz / len(x) / self.active
            if self.steers and number < 3 * self.rounds // 4 and abs(drift - 1) > 0.1:
                penalties[0] *= np.clip(drift, 0.3, 3)
        error = ((x - sparse.csr_array(codes) @ state["dictionary"]) ** 2).sum(dtype=np.float64)
        sizes = codes.sum(dtype=np.float64), (state["dictionary"] ** 2).sum(dtype=np.float64)
        return float(error + penalties @ sizes) / len(x)

    def _by_chunks(self, state: State, size: int, rng: np.random.Generator) -> None:
        x, codes, penalties = self.source.vectors, state["codes"], state["penalties"]
        squares, cross = np.zeros((self.dims, self.dims), np.float32), 0 * state["dictionary"]
        for rows in np.array_split(rng.permutation(len(x)), max(1, len(x) // size)):
            codes[rows] = part = solve(
                x[rows], state["dictionary"], codes[rows], penalties[0], False
            )
            used = sparse.csr_array(part)
            squares, cross = 0.6 * squares + part.T @ part, 0.6 * cross + used.T @ x[rows]
            if self.steers:
                penalties[0] *= np.clip(used.nnz / len(rows) / self.active, 0.3, 3) ** 0.6
            _improve_within_ball(state["dictionary"], squares, cross)
        if len(unused := np.flatnonzero(~codes.any(axis=0))):  # Each restarts at a word's vector.
            state["dictionary"][unused] = x[rng.choice(len(x), len(unused), replace=False)]

    def codes(self, state: State) -> sparse.csr_array:
        dictionary, penalty = state["dictionary"], state["penalties"][0]
        return sparse.csr_array(
            solve(self.source.vectors, dictionary, state["codes"], penalty, True)
        )


class NNSE(SparseCoding):
    """No row of the dictionary is longer than 1."""

    name, usual_active = "nnse", 0.1

    @staticmethod
    def usual_dims(source: TrainingSource) -> int:
        return min(300, len(source.words) // 20)

    def improve(self, state: State, squares: np.ndarray, cross: np.ndarray) -> None:
        _improve_within_ball(state["dictionary"], squares, cross)


class SPOWV(SparseCoding):
    """The objective adds τ‖D‖². The first half of the rounds, which only find a start, are
    NNSE's: from a random start, the rows that fall behind shrink to nothing."""

    name, usual_active = "spowv", 0.05

    @staticmethod
    def usual_dims(source: TrainingSource) -> int:
        return min(1_000, len(source.words) // 15)

    def ridge(self, state: State) -> float:
        """Only λ²τ shapes the result. At this τ, a row of median use keeps its length."""
        return max(state["penalties"][0] * np.median(state["codes"].sum(axis=0)) / 2, 1e-5)

    def improve(self, state: State, squares: np.ndarray, cross: np.ndarray) -> None:
        ridge = float(state["penalties"][1]) * np.eye(self.dims, dtype=np.float32)
        factor = linalg.cho_factor(squares + ridge, check_finite=False)
        state["dictionary"][:] = linalg.cho_solve(factor, cross, check_finite=False)
