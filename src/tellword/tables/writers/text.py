"""CSV, TSV and JSON."""

import codecs
import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import polars as pl

from tellword.base.errors import Notice, TellwordError
from tellword.base.files import PathLike
from tellword.base.plain import Json
from tellword.tables.cells import as_strings, for_json
from tellword.tables.table import Table
from tellword.tables.writers.conversions import decimal_mark

# Python's splitlines, which many readers use, would break a record at these.
_LINE_BREAKS = "\x85\u2028\u2029"
_STARTS_A_FORMULA = r"^[=+@\t\r-]"
_NUMBER = r"^[+-][0-9.,]+(?:[eE][+-]?[0-9]+)?$"
_RUNS_SOMETHING = r"^(?:=|[+@-].*[(|!])"
_ENCODING_OF_MARK = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}

Columns = list[pl.Series]


def as_written(column: pl.Series, mark: str = ".") -> pl.Series:
    """The cells that Tellword writes to delimited text. A space keeps a text from being a formula.

    >>> as_written(pl.Series(["=1+1", "- good", "-1.5", "fine"])).to_list()
    [' =1+1', ' - good', '-1.5', 'fine']
    """
    cells = as_strings(column).alias("")
    if column.dtype.is_numeric():
        return cells.str.replace(".", mark, literal=True).alias(column.name)
    is_formula = cells.str.contains(_STARTS_A_FORMULA) & ~cells.str.contains(_NUMBER)
    return (" " + cells).zip_with(is_formula.fill_null(False), cells).alias(column.name)


def write_delimited(
    pages: Iterator[tuple[Columns, Columns]], file: IO[bytes], table: Table, path: PathLike
) -> list[Notice]:
    """Each page has the source's columns and the new ones. Delimited text keeps its dialect."""
    is_copy, formulas = table.detected["format"] == "csv", 0
    mark, encoding = (decimal_mark(table), _encoding(table)) if is_copy else (".", "utf-8")
    separator = _separator(table, path)
    is_bare = is_copy and not table.detected["quoting"] and separator == table.detected["separator"]

    def write(columns: Columns) -> None:
        text = pl.DataFrame(columns).write_csv(
            include_header=False,
            separator=separator,
            line_terminator=table.origin.line_end,
            quote_style="never" if is_bare else "necessary",
        )
        try:
            file.write(text.encode(encoding))
        except UnicodeEncodeError as error:
            raise TellwordError(
                f"{path} would be in {encoding}, as the data is, which cannot hold "
                f"{text[error.start]!r}. Write .parquet, or save the data as UTF-8."
            ) from error

    file.write(table.origin.byte_order_mark)
    for number, (given, added) in enumerate(pages):
        copied, made = (given, added) if is_copy else ([], [*given, *added])
        if not number:
            titles = [table.origin.titles.get(c.name, c.name) or None for c in (*given, *added)]
            header = [pl.Series(str(at), [own], pl.String) for at, own in enumerate(titles)]
            write([*header[: len(copied)], *map(as_written, header[len(copied) :])])
        write([*copied, *(as_written(column, mark) for column in made)])
        formulas += sum(int(c.alias("").str.contains(_RUNS_SOMETHING).sum()) for c in copied)
    message = (
        f"{formulas:,} cells of {table.name} start like a formula, and are copied to {path} "
        "unchanged. To open the data in a spreadsheet, write .xlsx, where they stay text."
    )
    return [Notice("formula-like-text", message)] if formulas else []


def _separator(table: Table, path: PathLike) -> str:
    """The source's own, unless the names ask for a change between CSV and TSV."""
    was_tsv, is_tsv = (".tsv" in Path(name.lower()).suffixes for name in (table.name, str(path)))
    return "\t" if is_tsv else "," if was_tsv else table.detected.get("separator", ",")


def _encoding(table: Table) -> str:
    """One that writes no byte order mark of its own."""
    name = codecs.lookup(table.detected["encoding"]).name.removesuffix("-sig")
    return _ENCODING_OF_MARK.get(table.origin.byte_order_mark, name)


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
