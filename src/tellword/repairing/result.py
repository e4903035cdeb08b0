"""The result of a repair."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypedDict

import polars as pl

from tellword.base.parts import Parts
from tellword.base.result import Report
from tellword.repairing.account import Repaired, Treated
from tellword.repairing.advice import Advice
from tellword.repairing.self_audit import Left
from tellword.repairing.trial import Retrained
from tellword.tables.rows import RowCounts
from tellword.tables.writing import Extended


class RuleScores(TypedDict):
    """How often a rule picks the winner."""

    before: float
    weighted: float
    kept: float | None


class RepairOutput(TypedDict):
    """The attributes of a result that the repair itself gives."""

    repaired: list[Repaired]
    comparison: list[Retrained]
    recommended: Advice
    stories: list[Treated]
    left: list[Left] | None
    edited_rows: int
    baselines: dict[str, RuleScores] | None
    _tables: list[Parts[Extended]]


@dataclass(eq=False, repr=False, kw_only=True)
class RepairResult(Report):
    """`frame` is the data with the new columns, and `test_frame` the test set with its own.

    Both are polars frames. `data` and `test_data` hold the same, in the user's own kind of frame.
    """

    _command = "repair"

    rows: RowCounts
    repaired: list[Repaired]
    comparison: list[Retrained]
    failures: list[str]
    # A result that the first release saved has none of these.
    recommended: Advice | None = None
    stories: list[Treated] = field(default_factory=list)
    left: list[Left] | None = None
    edited_rows: int | None = None
    baselines: dict[str, RuleScores] | None = None  # Only choices have them.
    _tables: list[Parts[Extended]] | None = None
    # Where the rows stayed on Dask's workers, asking for a frame first runs the repair again, here.
    _again: Callable[[], "RepairResult"] | None = None

    def _tables_here(self) -> list[Extended]:
        if self._again and self._tables is None:
            self._tables = self._again()._tables
        return [parts.values()[0] for parts in self._with_rows(self._tables)]

    @cached_property
    def frame(self) -> pl.DataFrame:
        return self._tables_here()[0].frame()

    @cached_property
    def test_frame(self) -> pl.DataFrame | None:
        return next((table.frame() for table in self._tables_here()[1:]), None)

    @cached_property
    def data(self) -> Any:
        return self._tables_here()[0].as_given()

    @cached_property
    def test_data(self) -> Any:
        return next((table.as_given() for table in self._tables_here()[1:]), None)
