"""NMF: co-occurrences ≈ W H under the KL divergence, by Lee and Seung's multiplicative updates."""

import numpy as np
from scipy import sparse

from tellword.concepts.kmeans import cluster_codes
from tellword.concepts.training.kernels import column_sums, explained, over_rows, rescale
from tellword.concepts.training.method import Method, State, largest
from tellword.concepts.training.source import TrainingSource

_FLOOR = 1e-12  # Smaller values would sink into subnormal numbers, which are slow.


def update(x: sparse.csr_array, turned: sparse.csr_array, w: np.ndarray, h: np.ndarray) -> float:
    """One update of each factor, in place, for x ≈ w @ h.T. `turned` is x.T.

    Returns the divergence between the two updates, up to a constant.
    """
    for matrix, own, other in ((x, w, h), (turned, h, w)):
        sums, fit = explained(matrix, own, other, own is h)
        totals = column_sums(other)
        if own is h:
            divergence = column_sums(h) @ totals - fit
        factors = (1 / totals).astype(np.float32)
        over_rows(rescale, np.arange(len(own) + 1), own, sums, factors, np.float32(_FLOOR))
    return float(divergence)


def first_shares(source: TrainingSource, dims: int, rng: np.random.Generator) -> np.ndarray:
    """Each word's shares of `dims` clusters of its vectors: a far better start than noise."""
    weights = 1 / np.sqrt(np.arange(len(source.words)) + 500)
    near = cluster_codes(source.vectors, weights, dims, 3, int(rng.integers(2**31))).toarray()
    shares = near.astype(np.float32) + rng.random(near.shape, np.float32) / dims
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


class NMF(Method):
    """The matrix is of PPMI. Raw counts would spend the dimensions on the commonest words."""

    name, needs_counts, usual_rounds, usual_active = "nmf", True, 60, 0.1

    def __init__(self, source: TrainingSource, dims: int, sparsity: float, rounds: int) -> None:
        super().__init__(source, dims, sparsity, rounds)
        self.x, self.turned = source.ppmi, source.ppmi.T.tocsr()
        self.constant = float((self.x.data * (np.log(self.x.data) - 1)).sum(dtype=np.float64))

    @staticmethod
    def usual_dims(source: TrainingSource) -> int:
        return min(300, len(source.words) // 20)

    def start(self, rng: np.random.Generator) -> State:
        w = first_shares(self.source, self.dims, rng)
        return {"w": w, "h": np.maximum(self.turned @ w / w.sum(axis=0), _FLOOR)}

    def advance(self, state: State, number: int, rng: np.random.Generator) -> float:
        return (update(self.x, self.turned, state["w"], state["h"]) + self.constant) / len(
            state["w"]
        )

    def codes(self, state: State) -> sparse.csr_array:
        """The updates never reach zero, so the smallest values are cut. Each row has unit length,
        or a common word would outweigh a text's other words."""
        w = state["w"] * state["h"].sum(axis=0)
        lengths = np.linalg.norm(w, axis=1, keepdims=True)
        return largest(w / np.maximum(lengths, 1e-3) * (w > 1e-6 * lengths + 1e-6), self.active)
