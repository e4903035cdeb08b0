"""Any column as a set of levels: categories as they are, numbers and dates in bands."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from tellword.base.errors import Notice, listing
from tellword.tables import dates, scales
from tellword.tables.missing.marks import (
    is_blank,
    is_missing,
)
from tellword.tables.scales import CATEGORY, FEW_VALUES, Scale
from tellword.tables.table import Table
from tellword.tables.values import canonical, commonest_spellings

EMPTY, OTHER = "(empty)", "(other)"
_BANDS = 10


@dataclass
class Levels:
    """The bands of numbers or dates are followed by EMPTY and, if there are any words, OTHER."""

    names: list[str]
    scale: Scale
    cuts: np.ndarray
    code_of: dict[str, int]

    def apply(self, column: pl.Series) -> np.ndarray:
        """Each value's level; a value that was not seen before gets `len(names)`."""
        if self.scale == CATEGORY:
            column, unseen = column.fill_null(""), len(self.names)
            known = {v: self.code_of.get(canonical(v), unseen) for v in column.unique()}
            return column.replace_strict(known, return_dtype=pl.Int32).to_numpy()
        values, missing = self.scale.values(column), is_missing(column).to_numpy()
        if np.isnan(values[~missing]).sum() > (~missing).sum() / 2:
            # These rows are from another file, which may spell the same values in another way.
            own = scales.find_scale(column)
            values = own.values(column) if own.kind == self.scale.kind else values
        band = np.searchsorted(self.cuts, np.floor(values) if self.is_dated else values)
        return np.where(np.isnan(values), len(self.cuts) + 2 - missing, band).astype(np.int32)

    @property
    def is_dated(self) -> bool:
        return self.scale.kind == "date"


def levels_of(table: Table, name: str, rows: np.ndarray, bands: int = _BANDS) -> Levels:
    """The levels of some rows of a table's column. The table notes how it was read."""
    keep = np.zeros(len(table), bool)
    keep[rows] = True
    column = table[name].gather(rows)
    scale = scales.scale_of(table, name, keep) if _has_many_values(column) else CATEGORY
    levels = find_levels(column, bands, scale)
    scales.record(table, name, levels.scale)
    if levels.scale == CATEGORY:
        table.notices += merged_spellings(column)
    elif OTHER in levels.names:
        strays = column.filter(scale.strays(column))
        message = (
            f"{name!r} holds {scale.kind}s, but {len(strays):,} rows have "
            f"{listing(strays.unique().sort(), 3)}. Those rows form the level {OTHER}."
        )
        table.notices.append(Notice("column-read", message))
    return levels


def _has_many_values(column: pl.Series) -> bool:
    return column.filter(~is_blank(column)).n_unique() > FEW_VALUES


def find_levels(column: pl.Series, bands: int = _BANDS, scale: Scale | None = None) -> Levels:
    scale = scale or (scales.find_scale(column) if _has_many_values(column) else CATEGORY)
    if scale != CATEGORY:
        values = scale.values(column)
        # Whole numbers that each fill many rows are ids, as annotators' are.
        is_id = scale.kind == "number" and not np.nan_to_num(values % 1).any()
        is_id = is_id and column.filter(~is_blank(column)).n_unique() <= len(column) / 100
        if not is_id or bands < _BANDS:
            return _banded(scale, values, bands, bool(scale.strays(column).any()))
    counts = column.fill_null("").value_counts(name="count\0")
    spellings = commonest_spellings(sorted(counts.iter_rows()))
    keys = sorted(spellings)
    names = [spellings[key] or EMPTY for key in keys]
    return Levels(names, CATEGORY, np.zeros(0), {key: i for i, key in enumerate(keys)})


def _banded(scale: Scale, values: np.ndarray, bands: int, has_strays: bool) -> Levels:
    is_dated = scale.kind == "date"
    values = np.floor(values) if is_dated else values
    cuts = np.unique(np.nanquantile(values, np.arange(1, bands) / bands, method="lower"))
    shown = [dates.as_text(cut) if is_dated else f"{cut:g}" for cut in cuts]
    after = "after" if is_dated else "over"
    between = [f"{after} {a}, up to {b}" for a, b in pairwise(shown)]
    names = [f"up to {shown[0]}", *between, f"{after} {shown[-1]}", EMPTY]
    return Levels([*names, OTHER] if has_strays else names, scale, cuts, {})


def merged_spellings(column: pl.Series) -> list[Notice]:
    """A note of the categories that were taken as another one, which is spelled alike."""
    counts = sorted(column.drop_nulls().value_counts(name="count\0").iter_rows())
    kept = set(commonest_spellings(counts).values())
    others = [value for value, _ in counts if value.strip() not in kept]
    message = f"In {column.name!r}, {listing(others)} joined the category that is spelled alike."
    return [Notice("labels-merged", message)] if others else []
