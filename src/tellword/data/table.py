"""The table that every reader returns, and how columns are found in it."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.data import limits

Names = str | Sequence[str] | None


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for what the reader would detect. Each is also a flag of the command."""

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quoting: bool | None = None
    header: bool = True
    sheet: str | None = None


@dataclass(frozen=True)
class Request:
    """What a format's reader is asked for."""

    name: str
    options: ReadOptions
    wanted: Sequence[str] = ()
    keep_values: bool = False


@dataclass
class Table:
    """Cells as strings, with null for an empty one."""

    name: str
    frame: pl.DataFrame
    detected: dict[str, Any]
    notices: list[Notice] = field(default_factory=list)
    # The cells with their own types, where the source has types and the request kept them.
    values: pl.DataFrame | list[dict[str, Any]] | None = None
    files: list[Path] = field(default_factory=list)

    def take(self, rows: list[int]) -> "Table":
        values = self.values
        if values is not None:
            values = [values[row] for row in rows] if isinstance(values, list) else values[rows]
        return replace(self, frame=self.frame[rows], values=values)

    def has(self, asked: str) -> bool:
        return fold(asked) in map(fold, self.frame.columns)

    def column(self, asked: str) -> str:
        """The table's own spelling of a column's name."""
        columns = self.frame.columns
        matches = [asked] if asked in columns else [c for c in columns if fold(c) == fold(asked)]
        if len(matches) > 1:
            raise TellwordError(
                f"{asked!r} could be {listing(matches)} in {self.name}. Give the exact name."
            )
        if not matches:
            cure = ""
            if "separator" in self.detected or "sheet" in self.detected:
                cure = " If the file has no header, add --no-header and name the columns 1, 2, …"
            raise TellwordError(
                f"{self.name} has no column {asked!r}. "
                f"Its columns are {listing(columns, 40)}.{cure}"
            )
        return matches[0]


def fold(name: str) -> str:
    """A name without the differences that people do not mean: case, spacing, Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").split()).casefold()


def as_list(value: str | Iterable[str] | None) -> list[str]:
    if value is None:
        return []
    return [str(value)] if isinstance(value, str | int) else [str(item) for item in value]


def check_width(name: str, width: int) -> None:
    if width > limits.COLUMNS:
        raise TellwordError(
            f"{name} has {width:,} columns, past the limit of {limits.COLUMNS:,}. "
            "Save only the columns that you need."
        )
