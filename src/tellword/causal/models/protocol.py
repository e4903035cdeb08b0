"""The protocol between cross-fitting and whatever turns text into q0, q1 and g."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from tellword.base.plain import Json
from tellword.causal.inputs import Inputs


@dataclass
class Fold:
    """`t`, `y`, `w` and `units` belong to the `train` rows, so a model cannot see the others'.

    Rows that share a unit belong in the same part of any inner split.
    """

    inputs: Inputs
    train: np.ndarray
    test: np.ndarray
    t: np.ndarray
    y: np.ndarray
    w: np.ndarray
    units: np.ndarray
    binary: bool  # Whether y is 0 or 1. Any other y comes standardised.
    seed: int
    # With `--within`, each training row's block. The blocks' levels are already taken out of y.
    blocks: np.ndarray | None = None


class Predictions(NamedTuple):
    q0: np.ndarray
    q1: np.ndarray
    g: np.ndarray


class TextModel(Protocol):
    name: str

    def fit_predict(self, fold: Fold) -> Predictions:
        """Learn from the training rows, and predict the test rows."""
        ...


@dataclass
class Fit:
    """One fold's predictions, with what a built-in model has to tell about itself."""

    predictions: Predictions
    notes: Json = field(default_factory=dict)  # They are cached as JSON.
    topics: np.ndarray | None = None  # The test rows' shares of each.
