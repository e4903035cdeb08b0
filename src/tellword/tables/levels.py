"""Any column as a set of levels: categories as they are, numbers and dates in bands."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from tellword.tables.values import (
    canonical,
    commonest_spellings,
    is_blank,
    numeric_share,
    parse_numbers,
)

EMPTY = "(empty)"
_FEW = 12
_BANDS = 10
_DAY = r"^\s*(\d{4})[-/](\d{2})[-/](\d{2})"


@dataclass
class Levels:
    names: list[str]
    kind: str  # category, number or date
    cuts: np.ndarray
    code_of: dict[str, int]

    def apply(self, column: pl.Series) -> np.ndarray:
        """Each value's level; a value that was not seen before gets `len(names)`."""
        if self.kind == "category":
            column, unseen = column.fill_null(""), len(self.names)
            known = {v: self.code_of.get(canonical(v), unseen) for v in column.unique()}
            return column.replace_strict(known, return_dtype=pl.Int32).to_numpy()
        numbers = _days(column) if self.kind == "date" else parse_numbers(column)
        band = np.searchsorted(self.cuts, numbers, side="left")
        return np.where(np.isnan(numbers), len(self.cuts) + 1, band).astype(np.int32)


def _days(column: pl.Series) -> np.ndarray:
    """Dates written year first, as numbers such as 20240131."""
    digits = column.str.extract(_DAY, 0).str.replace_all(r"\D", "")
    return digits.cast(pl.Float64, strict=False).to_numpy()


def find_levels(column: pl.Series, bands: int = _BANDS) -> Levels:
    values = column.filter(~is_blank(column)).unique()
    if len(values) > _FEW and values.str.contains(_DAY).all():
        return _banded("date", _days(column), bands)
    if len(values) > _FEW and numeric_share(values) == 1:
        numbers = parse_numbers(column)
        # Whole numbers that each fill many rows are ids, as annotators' are.
        is_id = not np.nan_to_num(numbers % 1).any() and len(values) <= len(column) / 100
        if not is_id or bands < _BANDS:
            return _banded("number", numbers, bands)
    counts = column.fill_null("").value_counts(name="count\0")
    spellings = commonest_spellings(sorted(counts.iter_rows()))
    keys = sorted(spellings)
    names = [spellings[key] or EMPTY for key in keys]
    return Levels(names, "category", np.zeros(0), {key: i for i, key in enumerate(keys)})


def _banded(kind: str, numbers: np.ndarray, bands: int) -> Levels:
    cuts = np.unique(np.nanquantile(numbers, np.arange(1, bands) / bands, method="lower"))
    shown = [f"{cut:g}" for cut in cuts]
    if kind == "date":
        shown = [f"{d // 10000:04}-{d // 100 % 100:02}-{d % 100:02}" for d in cuts.astype(int)]
    after = "after" if kind == "date" else "over"
    between = [f"{after} {a}, up to {b}" for a, b in pairwise(shown)]
    return Levels([f"up to {shown[0]}", *between, f"{after} {shown[-1]}", EMPTY], kind, cuts, {})
