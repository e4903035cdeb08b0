"""A table's cells in pages of rows, so that a table of any size takes little memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import polars as pl

from tellword.base.plain import Json
from tellword.base.shelf import Shelf, Stored
from tellword.base.threads import thread_map
from tellword.tables.cells import as_cells, string_column

T = TypeVar("T")
# The cells with their own types, where the source has types and the request kept them.
Values = pl.DataFrame | list[Json] | None
PAGE_BYTES = 4 * 2**20
PAGE_ROWS = 50_000


def chunks(items: Iterator[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    """Cut items into lists of about a page. A sample of one list sets the next one's length."""
    count = 20
    while chunk := list(islice(items, count)):
        yield chunk
        sample = chunk[:: 1 + len(chunk) // 100]
        fitting = PAGE_BYTES * len(sample) // (sum(map(size, sample)) + 1)
        count = max(1, min(fitting, 20 * count, PAGE_ROWS))


@dataclass
class Scattered:
    """A column that few of a page's rows have, without the cost of its empty cells."""

    rows: list[int]
    values: list[Any]


@dataclass
class RowPage:
    """Some consecutive rows. Each column is stored by itself, so that it can be read alone."""

    rows: int
    cells: dict[str, Stored[pl.Series | Scattered]]
    values: Stored[Values]
    # The cells that the source gave, for a column whose cells were then rewritten.
    given: dict[str, Stored[pl.Series | Scattered]] = field(default_factory=dict)
    shard: str = ""  # The file that it was read from, within the folder of its data set.

    @classmethod
    def of(cls, frame: pl.DataFrame, shelf: Shelf, values: Values = None) -> "RowPage":
        size = 0 if values is None else 2 * frame.estimated_size() + 100 * frame.width * len(frame)
        page = cls(len(frame), {}, shelf.put(values, size))
        for column in frame:
            page.put(column, shelf)
        return page

    def put(self, column: pl.Series, shelf: Shelf) -> None:
        self.cells[column.name] = shelf.put(column, column.estimated_size() + 16 * len(column))

    def rewrite(self, name: str, cells: pl.Series, shelf: Shelf) -> None:
        self.given.setdefault(name, self.cells[name])
        self.put(cells.alias(name), shelf)

    def column(self, name: str, as_given: bool = False) -> pl.Series:
        stored = (self.given if as_given and name in self.given else self.cells).get(name)
        found = stored.get() if stored else Scattered([], [])
        if isinstance(found, Scattered):
            cells = pl.Series(dtype=pl.String).clear(self.rows)
            if found.rows:
                cells.scatter(found.rows, as_cells(string_column("", found.values)))
            return cells.alias(name)
        return (found if found.dtype == pl.String else as_cells(found)).alias(name)

    def frame(self, names: Sequence[str], as_given: bool = False) -> pl.DataFrame:
        return pl.DataFrame([self.column(name, as_given) for name in names])

    def take(self, rows: list[int], shelf: Shelf) -> "RowPage":
        """Some rows, with their cells as they were given."""
        values = self.values.get()
        if values is not None:
            values = [values[row] for row in rows] if isinstance(values, list) else values[rows, :]
        columns = [
            self.column(name, True).alias("").gather(rows).alias(name) for name in self.cells
        ]
        return RowPage.of(pl.DataFrame(columns), shelf, values)

    def rename(self, names: dict[str, str]) -> None:
        """Rename columns from old to new, and drop those that are not among the `names`."""
        self.cells = {new: self.cells[old] for old, new in names.items() if old in self.cells}


@dataclass
class Column:
    """One column of a table, across its pages."""

    name: str
    pages: list[RowPage]
    numbers: np.ndarray | None = None  # As in `Table`.
    starts: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.starts = np.cumsum([0, *(page.rows for page in self.pages)])

    def parts(self) -> Iterator[pl.Series]:
        return (page.column(self.name) for page in self.pages)

    def whole(self) -> pl.Series:
        return pl.concat(self.parts(), rechunk=True)

    def map(self, function: Callable[[pl.Series], Any]) -> np.ndarray:
        """`function` gives a number for each cell of a page."""
        parts = thread_map(lambda page: np.asarray(function(page.column(self.name))), self.pages)
        return np.concatenate(list(parts))

    def gather(self, rows: Sequence[int] | np.ndarray) -> pl.Series:
        """Reads only the pages that hold these rows."""
        rows = np.asarray(rows, np.int64)
        rows = rows if self.numbers is None else np.searchsorted(self.numbers, rows)
        order = np.argsort(rows, kind="stable")
        rising = rows[order]
        edges, parts = np.searchsorted(rising, self.starts), [pl.Series(self.name, [], pl.String)]
        for at in np.flatnonzero(np.diff(edges)).tolist():
            page = self.pages[at]
            part = page.column(self.name).gather(
                rising[edges[at] : edges[at + 1]] - self.starts[at]
            )
            # A few cells would keep their whole page in memory, unless they are copied.
            parts.append(part if 2 * len(part) > page.rows else part + "")
        found = pl.concat(parts, rechunk=True)
        return found if (rising == rows).all() else found.gather(np.argsort(order))
