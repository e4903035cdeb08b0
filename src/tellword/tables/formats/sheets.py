"""Excel workbooks."""

import re
import zipfile
from typing import IO, Any

import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.tables import limits
from tellword.tables.formats import grid
from tellword.tables.sources import check_expansion
from tellword.tables.table import Request, Table, fold

_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')


def read(stream: IO[bytes], request: Request) -> Table:
    import fastexcel

    try:
        _check_size(stream, request.name)
        stream.seek(0)
        book = fastexcel.read_excel(stream.read())
        names = book.sheet_names
        if (asked := request.options.sheet) is not None:
            names = [name for name in names if fold(name) == fold(asked)]
            if not names:
                raise TellwordError(
                    f"{request.name} has no sheet {asked!r}. It has {listing(book.sheet_names)}."
                )
        sheets = {name: rows for name in names if (rows := _rows(book, name))}
    except (zipfile.BadZipFile, fastexcel.FastExcelError) as error:
        raise TellwordError(
            f"{request.name} is not an XLSX workbook ({str(error).splitlines()[0]}). "
            "If it is a ZIP archive, unpack it."
        ) from error
    if not sheets:
        raise TellwordError(f"{request.name} is empty.")
    fitting = [
        n for n, rows in sheets.items() if grid.named_header(rows[: grid.SAMPLE_ROWS], request)
    ]
    chosen = (fitting or list(sheets))[0]
    table = grid.build(sheets[chosen], request, {"format": "xlsx", "sheet": chosen})
    if others := [name for name in sheets if name != chosen]:
        message = f"Read the sheet {chosen!r}, not {listing(others)}. Choose with --sheet."
        table.notices.append(Notice("sheet-chosen", message))
    return table


def _rows(book: Any, name: str) -> list[grid.Row]:
    frame = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    cells = frame.select(pl.all().fill_null("")).iter_rows()
    return list(grid.non_empty(enumerate(cells, start=1)))


def _check_size(stream: IO[bytes], name: str) -> None:
    """The parser holds a sheet as one full rectangle, so one far cell can exhaust memory."""
    with zipfile.ZipFile(stream) as archive:
        parts = archive.infolist()
        check_expansion(name, sum(p.compress_size for p in parts), sum(p.file_size for p in parts))
        for part in parts:
            if "worksheets/" not in part.filename:
                continue
            with archive.open(part) as sheet:
                extent = _EXTENT.search(sheet.read(4096))
            if extent:
                width = sum((c - 64) * 26**i for i, c in enumerate(reversed(extent[1])))
                if width * int(extent[2]) > limits.SHEET_CELLS:
                    raise TellwordError(
                        f"A sheet of {name} spans over {limits.SHEET_CELLS:,} cells, past the "
                        "limit. Delete stray far cells, or save it as CSV."
                    )
