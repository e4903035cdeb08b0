"""Parquet files, with the class names of Hugging Face and the categories of pandas."""

import json
import re
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

import polars as pl

from tellword.base.errors import TellwordError
from tellword.tables import pages
from tellword.tables.formats.frames import ValueLabels, class_names, typed_table
from tellword.tables.table import Request, Table, check_width


def read(stream: IO[bytes], request: Request) -> Table:
    # Given a plain file's path, polars reads a part at a time.
    is_plain = getattr(stream, "name", None) == str(request.path)
    source = Path(stream.name).resolve() if is_plain else stream.read()
    try:
        scan = pl.scan_parquet(source, glob=False)
        check_width(request.name, len(scan.collect_schema()))
        metadata = pl.read_parquet_metadata(source)
        categories = _categories_of_pandas(metadata)
        if categories and request.keep_values and find_spec("pyarrow"):
            scan = scan.cast(_levels(source, categories))
        if request.rows:
            scan = scan.slice(request.rows.start, len(request.rows))
        parts = scan.collect_batches(chunk_size=pages.PAGE_ROWS // 2)
        table = typed_table(parts, request, "parquet", _class_names(metadata), hides_others=True)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise TellwordError(
            f"{request.name} is not a whole Parquet file ({error}). Copy or download it again."
        ) from error
    table.origin.metadata, table.first_row = metadata, request.rows.start if request.rows else 0
    table.declared |= dict.fromkeys(categories, "category")
    return table


def count_rows(path: Path) -> int | None:
    """From the file's footer. None for any other kind of file."""
    try:
        return int(pl.scan_parquet(path.resolve(), glob=False).select(pl.len()).collect().item())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return None


def _categories_of_pandas(metadata: dict[str, str]) -> list[str]:
    columns = json.loads(metadata.get("pandas", "{}")).get("columns", [])
    return [column["field_name"] for column in columns if column["pandas_type"] == "categorical"]


def _levels(source: Path | bytes, names: list[str]) -> dict[Any, Any]:
    """polars forgets the order of a category's levels, and those that no row has."""
    import pyarrow as pa
    from pyarrow import parquet

    file = parquet.ParquetFile(source if isinstance(source, Path) else pa.BufferReader(source))
    stored = file.read(names).unify_dictionaries()
    return {
        name: pl.Enum(column.chunk(0).dictionary.to_pylist())
        for name, column in zip(stored.column_names, stored.columns, strict=True)
        if column.num_chunks and re.match("dictionary<values=(large_)?string", str(column.type))
    }


def _class_names(metadata: dict[str, str]) -> ValueLabels:
    return class_names(
        json.loads(metadata.get("huggingface", "{}")).get("info", {}).get("features", {})
    )
