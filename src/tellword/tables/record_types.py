"""Types for the columns of JSON records and of sheets, in which each cell has a type of its own."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from tellword.base.plain import Json
from tellword.base.shelf import Stored
from tellword.tables.cells import string_column

# The first type that fits all of a column's values is its type.
_TYPES: list[tuple[Any, set[type]]] = [
    (pl.String(), {str}),
    (pl.Boolean(), {bool}),
    (pl.Int64(), {int}),
    (pl.Float64(), {int, float}),
    (pl.Date(), {datetime.date}),
    (pl.Datetime("us"), {datetime.date, datetime.datetime}),
    (pl.Time(), {datetime.time}),
    (pl.Duration("us"), {datetime.timedelta}),
]


def find(names: list[str], pages: Sequence[Stored[Any]]) -> dict[str, pl.DataType]:
    """A column of mixed values gets no type, and is written as text."""
    kinds: dict[str, set[type]] = defaultdict(set)
    huge: set[str] = set()  # These hold whole numbers that a float, or even 64 bits, cannot.
    for page in pages:
        for record in page.get():
            for name, value in record.items():
                if value is not None:
                    kinds[name].add(type(value))
                    if type(value) is int and abs(value) >= 2**53:
                        huge.add(name)
                        kinds[name].add(object if abs(value) >= 2**63 else int)
    found = {}
    for name in names:
        if kinds[name] and kinds[name] <= {list, dict}:
            dtype = _nested_type(name, pages)
        else:
            dtype = next((dtype for dtype, fits in _TYPES if kinds[name] <= fits), None)
        if dtype is not None and not (name in huge and dtype == pl.Float64):
            found[name] = dtype
    return found


def _nested_type(name: str, pages: Sequence[Stored[Any]]) -> Any:
    """The type that holds every list or record of a column exactly, if there is one."""
    empty = []
    with suppress(TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        for page in pages:
            values = [record.get(name) for record in page.get()]
            typed = string_column("", values).str.json_decode(infer_schema_length=None)
            empty.append(typed.clear().to_frame())
        dtype = pl.concat(empty, how="vertical_relaxed").dtypes[0]
        if "Struct({})" in str(dtype):  # Parquet cannot hold a record with no keys.
            return None
        for page in pages:
            if column(name, page.get(), dtype).to_list() != [r.get(name) for r in page.get()]:
                return None
        return dtype
    return None


def column(name: str, records: list[Json], dtype: Any) -> pl.Series:
    values = [record.get(name) for record in records]
    if dtype == pl.String or dtype.is_nested():
        cells = string_column(name, values)
        return cells if dtype == pl.String else cells.alias("").str.json_decode(dtype).alias(name)
    return pl.Series(name, values, dtype, strict=False)
