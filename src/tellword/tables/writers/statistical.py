"""The files of Stata, SPSS and R. They need the `stats` extra."""

import shutil
import tempfile
from pathlib import Path
from typing import IO, Any

import polars as pl

from tellword.base.errors import TellwordError, require
from tellword.tables.cells import as_strings
from tellword.tables.table import Table
from tellword.tables.writers import r_data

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
                r_data.write(frame, path, ending, table)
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
    labels = table.value_labels if table.typed else {}
    if ending == ".dta":  # Stata labels only numbers.
        labels = {name: own for name, own in labels.items() if frame[name].dtype.is_numeric()}
    options = {
        "column_labels": table.origin.descriptions or None,
        "variable_value_labels": labels or None,
    }
    frame = frame.with_columns(pl.col(pl.Boolean).cast(pl.Int32), pl.col(pl.Enum).cast(pl.String))
    if ending == ".dta":
        library.write_dta(frame, path, **options)
    else:
        declared = table.origin.missing_codes if table.detected["format"] == "spss" else None
        library.write_sav(frame, path, missing_ranges=declared, **options)
