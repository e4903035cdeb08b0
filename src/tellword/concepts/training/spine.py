"""SPINE (Subramanian et al. 2018): a denoising autoencoder with codes between 0 and 1."""

import numpy as np
from scipy import sparse
from sklearn.cluster import kmeans_plusplus

from tellword.concepts.space import unit_rows
from tellword.concepts.training.method import Method, State
from tellword.concepts.training.source import TrainingSource
from tellword.stats.adam import adam_step

PARAMETERS = ("encoder", "offsets", "decoder", "centre")
_FEWEST_STEPS_IN_ROUND = 30
_BATCH, _RATE, _NOISE = 256, 4e-3, 0.5  # The noise has half the length of a vector.


def encode(state: State, x: np.ndarray) -> np.ndarray:
    return np.clip(x @ state["encoder"].T + state["offsets"], 0, 1)


def _noisy(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return x + rng.standard_normal(x.shape, np.float32) * (_NOISE / x.shape[1] ** 0.5)


def gradients(
    state: State, x: np.ndarray, noisy: np.ndarray, level: float, scale: float
) -> tuple[float, State]:
    """The paper's three losses on a batch, and their gradients.

    Scaling the vectors is the same as weighting the first loss by `scale`.
    """
    h = encode(state, noisy)
    error = h @ state["decoder"] + state["centre"] - x
    excess = np.maximum(h.mean(axis=0) - level, 0)
    loss = (scale * (error**2).sum() + (h * (1 - h)).sum()) / len(x) + excess @ excess
    error *= 2 * scale / len(x)
    back = (error @ state["decoder"].T + (2 * excess + 1 - 2 * h) / len(x)) * ((h > 0) & (h < 1))
    parts = back.T @ noisy, back.sum(axis=0), h.T @ error, error.sum(axis=0)
    return float(loss), dict(zip(PARAMETERS, parts, strict=True))


class SPINE(Method):
    """Its sparsity depends on the scale of the vectors, which is why published settings do not
    carry over. So training steers that scale to the sparsity asked for."""

    name, usual_rounds, usual_active = "spine", 30, 0.05

    @staticmethod
    def usual_dims(source: TrainingSource) -> int:
        return min(1_000, len(source.words) // 15)

    def start(self, rng: np.random.Generator) -> State:
        x = self.source.vectors
        some = x[rng.permutation(len(x))[: max(1_000, 4 * self.dims)]]
        words = unit_rows(kmeans_plusplus(some, self.dims, random_state=0, n_local_trials=1)[0])
        cuts = np.quantile(x[:: 1 + len(x) // 2_000] @ words.T, 1 - self.active / self.dims, axis=0)
        values = (words, -cuts, words / np.sqrt(self.active), 0 * x[0])
        state = {name: np.array(v, np.float32) for name, v in zip(PARAMETERS, values, strict=True)}
        moments = {
            f"{name} moments": np.zeros((2, *v.shape), np.float32) for name, v in state.items()
        }
        return (
            state | moments | {"scale": np.array([np.sqrt(x.shape[1])]), "steps": np.zeros(1, int)}
        )

    def advance(self, state: State, number: int, rng: np.random.Generator) -> float:
        x, level = self.source.vectors, self.active / self.dims
        usual = x.shape[1] ** 0.5
        rate = _RATE * min(1, 3 * (1 - number / self.rounds)) * np.sqrt(300 / x.shape[1])
        passes = [
            rng.permutation(len(x)) for _ in range(-(-_FEWEST_STEPS_IN_ROUND * _BATCH // len(x)))
        ]
        order = np.concatenate(passes)
        for done, rows in enumerate(np.array_split(order, len(order) // _BATCH)):
            scale = float(state["scale"][0])
            _, slopes = gradients(state, x[rows], _noisy(x[rows], rng), level, scale)
            state["steps"] += 1
            for name, slope in slopes.items():
                adam_step(state[name], slope, state[f"{name} moments"], state["steps"][0], rate)
            if done % 4 == 0:
                active = np.count_nonzero(encode(state, x[rows])) / len(rows)
                state["scale"] *= np.clip(self.active / max(active, 1e-3), 0.5, 2) ** 0.1
                # Where the data allow no such sparsity, the other losses must not vanish.
                state["scale"] = np.clip(state["scale"], usual / 30, usual * 8)
        # Every round is scored on the same sample, noise and scale, so that they compare.
        sample = x[:: 1 + len(x) // 1_000]
        return gradients(state, sample, _noisy(sample, np.random.default_rng(0)), level, usual)[0]

    def codes(self, state: State) -> sparse.csr_array:
        return sparse.csr_array(encode(state, self.source.vectors))
