"""Accuracy, with an interval that allows for rows that belong together."""

import math
from typing import TypedDict

import numpy as np


class Accuracy(TypedDict):
    rows: int
    accuracy: float | None
    interval: list[float] | None


class AccuracyChange(TypedDict):
    change: float | None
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


def change_on(
    rows: np.ndarray, before: np.ndarray, after: np.ndarray, units: np.ndarray
) -> AccuracyChange:
    """How much more often one model is right than another, on the same rows.

    One flip each way is added to the variance, so that a few rows with none are no certainty.
    """
    if not len(rows):
        return {"change": None, "interval": None}
    gains = after[rows] * 1.0 - before[rows]
    change = float(gains.mean())
    half = 1.96 * math.sqrt((np.bincount(units[rows], gains - change) ** 2).sum() + 2) / len(rows)
    return {"change": change, "interval": [max(-1.0, change - half), min(1.0, change + half)]}


def mean_change(parts: list[AccuracyChange], shares: list[float] | None = None) -> AccuracyChange:
    """Of changes on rows that are independent of each other. `shares` add up to 1."""
    changes = [part["change"] for part in parts if part["change"] is not None]
    if len(changes) < len(parts):
        return {"change": None, "interval": None}
    halves = np.diff([part["interval"] or [] for part in parts]) / 2
    weights = np.array(shares or [1 / len(parts)] * len(parts))
    mean, half = float(weights @ changes), float(np.linalg.norm(weights * halves[:, 0]))
    return {"change": mean, "interval": [mean - half, mean + half]}


def average_precision(scores: np.ndarray, truth: np.ndarray) -> float:
    """The mean, over the true rows, of the precision among all rows that score at least as much."""
    _, taken, hits = _at_each_cut(scores, truth)
    return float(np.diff(hits, prepend=0) @ (hits / taken) / max(hits[-1], 1))


def best_cut(scores: np.ndarray, truth: np.ndarray) -> float:
    """The score from which saying yes gives the highest F1."""
    cuts, taken, hits = _at_each_cut(scores, truth)
    return float(cuts[(hits / (taken + hits[-1])).argmax()])


def _at_each_cut(scores: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct scores, falling, and how many rows and how many true rows reach each."""
    cuts, place = np.unique(-scores, return_inverse=True)
    return -cuts, np.bincount(place).cumsum(), np.bincount(place, truth).cumsum()
