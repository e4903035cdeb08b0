"""The result of a challenge."""

from dataclasses import dataclass
from typing import TypedDict

from tellword.base.result import Report
from tellword.challenging.editing import AccuracyOfEdits
from tellword.challenging.shifts import Reliance
from tellword.tables.rows import RowCounts


class Untested(TypedDict):
    id: str
    title: str
    reason: str


@dataclass(eq=False, repr=False, kw_only=True)
class ChallengeResult(Report):
    """`results` has an entry for each cue that was tested, the worst first."""

    _command = "challenge"

    rows: RowCounts
    texts: int
    accuracy: AccuracyOfEdits | None = None  # None until a model has answered.
    results: list[Reliance]
    untested: list[Untested]
    failures: list[str]
