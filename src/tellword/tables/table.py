"""The table that every reader returns, and how columns are found in it."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.plain import Json
from tellword.base.shelf import Shelf
from tellword.options.reading import ReadOptions
from tellword.tables import limits, nested
from tellword.tables.pages import Column, RowPage

Convert = Callable[[pl.Series], pl.Series]
_LONGEST_NAME = 1_000
_POLARS_PATTERN = re.compile(r"\^.*\$|\*", re.DOTALL)
_OPTIONS_FOR_VALUES = {
    "decimal": "no column of numbers is written that way",
    "dates": "no column of dates is written that way",
    "lists": "no label column holds lists",
    "missing": "no cell holds that value",
    "not_missing": "no column that is used has that value off its scale",
}


@dataclass(frozen=True)
class Request:
    """What a format's reader is asked for."""

    name: str
    options: ReadOptions
    wanted: Sequence[str] = ()
    keep_values: bool = False
    shelf: Shelf = field(default_factory=Shelf)
    path: Path | None = None
    rows: range | None = None  # Of a Parquet file, if only some are asked for.


class Detected(TypedDict, total=False):
    """How a table was read. A result shows it as `settings.read`."""

    format: str
    encoding: str
    separator: str
    quoting: bool
    escape: str
    header_line: int
    sheet: str
    files: int
    columns: dict[str, str]  # For each column that was used, how its values were read.


@dataclass
class TableOrigin:
    """What the source knew beyond its cells, so that it can be given back."""

    frame: Any = None  # The user's own frame or data set.
    metadata: dict[str, str] = field(default_factory=dict)  # That of a Parquet file.
    titles: dict[str, str] = field(default_factory=dict)  # Header cells that are not our names.
    descriptions: dict[str, str] = field(
        default_factory=dict
    )  # Stata's and SPSS's variable labels.
    # The ranges of codes, each from `lo` to `hi`, that SPSS or R declares to be missing values.
    missing_codes: dict[str, list[Any]] = field(default_factory=dict)
    r_attributes: dict[str, Json] = field(default_factory=dict)  # Of each column.
    byte_order_mark: bytes = b""
    line_end: str = "\n"
    # Stata, SPSS and R label any codes, where Hugging Face numbers its classes from 0.
    has_own_codes: bool = False


@dataclass
class Table:
    """Cells as strings, with null for an empty one.

    `columns` are the source's own. A column that is derived from one of them, as by a dotted
    name, can be read like any other, but is never written back.
    """

    name: str
    columns: list[str]
    pages: list[RowPage]
    detected: Detected
    notices: list[Notice] = field(default_factory=list)
    typed: bool = False  # Whether the pages hold their values too.
    files: list[Path] = field(default_factory=list)
    # The columns that the source itself stores as a "number" or as a "category".
    declared: dict[str, str] = field(default_factory=dict)
    # For a column that is stored as codes, the name of each code. Its cells hold the names.
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    rare: set[str] = field(default_factory=set)  # Keys that hardly any JSON record has.
    origin: TableOrigin = field(default_factory=TableOrigin)
    options: ReadOptions = field(default_factory=ReadOptions)
    used_options: set[str] = field(default_factory=set)
    derived: dict[str, tuple[str, Convert]] = field(default_factory=dict)  # Their source, and how.
    # For a column of answers, the rows in which a labelling tool's status voided all of them.
    voided: dict[str, np.ndarray] = field(default_factory=dict)
    first_row: int = 0  # Where it is one part of a table, the number of its first row there.
    numbers: np.ndarray | None = None  # Where it is a sample of a table, its rows' numbers there.

    def __len__(self) -> int:
        return sum(page.rows for page in self.pages)

    def __getitem__(self, asked: str) -> Column:
        return Column(self.column(asked), self.pages, self.numbers)

    def as_given(self, asked: str) -> Column:
        """With the source's own cells, where those that are read were rewritten."""
        pages = [replace(page, cells=page.cells | page.given) for page in self.pages]
        return Column(self.column(asked), pages, self.numbers)

    @property
    def frame(self) -> pl.DataFrame:
        """All of it in memory, but for rare keys that were not asked for."""
        return pl.DataFrame([Column(name, self.pages).whole() for name in self.usual_columns])

    @property
    def usual_columns(self) -> list[str]:
        return [name for name in (*self.columns, *self.derived) if name not in self.rare]

    def take(self, rows: np.ndarray) -> "Table":
        """Some rows, in rising order."""
        shelf, start = Shelf(), 0
        pages: list[RowPage] = []
        for page in self.pages:
            at = (rows[slice(*np.searchsorted(rows, [start, start + page.rows]))] - start).tolist()
            start += page.rows
            if at or not pages:
                pages.append(page.take(at, shelf))
        return replace(self, pages=pages, origin=replace(self.origin, frame=None))

    def copy(self) -> "Table":
        """One whose columns can be read, derived and rewritten with no change to this one."""
        pages = [replace(p, cells=dict(p.cells), given=dict(p.given)) for p in self.pages]
        notes = ("detected", "notices", "declared", "rare", "used_options", "voided")
        copies = {name: deepcopy(vars(self)[name]) for name in notes}
        return replace(self, pages=pages, derived=dict(self.derived), **copies)

    def has(self, asked: str) -> bool:
        return bool(self._matches(asked))

    def column(self, asked: str) -> str:
        """The table's own spelling of a column's name."""
        matches = self._matches(asked)
        if len(matches) > 1:
            raise TellwordError(
                f"{asked!r} could be {listing(matches)} in {self.name}. Give the exact name."
            )
        if not matches:
            cure = ""
            if "separator" in self.detected or "sheet" in self.detected:
                cure = " If the file has no header, add --no-header and name the columns 1, 2, …"
            raise TellwordError(
                f"{self.name} has no column {asked!r}. Its columns are {self.names_listed()}.{cure}"
            )
        if not is_usable_name(matches[0]):
            raise TellwordError(
                f"The column {matches[0]!r} of {self.name} has a name that polars takes for a "
                "pattern. Rename it."
            )
        self.rare.discard(matches[0])
        return matches[0]

    def names_listed(self) -> str:
        """The columns for a message, with the dotted names of those that hold records."""
        names: list[str] = []
        for name in [name for name in self.columns if name not in self.rare][:40]:
            sample = self.pages[0].column(name).head(50).to_list()
            names += [name, *nested.paths_in(pl.Series(name, sample, pl.String))]
        return listing([*names, *self.columns[40:], *sorted(self.rare)], 40, longest=80)

    def _matches(self, asked: str) -> list[str]:
        known = [*self.columns, *self.derived]
        if asked in known:
            return [asked]
        folded = fold(asked)
        return [name for name in known if fold(name) == folded] or self._reach(asked.strip())

    def _reach(self, asked: str) -> list[str]:
        """Derive the column that a dotted name stands for, if there is one."""
        for dot in reversed([place for place, sign in enumerate(asked) if sign == "."]):
            stem, path = fold(asked[:dot]), asked[dot + 1 :]
            for source in (name for name in self.columns if fold(name) == stem):
                if source in self.value_labels and fold(path) == "code":
                    codes = {name: str(code) for code, name in self.value_labels[source].items()}
                    self.derive(asked, source, partial(pl.Series.replace, old=codes))
                    self.declared[asked] = "number"
                    return [asked]
                self.derive(asked, source, partial(nested.reach, path=path))
                if any(part.count() for part in self[asked].parts()):
                    return [asked]
                del self.derived[asked]
        return []

    def derive(self, name: str, source: str, convert: Convert) -> None:
        if name in self.columns:
            raise TellwordError(f"{self.name} has both {source!r} and {name!r}. Rename one.")
        shelf = Shelf()
        for page in self.pages:
            page.given.pop(name, None)
            page.put(convert(page.column(source).alias("")).alias(name), shelf)
        self.derived[name] = source, convert

    def source_of(self, name: str) -> str:
        """The source's own column that a column is, or was derived from."""
        return self.source_of(self.derived[name][0]) if name in self.derived else name

    def derive_again(self, source: str) -> None:
        """After `source` was rewritten."""
        for name, (own, convert) in list(self.derived.items()):
            if own == source:
                self.derive(name, source, convert)

    def rewrite(self, name: str, convert: Callable[..., pl.Series], *others: str) -> None:
        """Change what is read from a column. What is written back stays as it was given.

        `convert` gets the column's cells, and then those of the `others`.
        """
        shelf = Shelf()
        for page in self.pages:
            if name in page.cells:
                page.rewrite(name, convert(*map(page.column, (name, *others))), shelf)

    def record(self, name: str, reading: str, is_notable: bool = False) -> None:
        """Say in the report how a column was read."""
        self.detected.setdefault("columns", {})[name] = reading
        if is_notable:
            self.notices.append(Notice("column-read", f"Read {name!r} as {reading}."))

    def all_notices(self) -> list[Notice]:
        """Ask once every column has been read, since only then is an option known to be idle."""
        idle = [
            self.options.ignoring(reason, option)
            for option, reason in _OPTIONS_FOR_VALUES.items()
            if option not in self.used_options
        ]
        return [*self.notices, *(notice for notices in idle for notice in notices)]


def is_usable_name(name: str) -> bool:
    return not _POLARS_PATTERN.fullmatch(name)


def fold(name: str) -> str:
    """A name without the differences that people do not mean: case, spacing, Unicode form."""
    # Python takes quadratic time to normalise a run of combining marks. No name is that long.
    name = unicodedata.normalize("NFKC", name) if len(name) <= _LONGEST_NAME else name
    return " ".join(name.replace("\ufeff", "").split()).casefold()


def check_width(name: str, width: int) -> None:
    if width > limits.COLUMNS:
        raise TellwordError(
            f"{name} has {width:,} columns, past the limit of {limits.COLUMNS:,}. "
            "Save only the columns that you need."
        )
