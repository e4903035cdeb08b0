"""Counts over all rows of a corpus, which add up over its parts."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Lengths:
    """How many words the texts of one field have."""

    rows: np.ndarray  # Entry n is the number of texts with n words.

    def __add__(self, other: Self) -> "Lengths":
        short, long = sorted((self.rows, other.rows), key=len)
        return Lengths(long + np.pad(short, (0, len(long) - len(short))))

    @property
    def words(self) -> int:
        return int(self.rows @ np.arange(len(self.rows)))

    @property
    def mean(self) -> float:
        return self.words / int(self.rows.sum())

    def share_up_to(self, words: int) -> float:
        return float(self.rows[: words + 1].sum() / self.rows.sum())

    def quantiles(self, shares: list[float], lower: bool = False) -> np.ndarray:
        """As numpy's, which interpolates unless it is asked for the `lower` length.

        >>> Lengths(np.bincount([1, 1, 3, 7])).quantiles([0.5, 1.0]).tolist()
        [2.0, 7.0]
        """
        ends = np.cumsum(self.rows)
        ranks = (ends[-1] - 1) * np.array(shares)
        below, above = (np.searchsorted(ends, side(ranks), "right") for side in (np.floor, np.ceil))
        return below if lower else below + (above - below) * (ranks % 1)


@dataclass(frozen=True)
class Census:
    bytes: int
    lengths: dict[str, Lengths]  # By field.
    rows_in_company: int  # Those that share their cluster with another.
    words_in_company: int

    def __add__(self, other: Self) -> "Census":
        return Census(
            self.bytes + other.bytes,
            {field: own + other.lengths[field] for field, own in self.lengths.items()},
            self.rows_in_company + other.rows_in_company,
            self.words_in_company + other.words_in_company,
        )
