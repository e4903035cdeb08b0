"""The values of columns that are not text: a channel, a source, a date, an annotator."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from tellword.cues.base import Context, Cues
from tellword.stats.matrices import indicator
from tellword.tables.levels import Levels
from tellword.text.corpus import Batch


@dataclass
class Values(Cues):
    levels: Levels
    chosen: np.ndarray

    def present(self, batch: Batch) -> sparse.csr_array:
        values = self.levels.apply(batch.meta[self.fields[0]])
        return indicator(values, len(self.levels.names) + 1)[self.chosen].T.tocsr()

    def strata(self, batch: Batch) -> np.ndarray:
        return np.zeros(len(batch), np.int32)

    def take(self, cues: np.ndarray) -> Self:
        return replace(self, keys=self.keys[cues], chosen=self.chosen[cues])

    def title(self, cue: int) -> str:
        return f"{self.fields[0]}: {self.keys[cue]}"


def build(context: Context) -> Iterator[Values]:
    for column, levels in context.meta.items():
        names = pl.Series(levels.names, dtype=pl.String).to_numpy()
        yield Values("meta", (column,), names, levels, np.arange(len(names)))
