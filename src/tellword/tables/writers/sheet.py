"""An Excel workbook, in which each cell has its own type and text never becomes a formula."""

import datetime
import decimal
import io
import math
from collections.abc import Iterator
from typing import IO, Any

from tellword.base.errors import TellwordError
from tellword.base.plain import Json
from tellword.tables.cells import cell
from tellword.tables.table import Table

_CELL_CHARACTERS, _SHEET_ROWS = 32_767, 1_048_575
_TIME_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, which is one too few to read the same one back."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self).removesuffix(".0")


def write(pages: Iterator[list[Json]], file: IO[bytes], table: Table) -> None:
    import xlsxwriter

    if len(table) > _SHEET_ROWS:
        raise TellwordError(f"A sheet holds at most {_SHEET_ROWS:,} rows. Write .parquet or .csv.")
    buffer, places = io.BytesIO(), {name: place for place, name in enumerate(table.columns)}
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        is_from_sheet = table.detected["format"] == "xlsx" and len(table.detected["sheet"]) <= 31
        sheet = book.add_worksheet(table.detected["sheet"] if is_from_sheet else None)
        formats = {kind: book.add_format({"num_format": f}) for kind, f in _TIME_FORMATS.items()}
        for row, record in enumerate((record for page in pages for record in page), start=1):
            for name, value in record.items():
                _write_cell(sheet, row, places.setdefault(name, len(places)), value, formats)
        for name, place in places.items():
            _write_cell(sheet, 0, place, table.origin.titles.get(name, name), formats)
    file.write(buffer.getvalue())


def _write_cell(sheet: Any, row: int, column: int, value: Any, formats: dict[Any, Any]) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif _is_number(value):
        sheet.write_number(row, column, _Exact(value))
    elif type(value) in formats and _fits_a_sheet(value):
        sheet.write_datetime(row, column, value, formats[type(value)])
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


def _is_number(value: Any) -> bool:
    """Excel shows only 15 digits of a number, so a longer id is written as text."""
    if isinstance(value, int | decimal.Decimal):
        return -(10**15) < value < 10**15
    return isinstance(value, float) and math.isfinite(value)


def _fits_a_sheet(moment: Any) -> bool:
    """A sheet has no time zones, and no dates before 1900."""
    return getattr(moment, "tzinfo", None) is None and getattr(moment, "year", 1901) > 1900
