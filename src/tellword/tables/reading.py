"""The one way in for tables."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, check_choice, listing
from tellword.options.reading import ReadOptions
from tellword.tables import limits, sources
from tellword.tables.formats import delimited, folders, frames, records, sheets
from tellword.tables.table import Request, Table, fold

FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "fasttext", "text")
_WHOLE_FILE = 2**31  # A JSON array is often one line.
# Each kind of source as a message names it, and the options of reading that it has a use for.
_KINDS = {
    "csv": ("delimited text", ("format", "encoding", "separator", "quoting", "header")),
    "jsonl": ("JSON Lines", ("format", "encoding")),
    "json": ("JSON", ("format", "encoding")),
    "fasttext": ("fastText lines", ("format", "encoding")),
    "text": ("plain lines", ("format", "encoding")),
    "parquet": ("Parquet", ("format",)),
    "xlsx": ("a workbook", ("format", "header", "sheet")),
    "folder": ("a folder of classes", ("encoding",)),
    "frame": ("it stands, with no parsing", ()),
}


def read_table(
    source: Any,
    wanted: Iterable[str | None] = (),
    options: ReadOptions | None = None,
    keep_values: bool = False,
) -> Table:
    """Read a path, a pattern or a frame. `wanted` names help to find the header."""
    request = Request("the frame", options or ReadOptions(), [w for w in wanted if w], keep_values)
    if request.options.format:
        check_choice("format", request.options.format, FORMATS)
    if isinstance(source, str | os.PathLike):
        paths = sources.resolve(str(source))
        tables = [_read_path(path, request) for path in paths]
    else:
        tables = [frames.read_frame(source, request)]
    table = _join(tables, str(source)) if len(tables) > 1 else tables[0]
    if not len(table):
        raise TellwordError(f"{table.name} has no rows of data.")
    table.notices += _unused_options(request.options, tables, table.name)
    return table


def _unused_options(options: ReadOptions, tables: list[Table], name: str) -> list[Notice]:
    kinds = [_KINDS[table.detected["format"]] for table in tables]
    unused = [option for option in vars(options) if not any(option in uses for _, uses in kinds)]
    return options.ignoring(f"{name} is read as {kinds[0][0]}", *unused) if unused else []


def _read_path(path: Path, request: Request) -> Table:
    request = replace(request, name="standard input" if str(path) == "-" else str(path))
    if path.is_dir():
        return folders.read(path, request)
    with sources.open_bytes(path) as stream:
        table = _read_stream(stream, request)
    table.files.append(path)
    return table


def _read_stream(stream: IO[bytes], request: Request) -> Table:
    """The content decides the format, since names mislead and pipes have none."""
    kind, magic = request.options.format, sources.peek(stream, 4)
    if not magic:
        raise TellwordError(f"{request.name} is empty.")
    if kind == "parquet" or (not kind and magic == b"PAR1"):
        return frames.read_parquet(stream, request)
    if kind == "xlsx" or (not kind and magic == b"PK\x03\x04"):
        return sheets.read(stream, request)
    if magic == b"\xd0\xcf\x11\xe0":
        raise TellwordError(f"{request.name} is an old or locked Excel file. Save it as XLSX.")

    encoding = sources.choose_encoding(request.name, stream, request.options.encoding)
    lines = partial(sources.lines, request.name, stream, encoding)
    kind = kind or _text_format(*sources.start_of(stream, encoding))
    if kind == "json":
        table = records.read_array("".join(lines(_WHOLE_FILE)), request)
    elif kind == "jsonl":
        table = records.read_lines(lines(), request)
    elif kind == "text":
        table = records.read_text(lines(), request)
    elif kind == "fasttext":
        table = records.read_fasttext(lines(), request)
    else:
        if kind == "tsv" and not request.options.separator:
            request = replace(request, options=replace(request.options, separator="\t"))
        table = delimited.read(lines, request)
    table.detected["encoding"] = encoding
    if not request.options.encoding and encoding != "utf_8":
        message = f"Read {request.name} as {encoding}. If its text looks wrong, give --encoding."
        table.notices.append(Notice("encoding-detected", message))
    return table


def _text_format(first: str, second: str = "") -> str:
    if first.startswith("[") and (first[1:].lstrip() or second)[:1] in ("{", "]", "["):
        return "json"
    if first.startswith("{") or (second.startswith('{"') and second.endswith("}")):
        return "json" if first == "{" or not second else "jsonl"
    return "fasttext" if "__label__" in first else "csv"


def _join(tables: list[Table], name: str) -> Table:
    first = tables[0]
    for table in tables[1:]:
        if set(map(fold, table.columns)) != set(map(fold, first.columns)):
            raise TellwordError(
                f"{table.name} has the columns {listing(table.columns)}, but {first.name} "
                f"has {listing(first.columns)}. Narrow the pattern."
            )
        for page in table.pages:
            page.rename({column: first.column(column) for column in table.columns})
    kinds = [_kind_of_values(table) for table in tables]
    return Table(
        name,
        first.columns,
        [page for table in tables for page in table.pages],
        first.detected | {"files": len(tables)},
        [notice for table in tables for notice in table.notices],
        first.typed and all(kind == kinds[0] for kind in kinds),
        [path for table in tables for path in table.files],
    )


def _kind_of_values(table: Table) -> Any:
    values = table.pages[0].values.get() if table.pages else None
    return list(values.schema.items()) if isinstance(values, pl.DataFrame) else type(values)


def check_text_size(table: Table, column: str) -> np.ndarray:
    """Returns each text's bytes."""
    sizes = table[column].map(lambda texts: texts.str.len_bytes().fill_null(0))
    long = np.flatnonzero(sizes > limits.TEXT_CHARACTERS)
    for row in long.tolist():
        if len(table[column].gather([row])[0]) > limits.TEXT_CHARACTERS:
            raise TellwordError(
                f"Row {row:,} of {table.name} has a text in {column!r} past the limit of "
                f"{limits.TEXT_CHARACTERS:,} characters. Split it, or remove it."
            )
    return sizes
