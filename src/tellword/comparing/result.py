"""The result of a comparison."""

from dataclasses import dataclass

import polars as pl

from tellword.base.result import Report
from tellword.comparing.changes import Change
from tellword.tables.rows import RowCounts

_TIDY = pl.Schema(
    dict.fromkeys(("id", "title", "label", "change", "verdict", "family"), pl.String())
    | {"words": pl.List(pl.String), "before": pl.Float64(), "after": pl.Float64()}
)


@dataclass(eq=False, repr=False, kw_only=True)
class Comparison(Report):
    """`changes` has an entry for each story of either side. See docs/changes.md."""

    _command = "compare"

    old_rows: RowCounts
    new_rows: RowCounts
    shared_rows: int | None  # None where the old side is a saved result.
    changes: list[Change]
    failures: list[str]

    def tidy(self) -> pl.DataFrame:
        """One row for each entry of `changes`."""
        return pl.DataFrame(
            [{k: v for k, v in c.items() if k in _TIDY} for c in self.changes], _TIDY
        )
