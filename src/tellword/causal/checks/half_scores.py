"""Out-of-fold scores of the outcome from each half of a text."""

import numpy as np
from scipy import sparse

from tellword.causal.inputs import Inputs, Words
from tellword.stats.folds import scramble
from tellword.stats.regression import Blocks
from tellword.text.tokens import Tokens

_PENALTY = 3.0
_MEANING_WEIGHT = 0.5
_STEPS = 10
_MOST_FOLDS = 5


def score_halves(inputs: Inputs, y: np.ndarray, folds: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The first halves' scores by each of two models, and then the second halves' scores.

    The models are ridge regressions on whole texts, and share out the rows of the other folds.
    """
    folds = folds % _MOST_FOLDS
    count, side = folds.max() + 1, scramble(units) % 2
    is_other = folds[:, None] != np.arange(count)
    is_training = np.hstack([is_other & (side == model)[:, None] for model in (0, 1)])
    meanings = np.vstack([p.space.meanings(p.space_rows[p.common]) for p in inputs.words])
    weights = _ridges(inputs.tfidf, _MEANING_WEIGHT * meanings, y, is_training.astype(np.float32))
    halves = zip(*(_halves(part) for part in inputs.words), strict=True)
    scores = [inputs.weighted(sparse.hstack(half, format="csr")) @ weights for half in halves]
    rows = np.arange(len(y))
    own_fold = [score[rows, folds + count * model] for score in scores for model in (0, 1)]
    return Blocks(folds)(np.column_stack(own_fold).astype(float))


def _halves(part: Words) -> list[sparse.csr_array]:
    """The word counts of each text's first and second half."""
    tokens = part.tokens
    middles = tokens.offsets[:-1] + tokens.lengths // 2
    offsets = np.append(np.column_stack([tokens.offsets[:-1], middles]), tokens.offsets[-1])
    counts = Tokens(tokens.ids, offsets, tokens.vocabulary_size).counts[:, part.common]
    return [counts[0::2], counts[1::2]]


def _ridges(
    x: sparse.csr_array, meanings: np.ndarray, y: np.ndarray, is_training: np.ndarray
) -> np.ndarray:
    """Words by models, with one model for each column of `is_training`.

    They are fitted by conjugate gradients. Words of like meaning are given like weights.
    """

    def centred(values: np.ndarray) -> np.ndarray:
        mean = (values * is_training).sum(axis=0) / np.maximum(is_training.sum(axis=0), 1)
        return np.asarray((values - mean) * is_training)

    def weights_of(duals: np.ndarray) -> np.ndarray:
        own = x.T @ duals
        return np.asarray(own + meanings @ (meanings.T @ own))

    residual = centred((y / max(y.std(), 1e-300)).astype(np.float32)[:, None])
    duals, direction, size = 0 * residual, residual, (residual**2).sum(axis=0)
    for _ in range(_STEPS):
        curved = centred(x @ weights_of(direction)) + _PENALTY * direction
        length = size / np.maximum((direction * curved).sum(axis=0), 1e-30)
        duals, residual = duals + length * direction, residual - length * curved
        previous, size = size, (residual**2).sum(axis=0)
        direction = residual + size / np.maximum(previous, 1e-30) * direction
    return weights_of(duals)
