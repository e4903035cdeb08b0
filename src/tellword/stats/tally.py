"""The totals from which cues are tested. They add up over batches, so tests are exact at any size.

Rows are compared only within a stratum, which is usually a band of lengths.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse, special


@dataclass
class Totals(ABC):
    """Each task has a subclass, whose further fields must also add up."""

    sizes: np.ndarray  # The rows of each stratum.
    by_stratum: sparse.csr_array  # Strata by cues: the rows that have the cue.

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def of_cues(self, cues: np.ndarray) -> Self:
        """For some of the cues. Its sparse fields are those with a column for each cue."""
        values = (getattr(self, f.name) for f in fields(self))
        return type(self)(*(own[:, cues] if sparse.issparse(own) else own for own in values))

    @cached_property
    def rows(self) -> np.ndarray:
        """How many rows have each cue."""
        return self.by_stratum.sum(axis=0)

    @cached_property
    def spread(self) -> sparse.csr_array:
        """Strata by cues: times the variance of the target, this is the variance of the excess."""
        spread = self.by_stratum.copy()
        sizes = np.repeat(self.sizes, np.diff(spread.indptr))
        spread.data = spread.data * (sizes - spread.data) / np.maximum(sizes - 1, 1)
        return spread

    @property
    @abstractmethod
    def base_rates(self) -> np.ndarray:
        """For each label, the share of all rows that agree with it."""

    @abstractmethod
    def hits(self, label: int) -> np.ndarray:
        """How many of each cue's rows agree with the label."""

    @abstractmethod
    def excess(self, label: int) -> np.ndarray:
        """How far each cue's rows lean to the label, beyond what their strata would lead to."""

    def plain_excess(self, label: int) -> np.ndarray:
        """The excess with nothing held fixed, as a reader would count it."""
        return self.hits(label) - self.base_rates[label] * self.rows

    @abstractmethod
    def variance(self, label: int) -> np.ndarray:
        """The variance of the excess, if independent targets were shuffled within strata."""

    @abstractmethod
    def residuals(
        self, label: int, targets: np.ndarray, strata: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's part in the excess of a cue that it has, and its standard deviation."""

    def log_p_values(self, label: int, cues: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """One-sided, given the `variance` of these cues. By default the excess is normal."""
        return special.log_ndtr(-self.excess(label)[cues] / np.sqrt(np.maximum(variance, 1e-12)))

    def fewest_rows(self, log_p: float) -> np.ndarray:
        """For each label, the rows without which no cue could have so small a p-value."""
        return np.zeros(len(self.base_rates))
