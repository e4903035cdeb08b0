"""Write a table back, page by page, with new columns and the user's values unchanged."""

import gzip
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import IO, Any, NamedTuple

import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.files import PathLike, check_replaceable, check_writable, replacing
from tellword.base.plain import Json
from tellword.base.progress import step
from tellword.base.purposes import NEW_TABLE, Purpose
from tellword.base.threads import thread_map
from tellword.tables import record_types
from tellword.tables.cells import nested_value, stored_values
from tellword.tables.messages import edit_each
from tellword.tables.pages import RowPage, Values
from tellword.tables.reading import read_table
from tellword.tables.table import Convert, Table
from tellword.tables.writers import native, parquet, sheet, statistical, text
from tellword.tables.writers.conversions import conversions

Added = Callable[[pl.DataFrame, int], list[pl.Series]]  # From a page's cells and its first row.
_JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
_ENDINGS = (".csv", ".tsv", *_JSON_ENDINGS, ".parquet", ".xlsx", *statistical.ENDINGS)


def check_destination(path: PathLike, purpose: Purpose) -> str:
    """The format that a file's name asks for."""
    check_writable(path)
    if (ending := _ending_of(path)) not in _ENDINGS:
        raise TellwordError(f"The name {str(path)!r} must end in one of {listing(_ENDINGS)}.")
    if ending in statistical.ENDINGS:
        statistical.library_for(ending)
    check_replaceable(path, purpose, lambda file: _column_names(file.resolve(), file.stat()))
    return ending


@lru_cache(8)
def _column_names(path: Path, status: os.stat_result) -> str:
    """A line for each. With its `status` as a key, a file that is unchanged is read only once."""
    try:
        return "".join(f"{name}\n" for name in read_table(path).columns)
    except TellwordError:
        return ""


def _ending_of(path: PathLike) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def check_new_columns(table: Table, names: Sequence[str]) -> None:
    if taken := [name for name in names if name in table.columns]:
        raise TellwordError(f"{table.name} already has {listing(taken)}. Rename or remove them.")


class WrittenPage(NamedTuple):
    """One page of what is written."""

    page: RowPage
    values: Values
    added: list[pl.Series]


class Extended:
    """A table with new columns, which are made when a page is asked for.

    A new column named COL_SOMETHING is taken to be an edit of the text column COL. If that holds
    chat messages, so does the new one, and each message is edited by itself.
    """

    def __init__(
        self,
        table: Table,
        added: Added,
        changed: Sequence[str] = (),
        converters: Mapping[str, Convert] | None = None,
    ) -> None:
        """`changed` are the columns in which the table differs from the user's own frame.

        `converters` fit some of the source's columns to the format that is written.
        """
        self.table, self._added, self._changed = table, added, changed
        self._converters = converters or {}

    def shards(self) -> Iterator[tuple[str, "Extended"]]:
        """The rows of each file that was read, and a name for them that says how to write them."""
        first = 0
        for name, pages in groupby(self.table.pages, lambda page: page.shard or "rows"):
            table = replace(self.table, pages=list(pages))

            def added(cells: pl.DataFrame, start: int, first: int = first) -> list[pl.Series]:
                return self._added(cells, first + start)

            is_known = _ending_of(name) in _ENDINGS
            yield name if is_known else f"{name}.parquet", Extended(table, added, self._changed)
            first += len(table)

    def parts(self) -> Iterator[WrittenPage]:
        pages, starts = self.table.pages, [0]
        for page in pages:
            starts.append(starts[-1] + page.rows)
        for done, part in enumerate(thread_map(self._part, zip(pages, starts, strict=False))):
            step("Writing", done, len(pages))
            yield part

    def _part(self, place: tuple[RowPage, int]) -> WrittenPage:
        page, start = place
        names = list(self.table.detected.get("columns", {})) or self.table.usual_columns
        cells = page.frame(names)
        added = self._added(cells, start)
        check_new_columns(self.table, [column.name for column in added])
        for at, column in enumerate(added):
            if (source := self._messages_behind(column.name)) is not None:

                def edit(texts: pl.Series, at: int = at) -> pl.Series:
                    return self._added(cells.clear(len(cells)).with_columns(texts), start)[at]

                given = page.column(source, as_given=True)
                added[at] = edit_each(given, cells[source], edit).alias(column.name)
        return WrittenPage(page, page.values.get() if self.table.typed else None, added)

    def _messages_behind(self, name: str) -> str | None:
        source = name.rpartition("_")[0]
        is_read = source in self.table.detected.get("columns", {})
        return source if is_read and any(source in p.given for p in self.table.pages) else None

    @cached_property
    def _schema(self) -> Mapping[str, pl.DataType]:
        """One type for each column, though each page or file may have had its own."""
        values = [page.values for page in self.table.pages]
        if not self.table.typed:
            return {}
        if isinstance(values[0].get(), list):
            return record_types.find(self.table.columns, values)
        empty = [frame.clear() for each in values if isinstance(frame := each.get(), pl.DataFrame)]
        if (
            len({tuple(frame.schema.items()) for frame in empty}) > 1
        ):  # Shards may differ in their levels.
            empty = [frame.cast({pl.Enum: pl.String}) for frame in empty]
        try:
            return dict(pl.concat(empty, how="diagonal_relaxed").schema)
        except pl.exceptions.PolarsError as error:
            raise TellwordError(
                f"The files of {self.table.name} store a column in different types ({error})."
            ) from error

    def _given(self, part: WrittenPage) -> list[pl.Series]:
        converters = self._converters
        return [converters[c.name](c) if c.name in converters else c for c in self._own(part)]

    def _own(self, part: WrittenPage) -> list[pl.Series]:
        """The source's own columns, with their own types."""
        if isinstance(values := part.values, pl.DataFrame):
            if list(values.schema.items()) != list(self._schema.items()):
                values = pl.concat(
                    [pl.DataFrame(schema=self._schema), values.cast({pl.Enum: pl.String})],
                    how="diagonal_relaxed",
                )
            return values.get_columns()
        return [
            record_types.column(name, values, self._schema[name])
            if values is not None and name in self._schema
            else part.page.column(name, as_given=True)
            for name in self.table.columns
        ]

    def _shaped(self, column: pl.Series) -> pl.Series:
        """New messages get the type of those that they were made from."""
        dtype = self._schema.get(self._messages_behind(column.name) or "\0")
        if dtype is None or not dtype.is_nested():
            return column
        return pl.Series(column.name, [nested_value(cell) for cell in column], dtype)

    def typed_pages(self) -> Iterator[pl.DataFrame]:
        for part in self.parts():
            yield pl.DataFrame([*self._given(part), *map(self._shaped, part.added)])

    def frame(self) -> pl.DataFrame:
        """As a polars frame. The index of a pandas frame becomes a column."""
        return pl.concat(self.typed_pages())

    def as_given(self) -> Any:
        """The kind of frame or data set that the user gave. For a file, that is a polars frame."""
        if self.table.origin.frame is None:
            return self.frame()
        added = pl.concat(pl.DataFrame(map(self._shaped, part.added)) for part in self.parts())
        if self._changed:
            added = pl.concat(p.select(*self._changed) for p in self.typed_pages()).hstack(added)
        return native.with_columns(self.table.origin.frame, added)

    def records(self) -> Iterator[list[Json]]:
        """The rows of each page. A cell keeps its own type, even if its column has several."""
        for part in self.parts():
            if not isinstance(part.values, list):
                columns = [*self._given(part), *map(self._shaped, part.added)]
                yield pl.DataFrame(map(stored_values, columns)).fill_nan(None).to_dicts()
                continue
            rows = [dict(record) for record in part.values]
            for column in part.added:
                source = self._messages_behind(column.name)
                for row, cell in zip(rows, column.to_list(), strict=True):
                    is_nested = source is not None and not isinstance(row.get(source), str)
                    row[column.name] = nested_value(cell) if is_nested else cell
            yield rows

    def _delimited_pages(self) -> Iterator[tuple[list[pl.Series], list[pl.Series]]]:
        for part in self.parts():
            is_frame = isinstance(part.values, pl.DataFrame)
            given = self._given(part) if is_frame else part.page.frame(self.table.columns, True)
            yield list(given), part.added

    def write(self, path: PathLike, purpose: Purpose = NEW_TABLE) -> list[Notice]:
        table, ending = self.table, check_destination(path, purpose)
        if Path(path).resolve() in (
            file.resolve() for file in table.files if isinstance(file, Path)
        ):
            raise TellwordError(f"{path} is an input, which is never overwritten. Choose another.")
        converted = Extended(table, self._added, self._changed, conversions(table, ending))
        opener: Any = gzip.open if str(path).lower().endswith(".gz") else open
        with replacing(path, None) as scratch, opener(scratch, "wb") as file:
            notices = converted._write(file, ending, path)
        keeps_names = [".dta", ".sav"] if table.origin.has_own_codes else [".parquet"]
        keeps_names += [".rds", ".rdata"] if table.detected["format"] == "r" else []
        if table.typed and table.value_labels and ending not in keeps_names:
            message = (
                f"{path} holds the codes of {listing(table.value_labels)}, but has no place "
                f"for their names. To keep those, write {' or '.join(keeps_names)}."
            )
            notices.append(Notice("codes-only", message))
        return notices

    def _write(self, file: IO[bytes], ending: str, path: PathLike) -> list[Notice]:
        table = self.table
        if ending in (".csv", ".tsv"):
            return text.write_delimited(self._delimited_pages(), file, table, path)
        if ending in _JSON_ENDINGS:
            text.write_json(self.records(), file, as_array=ending == ".json")
        elif ending == ".xlsx":
            sheet.write(self.records(), file, table)
        elif ending in statistical.ENDINGS:
            statistical.write(self.frame(), file, ending, table)
        elif not (table.origin.frame is not None and native.write_parquet(self.as_given(), file)):
            parquet.write(self.typed_pages(), file, table)
        return []
