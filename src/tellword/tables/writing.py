"""Write a table back, page by page, with new columns and the user's values unchanged."""

import gzip
import json
import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.files import PathLike, check_writable, replacing
from tellword.base.plain import Json
from tellword.base.progress import step
from tellword.base.threads import thread_map
from tellword.tables.formats.frames import as_strings
from tellword.tables.formats.records import cell
from tellword.tables.pages import Page, Values
from tellword.tables.table import Table

Added = Callable[[pl.DataFrame, int], list[pl.Series]]  # From a page's cells and its first row.
_ENDINGS = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet", ".xlsx")
_CELL_CHARACTERS, _SHEET_ROWS = 32_767, 1_048_575
# Python's splitlines, which many readers use, would break a record at these.
_LINE_BREAKS = "\x85\u2028\u2029"


def check_destination(path: PathLike, inputs: Sequence[object] = ()) -> str:
    """The format that a file's name asks for."""
    check_writable(path, inputs)
    ending = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if ending not in _ENDINGS:
        raise TellwordError(f"The name {str(path)!r} must end in one of {listing(_ENDINGS)}.")
    return ending


def check_new_columns(table: Table, names: Sequence[str]) -> None:
    if taken := [name for name in names if name in table.columns]:
        raise TellwordError(f"{table.name} already has {listing(taken)}. Rename or remove them.")


class Extended:
    """A table with new columns, which are made when a page is asked for."""

    def __init__(self, table: Table, added: Added) -> None:
        self.table, self._added = table, added

    def pages(self) -> Iterator[tuple[pl.DataFrame, Values, list[pl.Series]]]:
        table = self.table

        def one(place: tuple[Page, int]) -> tuple[pl.DataFrame, Values, list[pl.Series]]:
            cells = place[0].frame(table.columns)
            added = self._added(cells, place[1])
            check_new_columns(table, [column.name for column in added])
            return cells, place[0].values.get() if table.typed else None, added

        starts = table[table.columns[0]].starts.tolist()
        for done, page in enumerate(thread_map(one, zip(table.pages, starts, strict=False))):
            step("Writing", done, len(table.pages))
            yield page

    @cached_property
    def _json_types(self) -> dict[str, type[pl.DataType]]:
        """A JSON column keeps its type if it has just one; otherwise it is written as text."""
        kinds: dict[str, set[type]] = {name: set() for name in self.table.columns}
        for page in self.table.pages:
            records: Any = page.values.get()
            for record in records:
                for name, value in record.items():
                    if value is not None:
                        is_huge = type(value) is int and abs(value) >= 2**53
                        kinds[name].add(str if is_huge else type(value))
        types: dict[type[pl.DataType], set[type]] = {
            pl.Boolean: {bool},
            pl.Int64: {int},
            pl.Float64: {int, float},
        }
        found = {
            n: next((t for t, fits in types.items() if k and k <= fits), None)
            for n, k in kinds.items()
        }
        return {name: dtype for name, dtype in found.items() if dtype is not None}

    def typed_pages(self) -> Iterator[pl.DataFrame]:
        for frame, values, added in self.pages():
            if isinstance(values, list):
                frame = frame.with_columns(
                    pl.Series(name, [record.get(name) for record in values], dtype, strict=False)
                    for name, dtype in self._json_types.items()
                )
            yield (values if isinstance(values, pl.DataFrame) else frame).with_columns(added)

    def frame(self) -> pl.DataFrame:
        return pl.concat(self.typed_pages())

    def write(self, path: PathLike) -> list[Notice]:
        ending = check_destination(path, self.table.files)
        if ending == ".xlsx" and len(self.table) > _SHEET_ROWS:
            raise TellwordError(
                f"A sheet holds at most {_SHEET_ROWS:,} rows. Write .parquet or .csv."
            )
        opener: Any = gzip.open if str(path).lower().endswith(".gz") else open
        with replacing(path) as scratch, opener(scratch, "wb") as file:
            if ending in (".jsonl", ".ndjson", ".json"):
                _write_json(self._records(), file, ending == ".json")
            elif ending == ".parquet":
                _write_parquet(self.typed_pages(), file)
            elif ending == ".xlsx":
                _write_sheet(self.frame(), file)
            else:
                return self._write_delimited(file, "," if ending == ".csv" else "\t", path)
        return []

    def _write_delimited(self, file: IO[bytes], separator: str, path: PathLike) -> list[Notice]:
        formulas = 0
        for number, (cells, values, added) in enumerate(self.pages()):
            given = values if isinstance(values, pl.DataFrame) else cells
            frame = pl.DataFrame([as_strings(column) for column in [*given, *added]])
            file.write(frame.write_csv(separator=separator, include_header=not number).encode())
            formulas += sum(int(c.str.contains(r"^\s*(?:=|[+@-].*[(|!])").sum()) for c in frame)
        message = (
            f"{formulas:,} cells of {path} start like a formula, and are written unchanged. To "
            "open the data in a spreadsheet, write .xlsx, where they stay text."
        )
        return [Notice("formula-like-text", message)] if formulas else []

    def _records(self) -> Iterator[Iterable[Json]]:
        for cells, values, added in self.pages():
            if isinstance(values, list):
                news = pl.DataFrame(added).to_dicts() if added else [{}] * len(values)
                yield (old | new for old, new in zip(values, news, strict=True))
            else:
                frame = (cells if values is None else values).with_columns(added)
                yield frame.fill_nan(None).iter_rows(named=True)


def _write_json(pages: Iterator[Iterable[Json]], file: IO[bytes], as_array: bool) -> None:
    encode, lead = json.JSONEncoder(ensure_ascii=False, default=str).encode, ""
    file.write(b"[\n" if as_array else b"")
    for records in pages:
        if text := ("\n," if as_array else "\n").join(map(encode, records)):
            for mark in _LINE_BREAKS:
                text = text.replace(mark, f"\\u{ord(mark):04x}")
            file.write(f"{lead}{text}\n".encode("utf-8", "backslashreplace"))
            lead = "," * as_array
    file.write(b"]\n" if as_array else b"")


def _write_parquet(pages: Iterator[pl.DataFrame], file: IO[bytes]) -> None:
    """polars cannot append to a Parquet file, but it can stream several into one."""
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        try:
            for number, page in enumerate(pages):
                paths.append(Path(folder, str(number)))
                page.write_parquet(paths[-1], compression="lz4")
            pl.scan_parquet(paths, glob=False).sink_parquet(file)
        except pl.exceptions.ComputeError as error:  # polars's word for a full disk.
            raise OSError(str(error)) from error


def _write_sheet(frame: pl.DataFrame, file: IO[bytes]) -> None:
    import io

    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, values in enumerate([frame.columns, *frame.iter_rows()]):
            for column, value in enumerate(values):
                if isinstance(value, bool):
                    sheet.write_boolean(row, column, value)
                elif isinstance(value, int | float) and math.isfinite(value) and abs(value) < 1e15:
                    sheet.write_number(row, column, value)
                elif text := cell(value):
                    if len(text) > _CELL_CHARACTERS:
                        raise TellwordError(
                            f"Row {row - 1:,} has a text past a sheet's limit of "
                            f"{_CELL_CHARACTERS:,} characters. Write .parquet or .csv."
                        )
                    if text.startswith("<r>"):  # XlsxWriter would take it for its own markup.
                        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
                    else:
                        sheet.write_string(row, column, text)
    file.write(buffer.getvalue())
