"""The columns that a repair adds to a table."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tellword.repairing.masking import Masker
from tellword.tables.labelled import Labelled

WEIGHT, KEEP, EASY, SPLIT = "tellword_weight", "tellword_keep", "tellword_easy", "tellword_split"
ORDER = "tellword_order"
_IF_LEFT_OUT = {WEIGHT: 1.0, KEEP: False, EASY: None, SPLIT: None, ORDER: None}


def whole_columns(values: dict[str, np.ndarray], rows: np.ndarray, size: int) -> list[pl.Series]:
    """`values` are of the `rows` that are used, in a table of `size` rows."""
    columns = []
    for name, used in values.items():
        column = pl.Series(name, used)
        whole = pl.repeat(_IF_LEFT_OUT[name], size, dtype=column.dtype, eager=True)
        columns.append(whole.alias(name).scatter(rows, column))
    return columns


@dataclass
class AddedColumns:
    """Gives the new columns a page at a time, so that texts are masked as they are written."""

    masker: Masker
    texts: dict[str, str]  # For each field, the column's name in this table.
    columns: list[pl.Series]
    first_row: int

    @classmethod
    def of(cls, data: Labelled, masker: Masker, values: dict[str, np.ndarray]) -> "AddedColumns":
        """`values` have one entry for each row that is used."""
        columns = whole_columns(values, data.rows, len(data.table))
        texts = {field: column.name for field, column in data.texts.items()}
        return cls(masker, texts, columns, data.table.first_row)

    def __call__(self, cells: pl.DataFrame, start: int) -> list[pl.Series]:
        rows = self.first_row + start + np.arange(len(cells))
        texts = [
            self.masker(cells[name], field, rows).alias(f"{name}_masked")
            for field, name in self.texts.items()
        ]
        return texts + [column.slice(start, len(cells)) for column in self.columns]
