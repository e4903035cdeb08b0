"""Write a table back with new columns and the user's values unchanged."""

import gzip
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.files import PathLike, check_writable, replacing
from tellword.data.formats.frames import as_strings
from tellword.data.formats.records import cell
from tellword.data.table import Table

_ENDINGS = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet", ".xlsx")
_CELL_CHARACTERS, _SHEET_ROWS = 32_767, 1_048_575


def check_destination(path: PathLike, inputs: Sequence[object] = ()) -> str:
    """The format that a file's name asks for."""
    check_writable(path, inputs)
    ending = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if ending not in _ENDINGS:
        raise TellwordError(f"The name {str(path)!r} must end in one of {listing(_ENDINGS)}.")
    return ending


def check_new_columns(table: Table, names: Sequence[str]) -> None:
    if taken := [name for name in names if name in table.frame.columns]:
        raise TellwordError(f"{table.name} already has {listing(taken)}. Rename or remove them.")


def typed_frame(table: Table, added: Sequence[pl.Series]) -> pl.DataFrame:
    """A JSON column keeps its type if it has just one; otherwise it is written as text."""
    frame = table.values if isinstance(table.values, pl.DataFrame) else table.frame
    if isinstance(table.values, list):
        for name in frame.columns:
            values = [record.get(name) for record in table.values]
            kinds = {type(value) for value in values if value is not None}
            is_small = all(abs(value) < 2**53 for value in values if type(value) is int)
            if kinds == {bool} or (kinds and kinds <= {int, float} and is_small):
                frame = frame.with_columns(pl.Series(name, values, strict=False))
    return frame.with_columns(added)


def write_table(table: Table, added: Sequence[pl.Series], path: PathLike) -> list[Notice]:
    ending = check_destination(path, table.files)
    check_new_columns(table, [column.name for column in added])
    opener: Any = gzip.open if str(path).lower().endswith(".gz") else open
    with replacing(path) as scratch, opener(scratch, "wb") as file:
        if ending in (".jsonl", ".ndjson", ".json"):
            _write_json(_records(table, added), file, ending == ".json")
        elif ending == ".parquet":
            typed_frame(table, added).write_parquet(file)
        elif ending == ".xlsx":
            _write_sheet(typed_frame(table, added), file)
        else:
            given = table.values if isinstance(table.values, pl.DataFrame) else table.frame
            frame = pl.DataFrame([as_strings(column) for column in [*given, *added]])
            file.write(frame.write_csv(separator="," if ending == ".csv" else "\t").encode())
            return _formula_notice(frame, path)
    return []


def _formula_notice(frame: pl.DataFrame, path: PathLike) -> list[Notice]:
    formulas = sum(int(c.str.contains(r"^\s*(?:=|[+@-].*[(|!])").sum()) for c in frame)
    message = (
        f"{formulas:,} cells of {path} start like a formula, and are written unchanged. To open "
        "the data in a spreadsheet, write .xlsx, where they stay text."
    )
    return [Notice("formula-like-text", message)] if formulas else []


def _records(table: Table, added: Sequence[pl.Series]) -> Iterator[dict[str, Any]]:
    if isinstance(table.values, list):
        news = pl.DataFrame(added).iter_rows(named=True)
        return (old | new for old, new in zip(table.values, news, strict=True))
    return typed_frame(table, added).fill_nan(None).iter_rows(named=True)


def _write_json(records: Iterator[dict[str, Any]], file: IO[bytes], as_array: bool) -> None:
    file.write(b"[\n" if as_array else b"")
    for number, record in enumerate(records):
        file.write(b"," if as_array and number else b"")
        line = json.dumps(record, ensure_ascii=False, default=str)
        # Python's splitlines, which many readers use, would break a record at these.
        for mark in "\x85\u2028\u2029":
            line = line.replace(mark, f"\\u{ord(mark):04x}")
        file.write(line.encode("utf-8", "backslashreplace") + b"\n")
    file.write(b"]\n" if as_array else b"")


def _write_sheet(frame: pl.DataFrame, file: IO[bytes]) -> None:
    import io

    import xlsxwriter

    if len(frame) > _SHEET_ROWS:
        raise TellwordError(f"A sheet holds at most {_SHEET_ROWS:,} rows. Write .parquet or .csv.")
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
