"""Weights and a subset under which some cues say nothing about the label."""

import numpy as np
from scipy import optimize, sparse

LIGHTEST, HEAVIEST = 0.05, 10.0
_ROUNDS = 60
_FEW = 5  # A class that chance would give fewer of a cue's rows than this sets no floor.


def _rows_of(cues: sparse.csc_array) -> list[np.ndarray]:
    return [rows for rows in np.split(cues.indices, cues.indptr[1:-1]) if len(rows)]


def independence_weights(cues: sparse.csc_array, y: np.ndarray) -> np.ndarray:
    """Raking: give each cue's rows the overall class shares, and keep those shares.

    A cue that only one class has cannot be balanced, so its rows get the lightest weight.
    """
    sizes, weights = np.bincount(y), np.ones(len(y))
    for _ in range(_ROUNDS):
        before = weights.copy()
        for rows in _rows_of(cues):
            mass = np.bincount(y[rows], weights[rows], len(sizes))
            seen = sizes * (mass > 0)
            factor = seen / seen.sum() * mass.sum() / np.maximum(mass, 1e-12)
            weights[rows] *= factor[y[rows]] if (mass > 0).sum() > 1 else LIGHTEST
            weights[rows] = np.clip(weights[rows], LIGHTEST, HEAVIEST)
        weights *= (sizes / np.maximum(np.bincount(y, weights), 1e-12))[y]
        if np.abs(weights - before).max() < 1e-3:
            break
    for label in np.flatnonzero(sizes):
        weights[y == label] = _within_caps(weights[y == label])
    return weights


def _within_caps(weights: np.ndarray) -> np.ndarray:
    """With a mean of 1. Scaling alone could carry a few rows far past a cap."""

    if weights.min() >= LIGHTEST and weights.max() <= HEAVIEST:
        return weights

    def capped(log_scale: float) -> np.ndarray:
        return np.clip(weights * np.exp(log_scale), LIGHTEST, HEAVIEST)

    return capped(optimize.brentq(lambda log_scale: capped(log_scale).mean() - 1, -30, 30))


def balanced_subset(cues: sparse.csc_array, y: np.ndarray, seed: int) -> np.ndarray:
    """Thin out each cue's rows to the level of the class that has it least."""
    classes, chance = y.max() + 1, np.ones(len(y))
    for _ in range(_ROUNDS):
        before = chance.copy()
        shares = np.bincount(y, chance) / max(chance.sum(), 1e-12)
        for rows in _rows_of(cues):
            level = np.bincount(y[rows], chance[rows], classes) / np.maximum(shares, 1e-12)
            counted = shares * len(rows) >= min(_FEW, np.sort(shares)[-2] * len(rows))
            least = np.flatnonzero(counted)[level[counted].argmin()]
            # A gap within chance is left, or many cues would chase each other down to no rows.
            floor = level[least] + 0.5 * np.sqrt(level[least] / max(shares[least], 1e-12))
            factor = np.minimum(1, floor / np.maximum(level, 1e-12))
            chance[rows] *= np.sqrt(factor)[y[rows]]  # Half a step, as other cues share these rows.
        if np.abs(chance - before).max() < 1e-4:
            break
    kept = np.bincount(y, chance) / np.maximum(np.bincount(y), 1)
    chance *= (kept[kept > 0].min(initial=1) / np.maximum(kept, 1e-12))[y]  # The class shares stay.
    return sampled_evenly(chance, [cues @ 0.5 ** np.arange(cues.shape[1]), y], seed)


def sampled_evenly(chance: np.ndarray, keys: list[np.ndarray], seed: int) -> np.ndarray:
    """Systematic sampling among rows with like keys hits the planned counts almost exactly."""
    rng = np.random.default_rng(seed)
    order, keep = np.lexsort((rng.random(len(chance)), *keys)), np.empty(len(chance), bool)
    keep[order] = np.diff(np.floor(np.cumsum(np.append(rng.random(), chance[order])))) > 0
    return keep
