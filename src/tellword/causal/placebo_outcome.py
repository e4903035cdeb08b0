"""A placebo outcome: what would these predictions and weights find where there is no effect?

A second model is fitted to the residuals of the first. Their sum, without the treatment, is an
outcome that follows the texts and covariates as the real one seems to, and on which the treatment
has no effect. The estimator is linear in the outcome, so its answer needs no draws and no refit.
"""

import numpy as np
from scipy import special

from tellword.causal.estimators import Estimate
from tellword.causal.models.protocol import Predictions
from tellword.stats.regression import Blocks, Residualiser, Spline


def placebo_outcome(
    t: np.ndarray,
    residual: np.ndarray,
    alpha: np.ndarray,
    is_balanced: bool,
    predictions: Predictions,
    terms: np.ndarray,
    folds: np.ndarray,
    blocks: np.ndarray | None,
) -> Estimate:
    """The second model has the terms of all rows, and curves in the first model's predictions."""
    q0, q1, g = predictions
    # Each fold's model has its own level, which says nothing about a row.
    level = Blocks(folds)(q0 + q1)
    bends = Spline(level)(level) if level.std() > 1e-9 * np.abs(q0 + q1).max() else terms[:, :0]
    chances = Blocks(folds)(np.column_stack([g, special.logit(np.clip(g, 1e-3, 1 - 1e-3))]))
    features = np.hstack([terms, bends, chances])
    features -= features.mean(axis=0)
    x = Residualiser(t[:, None], blocks)(features)
    inverse = np.linalg.pinv(x.T @ x + 1e-6 * np.eye(x.shape[1]), 1e-10, hermitian=True)
    slopes = inverse @ (x.T @ residual)
    # The answer is the imbalance that the weights leave in each feature, times that one's slope.
    influence = x @ (inverse @ (features.T @ alpha)) * (residual - x @ slopes)
    scores = alpha * (features @ slopes)
    if not is_balanced:  # Inverse propensity weights leave some imbalance by chance.
        influence += scores - scores.mean()
    return Estimate(float(scores.mean()), influence)
