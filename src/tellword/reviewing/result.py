"""The result of a review."""

from dataclasses import dataclass
from typing import TypedDict

from tellword.auditing.findings import MarkedText
from tellword.base.result import Report
from tellword.tables.rows import RowCounts


class Flagged(TypedDict):
    row: int
    reason: str
    score: float
    label: str
    suggested: str | None
    words: list[str]
    twin: int | None
    twin_in: str | None  # data or test


class Shown(Flagged):
    texts: list[MarkedText]
    twin_texts: list[MarkedText]


class Judged(TypedDict):
    """How well the model that judged the labels does."""

    accuracy: float
    chance: float
    is_too_weak: bool


class Confusion(TypedDict):
    label: str
    suggested: str
    rows: int


@dataclass(eq=False, repr=False, kw_only=True)
class Review(Report):
    """Its attributes are the keys of the JSON in docs/reference.md."""

    _command = "review"

    task: str
    rows: RowCounts
    model: Judged
    flagged: list[Flagged]
    spared: list[int]
    suspects: list[str]
    confused: list[Confusion]
    shown: list[Shown]
