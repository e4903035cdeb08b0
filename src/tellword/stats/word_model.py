"""The usual baseline: logistic regression on TF-IDF, with scikit-learn's default settings."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from tellword.stats.blocks import Block
from tellword.stats.matrices import unit_tfidf
from tellword.stats.softmax import Loss, Softmax, log_loss

Counts = Sequence[sparse.csr_array]  # For each field, rows by words.


def fit(
    counts: Counts, y: np.ndarray, weights: np.ndarray, classes: int
) -> Callable[[Counts], np.ndarray]:
    """A function from the counts of new rows to their classes."""
    if len(np.unique(y)) < 2:
        return lambda new: np.full(new[0].shape[0], y[0] if len(y) else -1)
    model, features = fit_with(counts, [], y, weights, 1 if classes == 2 else classes)
    return lambda new: model.log_probabilities(features(new)).argmax(axis=1)


def fit_with(
    counts: Counts,
    others: list[Block],
    targets: np.ndarray,
    weights: np.ndarray,
    outputs: int,
    loss: Loss = log_loss,
) -> tuple[Softmax, Callable[[Counts], list[Block]]]:
    """The model, and what turns counts into the features that come before the `others`."""
    holding = [np.bincount(part.indices, minlength=part.shape[1]) for part in counts]
    known = [np.flatnonzero(rows) for rows in holding]

    def features(parts: Counts) -> list[Block]:
        blocks = []
        for part, rows, words in zip(parts, holding, known, strict=True):
            rarity = np.log((1 + len(targets)) / (1 + rows[words])) + 1
            blocks.append(Block("words", (), unit_tfidf(part[:, words], rarity, damped=False)))
        return blocks

    width = sum(map(len, known)) + sum(block.width for block in others)
    start = Softmax(np.zeros(width), np.ones(width), np.zeros((width + 1, outputs)), loss)
    return start.fit(features(counts) + others, targets, 1 / weights.sum(), weights), features
