"""R's .rds and .RData files. A column that came from one gets its attributes back."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tellword.tables.cells import as_strings
from tellword.tables.formats.r_data import INTEGER64_NA, Vector
from tellword.tables.table import Table

_OF_EACH_ROW = ("names", "dim", "tsp")  # These attributes fit only the rows that were read.


def write(frame: pl.DataFrame, path: Path, ending: str, table: Table) -> None:
    from rdata import conversion, unparser

    columns = [_column(own, table.origin.r_attributes.get(own.name, {})) for own in frame]
    no_row_names = Vector(np.ma.masked_array([0, -len(frame)], [True, False]))
    about = {"names": _texts(*frame.columns), "class": _texts("data.frame")}
    data: Any = Vector(columns, about | {"row.names": no_row_names})
    kind: Any = "rds" if ending == ".rds" else "rda"
    if kind == "rda":
        data = {table.detected.get("sheet", "data") if table.origin.r_attributes else "data": data}
    whole = conversion.convert_python_to_r_data(
        data, constructor_dict={Vector: _built}, file_type=kind
    )
    unparser.unparse_file(path, whole, file_type=kind)


def _built(vector: Vector, converter: Any) -> Any:
    """The values come first, since R numbers its symbols in the order of the file."""
    built = converter.convert_to_r_object(vector.values)
    if vector.attributes:
        built.attributes = converter.convert_to_r_attributes(vector.attributes)
        built.info.attributes, built.info.object = True, "class" in vector.attributes
    return built


def _texts(*texts: str | None) -> Vector:
    return Vector(np.array(texts, object))


def _column(column: pl.Series, given: dict[str, Vector]) -> Vector:
    was_integer64 = "class" in given and "integer64" in given["class"].values
    vector = _vector(column.alias(""), was_integer64)
    vector.attributes |= {name: own for name, own in given.items() if name not in _OF_EACH_ROW}
    if "dim" in given:
        vector.attributes["dim"] = Vector(np.array([len(column), *given["dim"].values[1:]]))
    return vector


def _vector(column: pl.Series, is_integer64: bool) -> Vector:
    if isinstance(column.dtype, pl.Enum):
        factor = {"levels": _texts(*column.dtype.categories), "class": _texts("factor")}
        return Vector(_masked(column.to_physical().cast(pl.Int32) + 1), factor)
    if column.dtype == pl.Date:
        return Vector(_doubles(column.cast(pl.Int32)), {"class": _texts("Date")})
    if column.dtype == pl.Datetime:
        seconds = _doubles(column.dt.epoch("us") / 1e6)
        return Vector(seconds, {"class": _texts("POSIXct", "POSIXt")})
    if column.dtype == pl.Boolean:
        return Vector(_masked(column))
    if column.dtype.is_integer():
        if (
            is_integer64 or (column.cast(pl.Float64).abs() >= 2**53).any()
        ):  # A double cannot hold these.
            bits = column.cast(pl.Int64).fill_null(INTEGER64_NA).to_numpy().view(np.float64)
            return Vector(bits, {"class": _texts("integer64")})
        if (column.cast(pl.Float64).abs() < 2**31 - 1).all():
            return Vector(_masked(column.cast(pl.Int32)))
    return Vector(_doubles(column)) if column.dtype.is_numeric() else _texts(*as_strings(column))


def _masked(column: pl.Series) -> np.ndarray:
    return np.ma.masked_array(column.fill_null(strategy="zero").to_numpy(), column.is_null())


def _doubles(column: pl.Series) -> np.ndarray:
    from rdata.missing import R_FLOAT_NA

    return np.where(column.is_null(), R_FLOAT_NA, column.cast(pl.Float64).to_numpy())
