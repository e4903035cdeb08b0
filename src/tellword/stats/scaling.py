"""Putting columns of numbers on one scale."""

import numpy as np


def standardised(columns: np.ndarray) -> np.ndarray:
    spread = columns.std(axis=0)
    return (columns - columns.mean(axis=0)) / np.where(
        spread > 1e-9 * np.abs(columns).max(axis=0), spread, np.inf
    )
