"""Parquet, with what the source's own metadata said of class names, the index and types."""

import base64
import json
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import IO, Any

import polars as pl

from tellword.tables.table import Table

_SCHEMA = "ARROW:schema"


def write(pages: Iterator[pl.DataFrame], file: IO[bytes], table: Table) -> None:
    metadata = dict(table.origin.metadata) if table.typed else {}
    schema = metadata.pop(_SCHEMA, None)
    if table.typed and table.value_labels and not table.origin.has_own_codes:
        features = {
            name: {"names": list(names.values()), "_type": "ClassLabel"}
            for name, names in table.value_labels.items()
        }
        metadata.setdefault("huggingface", json.dumps({"info": {"features": features}}))
    if (schema or metadata) and find_spec("pyarrow"):
        _write_with_arrow(pages, file, metadata, schema)
    else:
        _write_with_polars(pages, file, metadata)


def _write_with_polars(
    pages: Iterator[pl.DataFrame], file: IO[bytes], metadata: dict[str, str]
) -> None:
    """polars cannot append to a Parquet file, but it can stream several into one."""
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        try:
            for number, page in enumerate(pages):
                paths.append(Path(folder, str(number)))
                page.write_parquet(paths[-1], compression="lz4")
            pl.scan_parquet(paths, glob=False).sink_parquet(file, metadata=metadata or None)
        except pl.exceptions.ComputeError as error:  # polars's word for a full disk.
            raise OSError(str(error)) from error


def _write_with_arrow(
    pages: Iterator[pl.DataFrame], file: IO[bytes], metadata: dict[str, str], stored: str | None
) -> None:
    """pandas and Hugging Face look for metadata in Arrow's schema, where polars cannot put it."""
    import pyarrow as pa
    from pyarrow import parquet

    given = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(stored))) if stored else pa.schema([])
    parts = (page.to_arrow() for page in pages)
    first = next(parts)
    schema = pa.schema([_field(first, field, given) for field in first.schema], metadata)
    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for part in chain([first], parts):
            writer.write_table(part.cast(schema))


def _field(sample: Any, field: Any, given: Any) -> Any:
    """The source's own type for a column, where polars holds it in a type that converts back."""
    import pyarrow as pa

    if given.names.count(field.name) == 1:
        own = given.field(field.name).with_nullable(True)
        # Numbers need no converting, unless shards differed, and then the wider type must stay.
        is_number = pa.types.is_integer(own.type) or pa.types.is_floating(own.type)
        with suppress(pa.ArrowException):
            if not is_number and not pa.types.is_null(own.type):
                sample[field.name].cast(own.type)
                return own
    return field
