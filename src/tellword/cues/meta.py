"""The values of columns that are not text: a channel, a source, a date, an annotator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from tellword.cues.base import Context, Cue, CueSet, Origin
from tellword.stats.matrices import indicator
from tellword.tables.levels import EMPTY, Levels
from tellword.tables.scales import Scale
from tellword.tables.values import canonical
from tellword.text.corpus import Batch, Corpus


@dataclass(frozen=True, kw_only=True)
class Value(Cue):
    """One level of a column: the category named by `key`, or one band between `cuts`."""

    kind = "meta"

    scale: str  # category, number or date
    form: str = ""  # How the numbers or dates were written. Another file may differ.
    cuts: tuple[float, ...] = ()
    band: int = 0

    @classmethod
    def candidates(cls, context: Context) -> Iterator[CueSet]:
        # All options of an item have the same value, so no value alone can pick the winner.
        for column, levels in {} if context.corpus.data.items else context.meta.items():
            yield Values.of(column, levels)

    def flags(self, batch: Batch) -> np.ndarray:
        known = {"" if self.key == EMPTY else canonical(self.key): 0}
        levels = Levels([self.key], Scale(self.scale, self.form), np.array(self.cuts), known)
        return np.asarray(levels.apply(batch.meta[self.fields[0]]) == self.band)

    @classmethod
    def strata(cls, cues: CueSet, batch: Batch) -> np.ndarray:
        return np.zeros(len(batch), np.int32)

    @property
    def origin(self) -> Origin:
        return Origin("metadata", self.fields[0], f"The column “{self.fields[0]}”")

    def title(self, shown: Sequence[str]) -> str:
        return f"{self.fields[0]}: {self.key}"


@dataclass
class Values(CueSet):
    """A column can have thousands of levels, which are found in one pass."""

    levels: Levels
    chosen: np.ndarray

    @classmethod
    def of(cls, column: str, levels: Levels) -> Self:
        names = pl.Series(levels.names, dtype=pl.String).to_numpy()
        return cls(Value, (column,), names, levels, np.arange(len(names)))

    def present(self, batch: Batch) -> sparse.csr_array:
        values = self.levels.apply(batch.meta[self.fields[0]])
        return indicator(values, len(self.levels.names) + 1)[self.chosen].T.tocsr()

    def take(self, places: np.ndarray) -> Self:
        return replace(self, keys=self.keys[places], chosen=self.chosen[places])

    def spelled_out(self, corpus: Corpus) -> list[Cue]:
        return [*self.each()]

    def each(self) -> list[Value]:
        scale, cuts = self.levels.scale, tuple(self.levels.cuts.tolist())
        return [
            Value(
                key=key,
                fields=self.fields,
                scale=scale.kind,
                form=scale.form,
                cuts=cuts,
                band=band if cuts else 0,
            )
            for key, band in zip(self.keys, self.chosen.tolist(), strict=True)
        ]
