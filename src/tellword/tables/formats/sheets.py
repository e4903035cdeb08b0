"""Excel workbooks. A sheet is loaded only if no earlier one has the columns that were named."""

import datetime
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from tellword.base.errors import Notice, TellwordError, listing
from tellword.tables.cells import cell
from tellword.tables.formats import grid
from tellword.tables.formats.sheet_sizes import SheetSizes
from tellword.tables.table import Request, Table, fold


def read(stream: IO[bytes], request: Request) -> Table:
    import python_calamine as calamine

    try:
        sizes = SheetSizes(zipfile.ZipFile(stream), request.name)
        stream.seek(0)
        book = calamine.CalamineWorkbook.from_filelike(stream)
        names = [name for name in _candidates(book, request) if not sizes.is_empty(name)]
        sheet = _chosen(book, names, sizes, request)
    except (zipfile.BadZipFile, ParseError, KeyError, calamine.CalamineError) as error:
        raise TellwordError(
            f"{request.name} is not an XLSX workbook ({str(error).splitlines()[0]}). "
            "If it is a ZIP archive, unpack it."
        ) from error
    table = grid.build(_rows(sheet), request, {"format": "xlsx", "sheet": sheet.name})
    if others := [name for name in names if name != sheet.name]:
        message = f"Read the sheet {sheet.name!r}, not {listing(others)}. Choose with --sheet."
        table.notices.append(Notice("sheet-chosen", message))
    return table


def _candidates(book: Any, request: Request) -> list[str]:
    """The sheet that was asked for, or else those that a user of the workbook sees."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if (asked := request.options.sheet) is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if not (names := [sheet.name for sheet in sheets if fold(sheet.name) == fold(asked)]):
        raise TellwordError(
            f"{request.name} has no sheet {asked!r}. It has {listing(book.sheet_names)}."
        )
    return names


def _chosen(book: Any, names: list[str], sizes: SheetSizes, request: Request) -> Any:
    """The first sheet with the named columns, or else the first that is not empty."""
    first, refusal = None, None
    for name in names:
        try:
            sizes.check(name)
        except TellwordError as error:
            if not request.wanted:
                raise
            refusal = refusal or error  # It matters only if no other sheet has the columns.
            continue
        sheet = book.get_sheet_by_name(name)
        if sample := list(islice(_rows(sheet), grid.SAMPLE_ROWS)):
            can_match = request.wanted and request.options.header
            if not can_match or grid.named_header(sample, request):
                return sheet
            first = first or sheet
    if refusal or first is None:
        hint = (
            " To read a hidden sheet, give --sheet." if len(names) < len(book.sheet_names) else ""
        )
        raise refusal or TellwordError(f"{request.name} is empty.{hint}")
    return first


def _rows(sheet: Any) -> Iterator[grid.Row]:
    """A cell with an error, such as #N/A, comes as an empty one."""
    for line, values in enumerate(sheet.iter_rows(), start=1):
        if values.count("") < len(values):
            row = grid.TypedCells(map(_spelled, values))
            row.values = [_typed(value) for value in values]
            if "".join(row).strip():
                yield line, row


def _typed(value: Any) -> Any:
    is_whole = type(value) is float and value.is_integer() and abs(value) < 2**53
    return int(value) if is_whole else None if value == "" else value


def _spelled(value: Any) -> str:
    if type(value) is str:
        return value
    if type(value) is datetime.date:
        return f"{value} 00:00:00"  # As for the other moments of its column.
    value = _typed(value)
    return f"{value:.15g}" if type(value) is float else cell(value) or ""
