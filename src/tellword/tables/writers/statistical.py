"""The files of Stata, SPSS and R. They need the `stats` extra."""

import shutil
import tempfile
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError, require
from tellword.tables.cells import as_strings
from tellword.tables.table import Table

ENDINGS = (".dta", ".sav", ".rds", ".rdata")


def library_for(ending: str) -> Any:
    module = "pyreadstat" if ending in (".dta", ".sav") else "rdata"
    return require(module, "stats", f"Writing a {ending} file")


def write(frame: pl.DataFrame, file: IO[bytes], ending: str, table: Table) -> None:
    library = library_for(ending)
    frame = pl.DataFrame(as_strings(c) if c.dtype.is_nested() else c for c in frame)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data")
        try:
            if ending in (".dta", ".sav"):
                _write_stata_or_spss(library, frame, path, ending, table)
            else:
                _write_r(library, frame, path, ending, table)
        except OSError:
            raise
        except Exception as error:  # Each library raises many kinds for a name or a type it lacks.
            raise TellwordError(
                f"This data does not fit a {ending} file ({error}). Write .parquet or .csv."
            ) from error
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)


def _write_stata_or_spss(
    library: Any, frame: pl.DataFrame, path: Path, ending: str, table: Table
) -> None:
    options = {
        "column_labels": table.origin.descriptions or None,
        "variable_value_labels": table.value_labels if table.typed else None,
    }
    frame = frame.with_columns(pl.col(pl.Boolean).cast(pl.Int32), pl.col(pl.Enum).cast(pl.String))
    if ending == ".dta":
        library.write_dta(frame, path, **options)
    else:
        library.write_sav(frame, path, missing_ranges=table.origin.missing_codes, **options)


def _write_r(library: Any, frame: pl.DataFrame, path: Path, ending: str, table: Table) -> None:
    import pandas as pd

    converter = library.conversion.ConverterFromPythonToR()
    columns = {column.name: _for_r(column) for column in frame}
    data = pd.DataFrame(columns, pd.RangeIndex(1, len(frame) + 1))
    name = table.detected.get("sheet", "data") if table.detected["format"] == "r" else "data"
    kind = "rds" if ending == ".rds" else "rda"
    whole = converter.convert_to_r_data(data if kind == "rds" else {name: data}, file_type=kind)
    # The library writes no dates, so they go in as numbers, and then get R's class for them.
    vectors = (whole.object if kind == "rds" else whole.object.value[0]).value
    for column, vector in zip(frame, vectors, strict=True):
        if column.dtype in (pl.Date, pl.Datetime):
            classes = ["Date"] if column.dtype == pl.Date else ["POSIXct", "POSIXt"]
            vector.attributes = library.conversion.to_r.build_r_list(
                [
                    (
                        converter.convert_to_r_sym("class"),
                        converter.convert_to_r_object(np.array(classes)),
                    )
                ]
            )
            vector.info.attributes = vector.info.object = True
    library.unparser.unparse_file(path, whole, file_type=kind)


def _for_r(column: pl.Series) -> Any:
    import pandas as pd

    if isinstance(column.dtype, pl.Enum):
        return pd.Categorical(column.to_list(), pd.Index(column.dtype.categories, dtype=object))
    if column.dtype == pl.Date:
        return column.cast(pl.Int32).cast(pl.Float64).to_numpy()
    if column.dtype == pl.Datetime:
        return column.dt.epoch("us").to_numpy() / 1e6
    if column.dtype == pl.Boolean:
        return pd.array(column.to_list(), "boolean")
    if column.dtype.is_integer() and (column.abs() < 2**31 - 1).all():
        return pd.array(column.to_list(), "Int32")
    if column.dtype.is_numeric():
        return column.cast(pl.Float64).to_numpy()
    return pd.array(as_strings(column).to_list(), "string[python]")
