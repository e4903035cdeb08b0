"""CSV, TSV and JSON."""

import json
from collections.abc import Iterator
from typing import IO

import polars as pl

from tellword.base.errors import Notice
from tellword.base.files import PathLike
from tellword.base.plain import Json
from tellword.tables.cells import for_json
from tellword.tables.table import Table

# Python's splitlines, which many readers use, would break a record at these.
_LINE_BREAKS = "\x85\u2028\u2029"
_FORMULA = r"^\s*(?:=|[+@-].*[(|!])"


def write_delimited(
    pages: Iterator[pl.DataFrame], file: IO[bytes], separator: str, table: Table, path: PathLike
) -> list[Notice]:
    formulas = 0
    for number, frame in enumerate(pages):
        if not number:
            titles = [table.origin.titles.get(name, name) or None for name in frame.columns]
            header = pl.DataFrame([titles], orient="row")
            file.write(header.write_csv(separator=separator, include_header=False).encode())
        file.write(frame.write_csv(separator=separator, include_header=False).encode())
        formulas += sum(int(c.alias("").str.contains(_FORMULA).sum()) for c in frame if c.count())
    message = (
        f"{formulas:,} cells of {path} start like a formula, and are written unchanged. To "
        "open the data in a spreadsheet, write .xlsx, where they stay text."
    )
    return [Notice("formula-like-text", message)] if formulas else []


def write_json(pages: Iterator[list[Json]], file: IO[bytes], as_array: bool) -> None:
    encode, lead = json.JSONEncoder(ensure_ascii=False, default=for_json).encode, ""
    file.write(b"[\n" if as_array else b"")
    for records in pages:
        if text := ("\n," if as_array else "\n").join(map(encode, records)):
            for mark in _LINE_BREAKS:
                text = text.replace(mark, f"\\u{ord(mark):04x}")
            file.write(f"{lead}{text}\n".encode("utf-8", "backslashreplace"))
            lead = "," * as_array
    file.write(b"]\n" if as_array else b"")
