"""Dropping rows, with every one counted under its first reason."""

from dataclasses import dataclass, field
from functools import partial
from typing import TypedDict

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError
from tellword.tables.missing.statuses import void_rows
from tellword.tables.scales import Scale
from tellword.tables.table import Table, fold

_TOTAL = r"(?i)^\s*(?:grand )?(?:totals?|sum|mean|average):?\s*$"


class RowCounts(TypedDict):
    read: int
    used: int
    dropped: dict[str, int]  # By reason.


class NoRowLeft(TellwordError):
    pass


@dataclass
class RowFilter:
    table: Table
    counts: dict[str, int] = field(default_factory=dict)  # For each reason that was tried.
    scales: dict[str, Scale] = field(default_factory=dict)  # Of the columns read so far.
    weights: np.ndarray | None = None  # Where a row of the table stands for many, their number.
    dropped_for: dict[str, np.ndarray] = field(default_factory=dict)  # Marks, by reason.

    def __post_init__(self) -> None:
        self.keep = np.ones(len(self.table), bool) if self.weights is None else self.weights > 0

    @property
    def dropped(self) -> dict[str, int]:
        return {reason: count for reason, count in self.counts.items() if count}

    def count(self, rows: np.ndarray) -> int:
        return int(rows.sum() if self.weights is None else self.weights @ rows)

    def drop(self, reason: str, rows: pl.Series | np.ndarray) -> None:
        hit = np.asarray(rows, dtype=bool) & self.keep
        self.counts[reason] = self.counts.get(reason, 0) + self.count(hit)
        self.keep &= ~hit
        if hit.any():
            self.dropped_for[reason] = hit | self.dropped_for.get(reason, False)
        if not self.keep.any():
            raise NoRowLeft(f"No row of {self.table.name} is left: {self._reasons()}.")

    def drop_non_data(self, columns: list[str]) -> None:
        """The headers of files that were joined end to end, a sheet's totals, and void answers."""
        if "header_line" in self.table.detected and len(columns) > 1:
            same = [self.table[c].map(partial(pl.Series.eq_missing, other=c)) for c in columns]
            self.drop("repeated header", np.all(same, axis=0))
        if "header_line" in self.table.detected:
            first = self.table.pages[-1].column(self.table.columns[0]).tail(1).fill_null("")
            if first.alias("").str.contains(_TOTAL).any():
                self.drop("row of totals", np.arange(len(self.keep)) == len(self.keep) - 1)
        self.drop("voided by its status", void_rows(self.table, columns))

    def kept(self, column: str) -> pl.Series:
        return self.table[column].whole().filter(self.keep)

    @property
    def kept_weights(self) -> np.ndarray | None:
        return None if self.weights is None else self.weights[self.keep]

    def summary(self) -> RowCounts:
        used = self.count(self.keep)
        return {"read": used + sum(self.counts.values()), "used": used, "dropped": self.dropped}

    def notices(self) -> list[Notice]:
        """All that there is to say of the table and its rows, once every column has been read."""
        return self.table.all_notices() + self.own_notices()

    def own_notices(self) -> list[Notice]:
        message = f"Left out rows of {self.table.name}: {self._reasons()}."
        return [Notice("rows-dropped", message)] if self.dropped else []

    def _reasons(self) -> str:
        return ", ".join(f"{reason} ({count:,})" for reason, count in self.dropped.items())


def check_distinct(roles: dict[str, list[str]]) -> None:
    seen: dict[str, str] = {}
    for role, columns in roles.items():
        for column in columns:
            if fold(column) in seen:
                raise TellwordError(
                    f"{column!r} is given as --{seen[fold(column)]} and again as --{role}. "
                    "A column can play only one of these parts."
                )
            seen[fold(column)] = role
