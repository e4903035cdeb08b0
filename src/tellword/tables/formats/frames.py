"""Typed sources: Parquet files, data frames and Hugging Face data sets."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import polars as pl

from tellword.base.errors import TellwordError, listing
from tellword.tables import pages
from tellword.tables.formats.records import string_column
from tellword.tables.pages import Page
from tellword.tables.table import Request, Table, check_width


def read_parquet(stream: IO[bytes], request: Request) -> Table:
    # Given a plain file's path, polars reads a part at a time.
    is_plain = getattr(stream, "name", None) == request.name
    source = Path(request.name).resolve() if is_plain else stream.read()
    try:
        scan = pl.scan_parquet(source, glob=False)
        check_width(request.name, len(scan.collect_schema()))
        about = json.loads(pl.read_parquet_metadata(source).get("huggingface", "{}"))
        features = about.get("info", {}).get("features", {})
        names = {k: v["names"] for k, v in features.items() if isinstance(v, dict) and "names" in v}
        parts = scan.collect_batches(chunk_size=pages.PAGE_ROWS // 2)
        return _table(parts, request, "parquet", names)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise TellwordError(
            f"{request.name} is not a whole Parquet file ({error}). Copy or download it again."
        ) from error


def read_frame(source: Any, request: Request) -> Table:
    import narwhals as nw

    names = {}
    if hasattr(source, "with_format"):
        if isinstance(source, dict):
            raise TellwordError(f"Give one split of this data set: {listing(source)}.")
        names = {k: v.names for k, v in source.features.items() if hasattr(v, "names")}
        source = source.with_format("arrow")[:]
    try:
        frame = nw.from_native(source).lazy().collect()
    except (TypeError, ValueError) as error:
        raise TellwordError(
            "The data must be a path, a pandas, polars or Arrow frame with distinct column names, "
            f"or a Hugging Face Dataset. This {type(source).__name__} is not: {error}"
        ) from error
    check_width(request.name, len(frame.columns))
    if not frame.implementation.is_pandas_like():
        return _table(frame.to_polars().iter_slices(pages.PAGE_ROWS), request, "frame", names)
    # Column by column: pandas allows mixed types, and does not always come with pyarrow.
    columns = []
    for column in frame.iter_columns():
        pairs = zip(column.to_list(), column.is_null().to_list(), strict=True)
        values = [None if missing else value for value, missing in pairs]
        plain = {type(value) for value in values if value is not None}
        is_typed = plain in ({int}, {float}, {bool})
        name = str(column.name)
        columns.append(pl.Series(name, values) if is_typed else string_column(name, values))
    return _table(pl.DataFrame(columns).iter_slices(pages.PAGE_ROWS), request, "frame", names)


def _table(
    parts: Iterable[pl.DataFrame], request: Request, kind: str, names: dict[str, list[str]]
) -> Table:
    """`names` are the classes of each ClassLabel column, in which -1 stands for no label."""
    made = []
    for frame in parts:
        columns = []
        for column in frame:
            if column.name in names and column.dtype.is_integer():
                classes = dict(enumerate(names[column.name]))
                column = column.replace_strict(classes, default=None, return_dtype=pl.String)
            columns.append(as_strings(column).replace("", None))
        values = frame if request.keep_values else None
        made.append(Page.of(pl.DataFrame(columns), request.shelf, values))
    titles = list(made[0].cells) if made else []
    return Table(request.name, titles, made, {"format": kind}, typed=request.keep_values)


def as_strings(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        return string_column(column.name, column.to_list())
    return (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
