"""The result of a repair."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np
import polars as pl

from tellword.auditing.study import Study
from tellword.base.errors import Notice, listing
from tellword.repairing.before_after import Retrained
from tellword.repairing.shortcuts import Shortcut
from tellword.report.result import Report
from tellword.tables.rows import RowCounts
from tellword.tables.writing import Extended


class Repaired(TypedDict):
    id: str
    kind: str
    field: str
    label: str
    title: str
    base_rate: float
    words: list[str]
    masked: bool
    rows: int
    rate: float | None
    weighted_rate: float
    kept_rate: float | None
    kept_base_rate: float | None
    missing_classes: list[str]


@dataclass(eq=False, repr=False, kw_only=True)
class RepairResult(Report):
    """`frame` is the data with the new columns, and `test_frame` the test set with its own."""

    _command = _view = "repair"

    rows: RowCounts
    repaired: list[Repaired]
    comparison: list[Retrained]
    failures: list[str]
    _tables: list[Extended] | None = None

    @cached_property
    def frame(self) -> pl.DataFrame:
        return self._with_rows(self._tables)[0].frame()

    @cached_property
    def test_frame(self) -> pl.DataFrame | None:
        tables = self._with_rows(self._tables)
        return tables[1].frame() if len(tables) > 1 else None


def describe(
    shortcut: Shortcut, rows: np.ndarray, study: Study, weights: np.ndarray, keep: np.ndarray
) -> Repaired:
    """`rows` are those that have the shortcut."""
    finding, y, names = shortcut.finding, study.targets, study.task.names
    inside = y == shortcut.label

    def rate(among: np.ndarray) -> float | None:
        return float(inside[among].mean()) if len(among) else None

    return {
        "id": finding.id,
        "kind": finding.kind,
        "field": finding.field,
        "label": finding.label,
        "title": finding.title,
        "base_rate": finding.base_rate,
        "words": list(shortcut.cue.removal.words) or finding.words,
        "masked": "delete" in shortcut.cue.edits,
        "rows": len(rows),
        "rate": rate(rows),
        "weighted_rate": float(np.average(inside[rows], weights=weights[rows])),
        "kept_rate": rate(rows[keep[rows]]),
        "kept_base_rate": rate(np.flatnonzero(keep)),
        "missing_classes": [
            names[c] for c in np.flatnonzero(np.bincount(y[rows], None, len(names)) == 0)
        ],
    }


def shortfalls(repaired: list[Repaired], comparison: list[Retrained]) -> list[Notice]:
    """What the repair could not do."""
    notices = []
    if not repaired:
        message = "No finding is suspect, so the data is unchanged. Name findings with --finding."
        notices.append(Notice("nothing-to-repair", message))
    if stuck := [entry for entry in repaired if entry["missing_classes"]]:
        message = (
            f"Weights cannot balance {listing((e['title'] for e in stuck), 4)}: some class "
            "never has "
            f"the cue ({listing(stuck[0]['missing_classes'], 3)} for the first). Use the "
            "masked text."
        )
        notices.append(Notice("cannot-balance", message))
    if plain := [entry["title"] for entry in repaired if not entry["masked"]]:
        message = f"No deletion removes {listing(plain, 4)}. Only the weights and the subset do."
        notices.append(Notice("cannot-mask", message))
    if comparison[-1]["effective_rows"] < comparison[0]["effective_rows"] / 2:
        message = (
            "The balanced subset keeps under half of the rows. Name fewer findings with --finding."
        )
        notices.append(Notice("costly-repair", message))
    return notices
