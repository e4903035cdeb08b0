"""Word2Sense (Panigrahi et al. 2019): LDA in which each word's neighbours are a document."""

import numpy as np
from scipy import sparse, special
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from tellword.concepts.training.kernels import explained, shared_entropy
from tellword.concepts.training.method import Method, State, largest
from tellword.concepts.training.nmf import first_shares
from tellword.concepts.training.source import TrainingSource

ALPHA, ETA = 0.1, 0.01  # The Dirichlet priors of a word's topics and of a topic's words.
_COMMON = 1e-4  # Words more frequent than this are thinned, as in word2vec.


def expected(dirichlet: np.ndarray, axis: int, prior: float) -> tuple[np.ndarray, float]:
    """exp E[log p] under Dirichlets along an axis, and their divergence from the prior."""
    totals, size = dirichlet.sum(axis=axis, keepdims=True, dtype=np.float64), dirichlet.shape[axis]
    # Most cells hold the prior alone, which needs no special function of its own.
    at = np.flatnonzero(dirichlet > prior * 1.0001)
    values, logs = dirichlet.ravel()[at], np.full(dirichlet.shape, special.psi(prior), np.float32)
    logs.ravel()[at] = special.psi(values)
    logs -= special.psi(totals).astype(np.float32)
    divergence = (
        (special.gammaln(totals) - special.gammaln(size * prior)).sum()
        - (special.gammaln(values) - special.gammaln(prior)).sum(dtype=np.float64)
        + ((values - prior) * logs.ravel()[at]).sum(dtype=np.float64)
    )
    return np.exp(np.maximum(logs, -35, out=logs), out=logs), float(divergence)


def merged(chances: np.ndarray, count: int) -> np.ndarray:
    """The cluster of each topic, by average linkage on the Jensen–Shannon distance.

    `chances` are words by topics. A word adds next to nothing where either topic hardly has it.
    """
    size = chances.shape[1]
    used = sparse.csr_array(np.where(chances > 0.5 / len(chances), chances, 0))
    shared = shared_entropy(used.indptr, used.indices, used.data.astype(float), size)
    distances = squareform(np.sqrt(np.maximum(np.log(2) - shared, 0)), checks=False)
    return np.asarray(hierarchy.cut_tree(hierarchy.linkage(distances, "average"), count)[:, 0])


class Word2Sense(Method):
    """The LDA is fitted by variational Bayes (Blei et al. 2003), whose cost follows the number of
    distinct pairs and not the length of the corpus."""

    name, needs_counts, usual_rounds, usual_active = "word2sense", True, 30, 75 / 2_250

    def __init__(self, source: TrainingSource, dims: int, sparsity: float, rounds: int) -> None:
        super().__init__(source, dims, sparsity, rounds)
        assert source.counts is not None
        self.topics = min(round(dims * 4 / 3), len(source.words))
        totals = source.counts.sum(axis=1)
        common = max(_COMMON * totals.sum(), np.median(totals))
        kept = sparse.diags_array(np.sqrt(np.minimum(common / np.maximum(totals, 1), 1)))
        counts = source.counts.copy()
        counts.data *= counts.data > (source.tokens > 1_000_000)
        self.x = (kept @ counts @ kept).astype(np.float32).tocsr()
        self.x.sort_indices()

    @staticmethod
    def usual_dims(source: TrainingSource) -> int:
        return int(min(2_250, np.sqrt(source.tokens) / 5.5, len(source.words) / 20))

    def start(self, rng: np.random.Generator) -> State:
        shares = first_shares(self.source, self.topics, rng)
        by_topic = self.x @ shares + np.float32(ETA)
        shares *= self.x.sum(axis=1)[:, None]
        return {"gamma": shares + np.float32(ALPHA), "lambda": by_topic}

    def advance(self, state: State, number: int, rng: np.random.Generator) -> float:
        """Returns minus the evidence lower bound, divided by the total of the counts."""
        theta, first = expected(state["gamma"], 1, ALPHA)
        phi, second = expected(state["lambda"], 0, ETA)
        fit = 0.0
        for key, own, other, prior in (("gamma", theta, phi, ALPHA), ("lambda", phi, theta, ETA)):
            state[key], fit = explained(self.x, own, other, own is phi)  # x is symmetric.
            state[key] *= own
            state[key] += np.float32(prior)
        return (first + second - fit) / float(self.x.sum(dtype=np.float64))

    def codes(self, state: State) -> sparse.csr_array:
        as_word, as_neighbour = state["gamma"] - ALPHA, state["lambda"] - ETA
        sizes = state["lambda"].sum(axis=0)
        clusters = sparse.eye_array(self.dims, format="csr", dtype=np.float32)[
            merged(state["lambda"] / sizes, self.dims)
        ]
        # θ_w(k) + φ_k(w) p(k) / p(w), where the second is the share of w's uses that k explains.
        for part in (as_word, as_neighbour):
            part[part < 0.01] = 0
            part /= np.maximum(part.sum(axis=1, keepdims=True), 1e-9)
        as_word += as_neighbour
        codes = largest(as_word @ clusters / (sizes @ clusters), self.active)
        codes.data /= np.repeat(codes.sum(axis=1), np.diff(codes.indptr))
        return codes
