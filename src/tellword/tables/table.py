"""The table that every reader returns, and how columns are found in it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypedDict

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.shelf import Shelf
from tellword.options.reading import ReadOptions
from tellword.tables import limits
from tellword.tables.pages import Column, Page


@dataclass(frozen=True)
class Request:
    """What a format's reader is asked for."""

    name: str
    options: ReadOptions
    wanted: Sequence[str] = ()
    keep_values: bool = False
    shelf: Shelf = field(default_factory=Shelf)


class Detected(TypedDict, total=False):
    """How a table was read. A result shows it as `settings.read`."""

    format: str
    encoding: str
    separator: str
    quoting: bool
    header_line: int
    sheet: str
    files: int


@dataclass
class Table:
    """Cells as strings, with null for an empty one."""

    name: str
    columns: list[str]
    pages: list[Page]
    detected: Detected
    notices: list[Notice] = field(default_factory=list)
    typed: bool = False  # Whether the pages hold their values too.
    files: list[Path] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(page.rows for page in self.pages)

    def __getitem__(self, asked: str) -> Column:
        return Column(self.column(asked), self.pages)

    @cached_property
    def frame(self) -> pl.DataFrame:
        """All of it, in memory."""
        return pl.DataFrame([self[name].whole() for name in self.columns])

    def take(self, rows: np.ndarray) -> "Table":
        """Some rows, in rising order."""
        shelf, start = Shelf(), 0
        pages: list[Page] = []
        for page in self.pages:
            at = (rows[slice(*np.searchsorted(rows, [start, start + page.rows]))] - start).tolist()
            start += page.rows
            if at or not pages:
                values = page.values.get()
                if values is not None:
                    values = (
                        [values[row] for row in at] if isinstance(values, list) else values[at, :]
                    )
                pages.append(Page.of(page.frame(self.columns)[at, :], shelf, values))
        return replace(self, pages=pages)

    def has(self, asked: str) -> bool:
        return fold(asked) in map(fold, self.columns)

    def column(self, asked: str) -> str:
        """The table's own spelling of a column's name."""
        columns = self.columns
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


def check_width(name: str, width: int) -> None:
    if width > limits.COLUMNS:
        raise TellwordError(
            f"{name} has {width:,} columns, past the limit of {limits.COLUMNS:,}. "
            "Save only the columns that you need."
        )
