"""The one way in for tables."""

import codecs
import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO, Any

import numpy as np

from tellword.base.errors import Notice, TellwordError, check_choice
from tellword.options.declaring import check_values
from tellword.options.reading import ReadOptions
from tellword.tables import limits, shards, sources
from tellword.tables.formats import (
    delimited,
    folders,
    frames,
    parquet,
    records,
    sheets,
    statistical,
    surveys,
)
from tellword.tables.table import Request, Table
from tellword.tables.undeclared_codes import empty_declared_codes

FORMATS = (
    "csv",
    "tsv",
    "jsonl",
    "json",
    "parquet",
    "xlsx",
    "fasttext",
    "text",
    *statistical.STARTS,
)
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WHOLE_FILE = 2**31  # A JSON array is often one line.
_OPTIONS_FOR_FILES = ("format", "encoding", "separator", "quoting", "header", "sheet")
# Each kind of source as a message names it, and the options of reading that it has a use for.
_KINDS = {
    "csv": ("delimited text", ("format", "encoding", "separator", "quoting", "header")),
    "jsonl": ("JSON Lines", ("format", "encoding")),
    "json": ("JSON", ("format", "encoding")),
    "fasttext": ("fastText lines", ("format", "encoding")),
    "text": ("plain lines", ("format", "encoding")),
    "parquet": ("Parquet", ("format",)),
    "xlsx": ("a workbook", ("format", "header", "sheet")),
    "stata": ("a Stata file", ("format",)),
    "spss": ("an SPSS file", ("format",)),
    "r": ("an R file", ("format", "sheet")),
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
    request = request_for(wanted, options, keep_values)
    if isinstance(source, str | os.PathLike):
        tables = [read_file(file, request) for file in shards.files_of(str(source))]
        return one_table(tables, str(source), request.options)
    return one_table([frames.read_frame(source, request)], request.name, request.options)


def request_for(
    wanted: Iterable[str | None], options: ReadOptions | None, keep_values: bool
) -> Request:
    request = Request("the frame", options or ReadOptions(), [w for w in wanted if w], keep_values)
    check_values(request.options)
    if request.options.format:
        check_choice("format", request.options.format, FORMATS)
    return request


def one_table(tables: list[Table], name: str, options: ReadOptions) -> Table:
    table = shards.join(tables, name) if len(tables) > 1 else tables[0]
    table.options = options
    if not len(table):
        raise TellwordError(f"{table.name} has no rows of data.")
    table.notices += _unused_options(options, tables, table.name)
    surveys.empty_further_headers(table)
    empty_declared_codes(table)
    return table


def _unused_options(options: ReadOptions, tables: list[Table], name: str) -> list[Notice]:
    kinds = [_KINDS[table.detected["format"]] for table in tables if len(table)]
    unused = [
        option for option in _OPTIONS_FOR_FILES if not any(option in uses for _, uses in kinds)
    ]
    return options.ignoring(f"{name} is read as {kinds[0][0]}", *unused) if unused else []


def read_file(file: shards.File, request: Request) -> Table:
    request = replace(request, name=file.name, path=file.path, rows=file.rows)
    if file.path.is_dir():
        return folders.read(file.path, request)
    with sources.open_bytes(file.path) as stream:
        is_empty_shard = file.has_siblings and not sources.peek(stream, 1)
        table = Table(file.name, [], [], {}) if is_empty_shard else _read_stream(stream, request)
    table.files.append(file.path)
    shards.add_partitions(table, file.folders)
    for page in table.pages:
        page.shard = file.shard
    return table


def _read_stream(stream: IO[bytes], request: Request) -> Table:
    """The content decides the format, since names mislead and pipes have none."""
    kind, magic = request.options.format, sources.peek(stream, 16)
    if not magic:
        raise TellwordError(f"{request.name} is empty.")
    if kind == "parquet" or (not kind and magic.startswith(b"PAR1")):
        return parquet.read(stream, request)
    if kind == "xlsx" or (not kind and magic.startswith(b"PK\x03\x04")):
        return sheets.read(stream, request)
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise TellwordError(f"{request.name} is an old or locked Excel file. Save it as XLSX.")
    for name, start in statistical.STARTS.items():
        if kind == name or (not kind and start.match(magic)):
            return statistical.read(stream, request, name)
    if request.name.lower().endswith(".spacy"):
        raise TellwordError(
            f"{request.name} is spaCy's binary DocBin, which only spaCy can open. Save each "
            "document's text and cats as a line of JSON; docs/input.md shows how."
        )

    encoding = sources.choose_encoding(request.name, stream, request.options.encoding)
    lines = partial(sources.lines, request.name, stream, encoding)
    if not kind:
        with closing(lines(_WHOLE_FILE)) as text:
            kind = _text_format(*islice(filter(None, map(str.strip, text)), 2))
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
        table.origin.byte_order_mark = next(filter(magic.startswith, _BYTE_ORDER_MARKS), b"")
    table.detected["encoding"] = encoding
    if not request.options.encoding and encoding != "utf_8":
        message = f"Read {request.name} as {encoding}. If its text looks wrong, give --encoding."
        table.notices.append(Notice("encoding-detected", message))
    return table


def _text_format(first: str = "", second: str = "") -> str:
    if first.startswith("[") and (first[1:].lstrip() or second)[:1] in ("{", "]", "["):
        return "json"
    if first.startswith("{") or (second.startswith('{"') and second.endswith("}")):
        return "json" if first == "{" or not second else "jsonl"
    return "fasttext" if "__label__" in first else "csv"


def check_text_size(table: Table, column: str) -> np.ndarray:
    """Returns each text's bytes."""
    sizes = table[column].map(lambda texts: texts.str.len_bytes().fill_null(0))
    long = np.flatnonzero(sizes > limits.TEXT_CHARACTERS)
    for row in long.tolist():
        if len(table[column].gather([row])[0]) > limits.TEXT_CHARACTERS:
            raise TellwordError(
                f"Row {table.first_row + row:,} of {table.name} has a text in {column!r} past the "
                f"limit of {limits.TEXT_CHARACTERS:,} characters. Split it, or remove it."
            )
    return sizes
