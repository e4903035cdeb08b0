"""Putting columns of numbers on one scale."""

import numpy as np


def standardised(columns: np.ndarray) -> np.ndarray:
    """A column that varies only by rounding becomes zeros.

    Rounding is in a float's last digits, so a timestamp that varies by one in 1.7e9 is kept.
    """
    spread = columns.std(axis=0)
    return (columns - columns.mean(axis=0)) / np.where(
        np.ptp(columns, axis=0) > 1e-13 * np.abs(columns).max(axis=0), spread, np.inf
    )
