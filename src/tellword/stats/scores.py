"""Accuracy, with an interval that allows for rows that belong together."""

from typing import TypedDict

import numpy as np


class Accuracy(TypedDict):
    rows: int
    accuracy: float | None
    interval: list[float] | None


def accuracy_interval(right: np.ndarray, units: np.ndarray) -> list[float]:
    """Wilson's 95% interval, on the number of independent rows that the clusters are worth."""
    rate = right.mean()
    clustered = (np.bincount(units, right - rate) ** 2).sum()
    rows = len(right) / max(1.0, clustered / max(((right - rate) ** 2).sum(), 1e-12))
    pull = 1.96**2 / rows
    half = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return [float(np.clip((rate + pull / 2 + sign * half) / (1 + pull), 0, 1)) for sign in (-1, 1)]


def accuracy_on(rows: np.ndarray, right: np.ndarray, units: np.ndarray) -> Accuracy:
    if not len(rows):
        return {"rows": 0, "accuracy": None, "interval": None}
    interval = accuracy_interval(right[rows], np.unique(units[rows], return_inverse=True)[1])
    return {"rows": len(rows), "accuracy": float(right[rows].mean()), "interval": interval}
