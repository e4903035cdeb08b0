"""The columns that a repair adds to a table."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tellword.cues.base import Cue, delete
from tellword.tables.labelled import Labelled

WEIGHT, KEEP, EASY, SPLIT = "tellword_weight", "tellword_keep", "tellword_easy", "tellword_split"
_IF_LEFT_OUT = {WEIGHT: 1.0, KEEP: False, EASY: None, SPLIT: None}


def masked(texts: pl.Series, field: str, cues: list[Cue]) -> pl.Series:
    own = [cue for cue in cues if cue.fields[-1] == field]
    return delete(texts, own).alias(f"{texts.name}_masked")


@dataclass
class AddedColumns:
    """Gives the new columns a page at a time, so that texts are masked as they are written."""

    cues: list[Cue]
    texts: dict[str, str]  # For each field, the column's name in this table.
    columns: list[pl.Series]

    @classmethod
    def of(cls, data: Labelled, cues: list[Cue], values: dict[str, np.ndarray]) -> "AddedColumns":
        """`values` have one entry for each row that is used."""
        columns = []
        for name, used in values.items():
            column = pl.Series(name, used)
            whole = pl.repeat(_IF_LEFT_OUT[name], len(data.table), dtype=column.dtype, eager=True)
            columns.append(whole.alias(name).scatter(data.rows, column))
        return cls(cues, {field: column.name for field, column in data.texts.items()}, columns)

    def __call__(self, cells: pl.DataFrame, start: int) -> list[pl.Series]:
        texts = [masked(cells[name], field, self.cues) for field, name in self.texts.items()]
        return texts + [column.slice(start, len(cells)) for column in self.columns]
