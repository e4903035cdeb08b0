"""Typed values as the strings that a CSV file would hold for them, and nested values back."""

import ast
import json
import math
import re
from collections.abc import Iterable
from typing import Any

import polars as pl

# numpy prints an array with no commas, and pandas saves that print to CSV.
_GAP_IN_ARRAY = re.compile(r"""(?<=['"\d.])\s+(?=['"\d-])""")
_HAS_COMMAS = re.compile(r"""['"\d\]}],\s*['"\d\[{-]|^\s*\{|^\[\s*\{""")


def cell(value: Any) -> str | None:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bytes):
        return _decoded(value)
    if isinstance(value, bool | dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=for_json)
    return cell(value.tolist()) if hasattr(value, "tolist") else str(value)


def for_json(value: Any) -> Any:
    """What stands in JSON for a value that JSON has no type for."""
    return value.tolist() if hasattr(value, "tolist") else cell(value)


def _decoded(value: bytes) -> str:
    """Some writers store text as bytes. Any other bytes, such as an id's, stay distinct."""
    return value.decode("utf-8", "backslashreplace")


def string_column(name: str, values: Iterable[Any]) -> pl.Series:
    cells = [value if type(value) is str else cell(value) for value in values]
    try:
        return pl.Series(name, cells, dtype=pl.String)
    except (UnicodeEncodeError, TypeError):  # Half an emoji, as in tweets that were cut short.
        mended = [c and c.encode("utf-8", "replace").decode() for c in cells]
        return pl.Series(name, mended, dtype=pl.String)


def stored_values(column: pl.Series) -> pl.Series:
    """A column of an extension type, such as pandas's periods, as the values that store it."""
    if isinstance(column.dtype, pl.BaseExtension):
        return column.alias("").ext.storage().alias(column.name)
    return column


def as_strings(column: pl.Series) -> pl.Series:
    # polars would take a name such as ^x$ for a pattern, so the work is done without the name.
    values = stored_values(column).alias("")
    if values.dtype.is_nested() or values.dtype in (pl.Binary, pl.Object, pl.Duration):
        return string_column(column.name, values.to_list())
    values = values.fill_nan(None) if values.dtype.is_float() else values
    return values.cast(pl.String).alias(column.name)


def as_cells(column: pl.Series) -> pl.Series:
    """As strings, with null for an empty one."""
    return as_strings(column).alias("").replace("", None).alias(column.name)


def nested_value(text: str | None) -> Any:
    """The list or dict that a cell spells, as JSON or as Python prints it, or else the cell.

    >>> nested_value("['a' 'b']"), nested_value('{"a": true}'), nested_value("[sic]")
    (['a', 'b'], {'a': True}, '[sic]')
    """
    if text is None or text.lstrip()[:1] not in ("[", "{"):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        printed = text if _HAS_COMMAS.search(text) else _GAP_IN_ARRAY.sub(", ", text)
    try:
        value = ast.literal_eval(printed.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
    return sorted(value, key=str) if isinstance(value, set) else value
