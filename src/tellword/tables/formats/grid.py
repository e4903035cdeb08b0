"""Rows of cells, from a text file or a sheet, to a table: the header and the rows' widths."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any, cast

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.tables.formats.surveys import further_headers
from tellword.tables.pages import RowPage, chunks
from tellword.tables.table import Detected, Request, Table, check_width, fold

Row = tuple[int, Sequence[str]]  # The line where it starts, and its cells.
SAMPLE_ROWS = 200


class TypedCells(list[str]):
    """The cells of a sheet's row, with the values that they spell."""

    values: list[Any]


def named_header(sample: Sequence[Row], request: Request) -> Row | None:
    """The first row that holds every column that the user named."""
    wanted = {fold(name) for name in request.wanted}
    if not wanted or not request.options.header:
        return None
    return next((row for row in sample if wanted <= {fold(cell) for cell in row[1]}), None)


def usual_width(sample: Sequence[Row]) -> tuple[int, float]:
    """The commonest number of cells, and the share of rows that have it."""
    widths = Counter(len(cells) for _, cells in sample)
    width = max(widths, key=lambda w: (widths[w], w), default=0)
    return width, widths[width] / max(1, len(sample))


def first_full_row(sample: Sequence[Row]) -> Row:
    """The first row that is no title. A title fills few cells, but so may a header from pandas,
    which leaves the cell above its index empty."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in sample]
    usual = sorted(filled)[len(filled) // 2]
    for row, count in zip(sample, filled, strict=True):
        is_index = not row[1][0].strip() and count == usual - 1
        if count > usual / 2 or is_index:
            return row
    return sample[0]


def non_empty(rows: Iterable[Row]) -> Iterable[Row]:
    return (row for row in rows if "".join(row[1]).strip())


def build(rows: Iterable[Row], request: Request, detected: Detected) -> Table:
    rows = iter(non_empty(rows))
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise TellwordError(f"{request.name} is empty.")
    start, names = 0, [""] * max(len(cells) for _, cells in sample)
    if request.options.header:
        start, header = named_header(sample, request) or first_full_row(sample)
        names = list(header)
        detected["header_line"] = start
    check_width(request.name, len(names))

    below = [row for row in sample if row[0] > start]
    further = further_headers(names, [cells for _, cells in below[:2]])
    short: list[tuple[int, int]] = []  # The line of each short row, and its number of cells.
    pages, filled, fractional = [], np.zeros(len(names), bool), set[int]()
    is_typed = isinstance(sample[0][1], TypedCells)
    body = chain(below[further:], rows)
    for chunk in chunks(body, lambda row: sum(map(len, row[1])) + 16 * len(row[1])):
        frame = _frame_of(chunk, names, request, short)
        filled |= frame.null_count().to_numpy()[0] < len(frame)
        values = [cells.values for _, cells in chunk if isinstance(cells, TypedCells)]
        fractional |= {i for i, v in enumerate(zip(*values, strict=True)) if float in map(type, v)}
        kept: Any = values if is_typed and request.keep_values else None
        pages.append(RowPage.of(frame, request.shelf, kept))
    columns = _name_columns(filled, names, request)
    for page in pages:
        page.rename(columns)
        if (kept := cast(Any, page.values.get())) is not None:
            page.values.set([{name: row[int(at)] for at, name in columns.items()} for row in kept])
    notices = []
    if skipped := [line for line, _ in sample if line < start]:
        message = f"The header of {request.name} is on line {start}; rows above it: {len(skipped)}."
        notices.append(Notice("title-rows", message + " They were skipped."))
    if further:
        message = f"Skipped the {further} rows of questions and ids under {request.name}'s header."
        notices.append(Notice("title-rows", message))
    if short:
        _refuse_broken_rows(short, len(names), request.name)
        message = (
            f"{len(short):,} rows of {request.name} have fewer cells than the header, first on "
            f"line {short[0][0]:,}. The missing cells count as empty."
        )
        notices.append(Notice("short-rows", message))
    table = Table(request.name, list(columns.values()), pages, detected, notices)
    table.typed = is_typed and request.keep_values
    table.declared = {name: "number" for at, name in columns.items() if int(at) in fractional}
    if request.options.header:
        titles = {name: names[int(at)] for at, name in columns.items()}
        table.origin.titles = {name: title for name, title in titles.items() if title != name}
    return table


def _frame_of(
    rows: list[Row], names: list[str], request: Request, short: list[tuple[int, int]]
) -> pl.DataFrame:
    width = len(names)
    named = max((i + 1 for i, name in enumerate(names) if name.strip()), default=width)
    cells = []
    for line, row in rows:
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise TellwordError(
                    f"Line {line:,} of {request.name} has {len(row):,} cells, but the header has "
                    f"{width} ({listing(names, 6)}). Put quotes around a text that holds the "
                    "separator, or give --separator."
                )
            if len(row) < named:
                short.append((line, len(row)))
            row = [*row[:width], *[""] * (width - len(row))]
        cells.append(row)
    columns = zip(*cells, strict=True)
    series = [pl.Series(str(i), column, dtype=pl.String) for i, column in enumerate(columns)]
    return pl.DataFrame(series).select(pl.all().replace("", None))


def _refuse_broken_rows(short: list[tuple[int, int]], width: int, name: str) -> None:
    """Some programs leave out a row's last empty cells. But where the short rows come in twos that
    add up to one, a line break has cut a cell, and the second half's cells are in wrong columns."""
    halves = zip(short[::2], short[1::2], strict=False)
    if len(short) % 2 == 0 and all(
        b[0] - a[0] == 1 and a[1] + b[1] == width + 1 for a, b in halves
    ):
        raise TellwordError(
            f"Lines {short[0][0]:,} and {short[1][0]:,} of {name} are two halves of one row. Put "
            "quotes around a text that holds a line break."
        )


def _name_columns(filled: np.ndarray, names: list[str], request: Request) -> dict[str, str]:
    """The name for each place. Unnamed columns take their position, or go if they are empty too."""
    kept: dict[str, str] = {}
    for position, name in enumerate(names, start=1):
        if not name.strip():
            if not filled[position - 1]:
                continue
            name = str(position)
        if name in kept and fold(name) in map(fold, request.wanted):
            raise TellwordError(f"{request.name} has two columns named {name!r}. Rename one.")
        while name in kept:
            name = f"{name}_{position}"
        kept[name] = str(position - 1)
    return {place: name for name, place in kept.items()}
