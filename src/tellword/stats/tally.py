"""Counts of cues by class and stratum. They add up over batches, so tests are exact at any size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import add

import numpy as np
from scipy import sparse

from tellword.cues.base import STRATA, Cues, Strata
from tellword.stats.matrices import indicator
from tellword.text.corpus import Batch, Corpus


@dataclass
class Tally:
    table: np.ndarray  # Strata by classes: all rows.
    by_class: sparse.csr_array  # Classes by cues: rows with the cue.
    by_stratum: sparse.csr_array  # Strata by cues: rows with the cue.

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.table + other.table,
            self.by_class + other.by_class,
            self.by_stratum + other.by_stratum,
        )

    @cached_property
    def rows(self) -> np.ndarray:
        return self.by_class.sum(axis=0)

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.table.sum(axis=1)

    @cached_property
    def shares(self) -> np.ndarray:
        """Each class's share of each stratum."""
        return self.table / np.maximum(self.sizes, 1)[:, None]

    @cached_property
    def base_rates(self) -> np.ndarray:
        return self.table.sum(axis=0) / max(1, self.table.sum())

    @cached_property
    def _spread(self) -> sparse.csr_array:
        spread = self.by_stratum.copy()
        sizes = np.repeat(self.sizes, np.diff(spread.indptr))
        spread.data = spread.data * (sizes - spread.data) / np.maximum(sizes - 1, 1)
        return spread

    def hits(self, label: int) -> np.ndarray:
        return self.by_class[[label]].toarray()[0]

    def excess(self, label: int) -> np.ndarray:
        """How many more of each cue's rows are in a class than their lengths would lead to."""
        return self.hits(label) - self.shares[:, label] @ self.by_stratum

    def variance(self, label: int) -> np.ndarray:
        """The excess's variance if labels were shuffled within strata (Mantel and Haenszel)."""
        share = self.shares[:, label]
        return (share * (1 - share)) @ self._spread


def count(
    present: sparse.csr_array, y: np.ndarray, strata: np.ndarray, classes: int, size: int = STRATA
) -> Tally:
    cells, cell_of_row = np.unique(strata * classes + y, return_inverse=True)
    by_cell = (indicator(cell_of_row, len(cells)) @ present).astype(np.float64)
    table = np.bincount(strata * classes + y, None, size * classes).reshape(size, classes)
    by_class = indicator(cells % classes, classes) @ by_cell
    return Tally(table, by_class, indicator(cells // classes, size) @ by_cell)


def tallies(
    what: str, families: Sequence[Cues], corpus: Corpus, strata_of: Strata, size: int = STRATA
) -> list[Tally]:
    """All in one pass over the rows."""
    classes, totals = len(corpus.data.classes.names), list[Tally]()

    def in_batch(batch: Batch) -> list[Tally]:
        return [
            count(cues.present(batch), batch.y, strata_of(cues, batch), classes, size)
            for cues in families
        ]

    for parts in corpus.spread(what, in_batch) if families else ():
        totals = list(map(add, totals, parts)) if totals else parts
    return totals
