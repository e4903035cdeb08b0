"""A task says how a cue is tested against the labels, and how a probe learns them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
from scipy import sparse

from tellword.stats.tally import Totals


class HasLabels(Protocol):
    """Some rows: a batch of them, or a whole data set."""

    @property
    def labels(self) -> Mapping[str, np.ndarray]: ...


@dataclass(frozen=True)
class Task(ABC):
    """It holds no rows, so it can be sent to a worker or used on any subset of them."""

    kind: ClassVar[str]
    column: str
    names: list[str]  # What a cue can favour. A place in this list is called a label.

    def targets(self, rows: HasLabels) -> np.ndarray:
        """What is to be predicted, with one entry for each row."""
        return rows.labels[self.column]

    @abstractmethod
    def agrees(self, targets: np.ndarray, labels: np.ndarray | int) -> np.ndarray:
        """Whether each row bears out a cue that favours the label."""

    @abstractmethod
    def count(
        self, present: sparse.csr_array, targets: np.ndarray, strata: np.ndarray, size: int
    ) -> Totals:
        """A batch's part of the test statistic. `present` is rows by cues, in `size` strata."""

    @abstractmethod
    def loss(self, scores: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probe's loss on each row, and its slope in each of the row's scores."""
