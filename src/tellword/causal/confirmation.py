"""The result of `confirm`."""

from dataclasses import dataclass
from typing import TypedDict

import polars as pl

from tellword.base.result import Report
from tellword.tables.rows import RowCounts


class ConfirmedFinding(TypedDict):
    id: str
    kind: str
    field: str
    label: str
    title: str
    words: list[str]
    verdict: str
    treated_rows: int
    estimate: float
    se: float
    interval: list[float]
    unadjusted: float
    unadjusted_interval: list[float]
    trusted: bool
    doubts: list[str]


@dataclass(eq=False, repr=False, kw_only=True)
class Confirmation(Report):
    """`effects` has an entry for each finding that was tested."""

    _command = "confirm"

    rows: RowCounts
    chosen_on: int
    estimated_on: int
    effects: list[ConfirmedFinding]

    def tidy(self) -> pl.DataFrame:
        return pl.DataFrame(self.effects)
