"""The result of a diagnosis."""

from dataclasses import dataclass
from typing import TypedDict

from tellword.base.result import Report
from tellword.diagnosing.causes import ErrorCause
from tellword.diagnosing.remedies import Remedy
from tellword.tables.rows import RowCounts


class Drop(TypedDict):
    familiar: float
    new: float
    interval: list[float]  # Of the first less the second.
    familiar_rows: int
    new_rows: int


@dataclass(eq=False, repr=False, kw_only=True)
class Diagnosis(Report):
    """Its attributes are the keys of the JSON in docs/models.md."""

    _command = "diagnose"

    task: str
    rows: RowCounts
    new_rows: RowCounts
    drop: Drop | None = None  # None where the new rows have no labels.
    causes: list[ErrorCause]
    unexplained: float | None = None
    remedies: list[Remedy]
    recommended: str | None = None
    masked_words: list[str]
    to_label: int | None = None
    failures: list[str]
