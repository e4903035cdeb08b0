"""Weights that make the arms comparable. docs/methods.md gives the reasons."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from tellword.stats.regression import Spline, glm
from tellword.stats.slabs import Slabs

Centre = Callable[[np.ndarray], np.ndarray]
_EXACT = 5.0  # Scales a feature up until the penalty no longer matters.


def outcome_propensity(
    t: np.ndarray, q0: np.ndarray, q1: np.ndarray, w: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """The chance of treatment given the predicted outcomes alone (Gui and Veitch 2023)."""
    # Each fold's model has its own level, which says nothing about a row.
    level, gap = (centring(folds, np.ones(len(t)))(v) for v in (q0 + q1, q1 - q0))
    curve = Spline(level)
    x = np.column_stack(
        [np.ones(len(t)), curve(level), gap / max(np.hypot(level.std(), gap.std()), 1e-9)]
    )
    penalty = np.array([1e-3, *curve.penalties(3.0), 1.0])
    g = np.empty(len(t))
    for fold in np.unique(folds):
        out = folds == fold
        g[out] = special.expit(x[out] @ glm(x[~out], t[~out], w[~out], penalty, True))
    return np.clip(g, 1e-3, 1 - 1e-3)


def centring(cells: np.ndarray, w: np.ndarray, other: np.ndarray | None = None) -> Centre:
    """Takes out of a vector its weighted mean in each cell, and its slope on `other`."""
    totals = np.maximum(np.bincount(cells, w), 1e-300)

    def within(values: np.ndarray) -> np.ndarray:
        return values - (np.bincount(cells, w * values) / totals)[cells]

    if other is None:
        return within
    axis = within(other)
    return lambda values: within(values) - axis * ((w * axis) @ values) / ((w * axis) @ axis)


def plain_weights(
    t: np.ndarray, w: np.ndarray, target: np.ndarray, blocks: np.ndarray
) -> np.ndarray:
    """A difference of means in each block, weighted by the block's share of the target."""
    cells = 2 * blocks + t.astype(int)
    return (2 * t - 1) * w * np.bincount(blocks, target)[blocks] / np.bincount(cells, w)[cells]


@dataclass
class Features:
    words: sparse.csr_array
    themes: sparse.csr_array
    dense: np.ndarray  # These are balanced exactly.
    words_in_a_text: float = 0.0


class _Ridge:
    """Changes some starting weights so as to close their `_gap` in each column of `_x`."""

    _x: Slabs
    _squares: np.ndarray
    _gap: np.ndarray

    def __init__(self, x: Features, start: np.ndarray, w: np.ndarray, centre: Centre) -> None:
        self._w, self._start, self._centre = w, start, centre
        # In a long text each word says less, and balancing them all costs more. The rule was
        # fitted to simulations at 15 and at 86 distinct words a text.
        length = x.words_in_a_text
        self.penalty, self.tight_penalty = max(2.0, length**3 / 170), max(0.5, length**2 / 40)

    def weights(self, penalty: float) -> np.ndarray:
        """Ridge regression's implied weights, by preconditioned conjugate gradients."""
        x, w = self._x, self._w
        scale = 1 / (self._squares + penalty)
        change, residual = np.zeros(len(w)), self._gap
        direction = scale * residual
        first = size = residual @ direction
        for _ in range(400):
            if size <= 1e-7 * first:
                break
            moved = w * self._centre(x.times(direction))
            curved = x.sums(moved) + penalty * direction
            length = size / (direction @ curved)
            change, residual = change + length * moved, residual - length * curved
            previous, size = size, residual @ (scale * residual)
            direction = scale * residual + size / previous * direction
        return self._start + change


class Balancer(_Ridge):
    """Residual balancing (Athey, Imbens and Wager 2018), with a penalty for each word.

    Starting from plain weights, it makes the smallest change that equates the arms' words. A word
    tied to both treatment and outcome is balanced tightly, and in each arm; any other loosely,
    since balancing a word that only predicts the treatment adds noise and removes no bias.
    """

    def __init__(
        self,
        x: Features,
        t: np.ndarray,
        y: np.ndarray,
        w: np.ndarray,
        target: np.ndarray,
        blocks: np.ndarray | None,
    ) -> None:
        cells = np.zeros(len(t), int) if blocks is None else blocks
        super().__init__(x, plain_weights(t, w, target, cells), w, centring(cells, w, t))
        flags, shared, by_arm = _word_variances(x, w, centring(cells, w)(t), self._centre(y))
        exact = _EXACT * np.sqrt(self.penalty)
        # A feature's slopes in the two arms are solved for as their mean and their half gap.
        signs, dense = 2 * t - 1, x.dense * exact / np.sqrt(2)
        halves = _scaled(flags, by_arm / 2)
        goal_of_halves = 2 * (halves.T @ target)
        halves.data *= np.repeat(signs, np.diff(halves.indptr))
        means = _scaled(flags, shared + by_arm / 2)
        # Balancing rare words would otherwise pull unequal sampling weights towards equal ones.
        heavy = np.log(w)[:, None] * np.column_stack([t, 1 - t]) * exact
        self._x = Slabs([means, halves], np.hstack([dense, dense * signs[:, None], heavy]))
        self._squares = self._x.sums(w, of_squares=True)
        goal = [
            np.zeros(means.shape[1]),
            goal_of_halves,
            np.zeros(dense.shape[1]),
            2 * (target @ dense),
            np.zeros(heavy.shape[1]),
        ]
        self._gap = np.concatenate(goal) - self._x.sums(self._start)
        self._gap[-2:] = 0  # What the starting weights make of `heavy` stays as it is.


class DoseBalancer(_Ridge):
    """The same for a slope: the smallest change to its weights that unties them from the words.

    `centre` takes the dose and all that is already held fixed out of a vector.
    """

    def __init__(
        self, x: Features, start: np.ndarray, w: np.ndarray, ties: list[np.ndarray], centre: Centre
    ) -> None:
        """`ties` are the centred dose, and what it leaves of the outcome."""
        super().__init__(x, start, w, centre)
        flags, shared, _ = _word_variances(x, w, *ties)
        self._x = Slabs([_scaled(flags, shared)], np.zeros((len(w), 0)))
        self._squares, self._gap = self._x.sums(w, of_squares=True), -self._x.sums(start)


def _word_variances(
    x: Features, w: np.ndarray, t: np.ndarray, y: np.ndarray
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """The words and themes, and how tightly to balance each: over all rows, and in each arm."""
    flags = sparse.hstack([x.words, x.themes], format="csr").astype(float)
    sizes = flags.T @ w**2
    spread = np.sqrt(np.maximum(sizes * (1 - sizes / (w @ w)), 1))
    with_y, with_t = (np.abs(flags.T @ (w * v)) / spread / max(v.std(), 1e-300) for v in (y, t))
    doubt = with_y * np.minimum(with_t, 12)
    is_word = np.arange(len(doubt)) < x.words.shape[1]
    shared = np.clip(doubt / 2 - np.where(is_word, 1, 3), 0, 30) + is_word
    return flags, shared, np.clip(doubt / 4 - np.where(is_word, 1, 2), 0, 30) / 3


def _scaled(flags: sparse.csr_array, variances: np.ndarray) -> sparse.csr_array:
    used = np.flatnonzero(variances > 0)
    return flags[:, used] @ sparse.diags_array(np.sqrt(variances[used]))
