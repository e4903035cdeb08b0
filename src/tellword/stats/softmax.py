"""Softmax regression with a ridge penalty, on blocks of features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tellword.stats.blocks import Block

_MEMORY = 12
_MOST_STEPS = 200
_TOLERANCE = 2e-5
_TRIFLE = 0.004  # A fall in the mean loss that is not worth a further, slower fit.
_ROUGH = 2e-4  # Close enough to compare penalties.


Loss = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def log_loss(scores: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's loss, and its slope in each of the row's scores."""
    log_p, rows = _log_softmax(scores), np.arange(len(y))
    slopes = np.exp(log_p)
    slopes[rows, y] -= 1
    return -log_p[rows, y], slopes[:, -scores.shape[1] :]


@dataclass
class Softmax:
    """`weights` has a row for each feature and a last row of intercepts, all on the scaled
    features. Two classes need only one column."""

    centre: np.ndarray
    scale: np.ndarray
    weights: np.ndarray
    loss: Loss = log_loss

    @classmethod
    def untrained(cls, blocks: Sequence[Block], classes: int, loss: Loss = log_loss) -> "Softmax":
        """Features are centred, and scaled part of the way to unit variance: a rare concept's
        deviation is too small to divide by."""
        centres, scales = [], []
        for block in blocks:
            mean, deviation = block.moments()
            typical = max(float(np.sqrt(np.mean(deviation**2))), 1e-12)
            centres.append(mean)
            scales.append(np.sqrt(deviation**2 + (0.5 * typical) ** 2))
        centre, scale = np.concatenate(centres), np.concatenate(scales)
        return cls(centre, scale, np.zeros((len(centre) + 1, 1 if classes == 2 else classes)), loss)

    def raw_weights(self) -> np.ndarray:
        """Weights on the features as they are, with a column for every class."""
        return _each_class(self.weights[:-1] / self.scale[:, None])

    def raw_intercepts(self) -> np.ndarray:
        return _each_class(self.weights[-1:])[0] - self.centre @ self.raw_weights()

    def scores(self, blocks: Sequence[Block]) -> np.ndarray:
        return self._scores(blocks, self.weights)

    def log_probabilities(self, blocks: Sequence[Block]) -> np.ndarray:
        return _log_softmax(self.scores(blocks))

    def fit(
        self,
        blocks: Sequence[Block],
        y: np.ndarray,
        penalty: float,
        row_weights: np.ndarray | None = None,
        tolerance: float = _TOLERANCE,
    ) -> "Softmax":
        """Minimise the mean loss + penalty/2 * |weights|², starting from these weights."""
        share = np.ones(len(y)) if row_weights is None else row_weights
        ridge = np.full((len(self.weights), 1), penalty)
        ridge[-1] = 0
        weights = _minimise(
            lambda w: self._scores(blocks, w),
            lambda residuals: self._gradient(blocks, residuals),
            lambda scores: self.loss(scores, y),
            share / share.sum(),
            ridge,
            self.weights.copy(),
            tolerance,
        )
        return Softmax(self.centre, self.scale, weights, self.loss)

    def total_loss(self, blocks: Sequence[Block], y: np.ndarray) -> float:
        return float(self.loss(self.scores(blocks), y)[0].sum())

    def _scores(self, blocks: Sequence[Block], weights: np.ndarray) -> np.ndarray:
        raw = weights[:-1] / self.scale[:, None]
        parts = np.split(raw.astype(np.float32), np.cumsum([block.width for block in blocks])[:-1])
        products = (block.times(part) for block, part in zip(blocks, parts, strict=True))
        return sum(products, weights[-1] - self.centre @ raw)

    def _gradient(self, blocks: Sequence[Block], residuals: np.ndarray) -> np.ndarray:
        total, single = residuals.sum(axis=0), residuals.astype(np.float32)
        raw = np.vstack([block.transposed_times(single) for block in blocks])
        return np.vstack([(raw - np.outer(self.centre, total)) / self.scale[:, None], total])


def _each_class(weights: np.ndarray) -> np.ndarray:
    return np.hstack([-weights, weights]) / 2 if weights.shape[1] == 1 else weights


def _log_softmax(scores: np.ndarray) -> np.ndarray:
    if scores.shape[1] == 1:  # Three times as fast as np.logaddexp.
        return np.minimum(np.hstack([-scores, scores]), 0) - np.log1p(np.exp(-np.abs(scores)))
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _minimise(
    forward: Callable[[np.ndarray], np.ndarray],
    backward: Callable[[np.ndarray], np.ndarray],
    loss_of: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
    share: np.ndarray,
    ridge: np.ndarray,
    weights: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """L-BFGS. Scores are linear in the weights, so the line search never touches the features,
    and a step costs one product each way."""

    def evaluate(weights: np.ndarray, scores: np.ndarray) -> tuple[float, np.ndarray]:
        losses, slopes = loss_of(scores)
        loss = (ridge * weights**2).sum() / 2 + (share * losses).sum()
        return float(loss), slopes * share[:, None]

    scores = forward(weights)
    loss, residuals = evaluate(weights, scores)
    gradient = backward(residuals) + ridge * weights
    history: list[tuple[np.ndarray, np.ndarray, float]] = []
    losses = [loss]
    for _ in range(_MOST_STEPS):
        direction = -_inverse_hessian_times(gradient, history)
        change, slope = forward(direction), float((gradient * direction).sum())
        for size in 0.4 ** np.arange(25):
            trial, residuals = evaluate(weights + size * direction, scores + size * change)
            if trial <= loss + 1e-4 * size * slope:
                break
        else:
            break
        weights, scores, loss = weights + size * direction, scores + size * change, trial
        previous, gradient = gradient, backward(residuals) + ridge * weights
        moved, turned = size * direction, gradient - previous
        if (curvature := float((moved * turned).sum())) > 1e-18:
            history = [*history[1 - _MEMORY :], (moved, turned, curvature)]
        losses.append(loss)
        if len(losses) > 3 and losses[-4] - loss < 3 * tolerance:
            break
    return weights


def _inverse_hessian_times(
    gradient: np.ndarray, history: list[tuple[np.ndarray, np.ndarray, float]]
) -> np.ndarray:
    result, steps = gradient.copy(), []
    for moved, turned, curvature in reversed(history):
        steps.append(np.vdot(moved, result) / curvature)
        result -= steps[-1] * turned
    if history:
        result *= history[-1][2] / np.vdot(history[-1][1], history[-1][1])
    for (moved, turned, curvature), step in zip(history, reversed(steps), strict=True):
        result += (step - np.vdot(turned, result) / curvature) * moved
    return result


def choose_penalty(
    start: Softmax, blocks: Sequence[Block], y: np.ndarray, held_out: Sequence[np.ndarray]
) -> tuple[float, Softmax]:
    """Weaken the penalty until the held-out loss stops falling. Returns a warm start too."""
    splits = [
        (
            [b.take(np.flatnonzero(~out)) for b in blocks],
            y[~out],
            [b.take(np.flatnonzero(out)) for b in blocks],
            y[out],
        )
        for out in held_out
    ]
    models = [start] * len(splits)
    penalty = float(np.sqrt(len(start.scale) / len(y))) * 10
    best = (np.inf, penalty, start)
    for step in range(12 if splits else 0):
        loss = 0.0
        for i, (train, train_y, test, test_y) in enumerate(splits):
            models[i] = models[i].fit(train, train_y, penalty, tolerance=_ROUGH)
            loss += models[i].total_loss(test, test_y)
        if loss > best[0]:
            break
        gain, best = best[0] - loss, (loss, penalty, models[0])
        if gain < _TRIFLE * sum(len(split[3]) for split in splits) and step > 2:
            break
        penalty /= 3
    return best[1], best[2]
