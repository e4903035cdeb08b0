"""Adam (Kingma and Ba 2015), for the small models that should not need torch."""

import numpy as np


def adam_step(
    weights: np.ndarray, gradient: np.ndarray, moments: np.ndarray, count: int, rate: float
) -> None:
    """In place. `moments` stacks two arrays shaped like `weights`, and `count` starts at 1."""
    mean, square = moments
    mean += 0.1 * (gradient - mean)
    square += 0.001 * (gradient * gradient - square)
    spread = np.sqrt(square / (1 - 0.999 ** int(count))) + 1e-8
    weights -= float(rate) / (1 - 0.9 ** int(count)) * mean / spread
