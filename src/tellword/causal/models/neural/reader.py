"""The part of a neural model that turns rows into embeddings."""

from abc import ABC, abstractmethod
from typing import Any, TypedDict

import numpy as np
from torch import nn


class ParameterGroup(TypedDict):
    """Parameters that share a learning rate, as torch's optimisers take them."""

    params: list[Any]
    lr: float


class NeuralReader(nn.Module, ABC):
    size: int
    deep: bool  # Whether the outcome heads have hidden layers.
    head_rate: float
    held_one_in: int  # One in so many training rows is held out, to stop and to calibrate.
    patience: int  # Epochs without a gain, after which training stops.

    @abstractmethod
    def forward(self, rows: np.ndarray, with_language: bool) -> tuple[Any, Any]:
        """The embeddings, and the language loss of an average word."""

    @abstractmethod
    def warm_up(self, rows: np.ndarray) -> np.ndarray:
        """Do what comes before supervision, and embed the rows."""

    @abstractmethod
    def embed(self, rows: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def batches(self, rows: np.ndarray) -> list[np.ndarray]:
        """One epoch, as positions in `rows`."""

    @abstractmethod
    def groups(self) -> list[ParameterGroup]:
        """Parameters and their learning rates."""
