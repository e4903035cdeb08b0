"""R's .rds and .RData files. They need the `stats` extra."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np

from tellword.base.errors import Notice, TellwordError, listing, require
from tellword.base.plain import Json
from tellword.tables.formats.frames import ValueLabels, read_pandas
from tellword.tables.table import Request, Table, fold
from tellword.tables.undeclared_codes import empty_stored_codes

INTEGER64_NA = np.iinfo(np.int64).min
_SECONDS = {"Date": 86_400, "POSIXct": 1}  # R counts days or seconds from 1970.
_ATOMIC = ("LGL", "INT", "REAL", "STR")


@dataclass
class Vector:
    """Any R value that a data frame needs. Its attributes make it a date, a factor and so on."""

    values: Any
    attributes: dict[str, "Vector"] = field(default_factory=dict)


def read(stream: IO[bytes], request: Request) -> Table:
    rdata = require("rdata", "stats", f"The file {request.name}")
    pandas = require("pandas", "stats", f"The file {request.name}")
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about R's other classes.
            parsed = rdata.parser.parse_data(stream.read())
            found = rdata.conversion.convert(parsed, _constructors(), default_encoding="utf-8")
    except Exception as error:  # The parser has no error type of its own.
        raise TellwordError(
            f"{request.name} is not an R file that can be read ({error}). In R, save its data "
            "frame alone with saveRDS, or write it as CSV."
        ) from error
    objects = found if isinstance(found, dict) else {"": found}
    frames = {str(k): v for k, v in objects.items() if isinstance(v, pandas.DataFrame)}
    chosen = _chosen_frame(frames, request)
    frame, attributes = frames[chosen], _column_attributes(parsed.object, chosen)
    frame = frame.reset_index(drop=_has_plain_row_names(frame))
    table = read_pandas(frame, request, "r", _value_labels(attributes))
    table.origin.has_own_codes, table.origin.r_attributes = True, attributes
    empty_stored_codes(table, {name: _missing_codes(own) for name, own in attributes.items()})
    if chosen:
        table.detected["sheet"] = chosen
    if others := [name for name in frames if name != chosen]:
        message = f"Read the data frame {chosen!r}, not {listing(others)}. Choose with --sheet."
        table.notices.append(Notice("sheet-chosen", message))
    return table


def _constructors() -> dict[Any, Any]:
    """From R's classes to pandas's columns."""
    import pandas as pd
    from rdata.conversion import DEFAULT_CLASS_MAP, dataframe_constructor

    def times(values: Any, attributes: Any) -> Any:
        seconds = next(_SECONDS[kind] for kind in attributes["class"] if kind in _SECONDS)
        moments = pd.to_datetime(pd.Series(values, dtype=float) * seconds, unit="s")
        return (moments if seconds == 1 else moments.dt.date).array

    def integers(values: Any, attributes: Any) -> Any:
        """The bit64 package keeps an integer in the bytes of a double."""
        whole = np.asarray(values, np.float64).view(np.int64)
        return pd.arrays.IntegerArray(whole, whole == INTEGER64_NA)

    def frame(columns: Any, attributes: Any) -> Any:
        flat = {new: own for name in columns for new, own in _vectors(name, columns[name])}
        return dataframe_constructor(flat, attributes)

    own = dict.fromkeys(_SECONDS, times) | {"integer64": integers, "data.frame": frame}
    return {**DEFAULT_CLASS_MAP, **own}


def _vectors(name: str, column: Any) -> Iterator[tuple[str, Any]]:
    """A column can be a matrix, as `scale()` returns one. R's write.csv parts it likewise."""
    column = np.asarray(column) if hasattr(column, "coords") else column  # It has names.
    if not (isinstance(column, np.ndarray) and column.ndim == 2):
        yield name, column
    elif column.shape[1] == 1:
        yield name, column[:, 0]
    else:
        yield from ((f"{name}.{place}", own) for place, own in enumerate(column.T, start=1))


def _pairs(pairlist: Any) -> Iterator[tuple[str, Any]]:
    """The library's conversion drops attributes, so they are taken from what it parsed."""
    from rdata.conversion import convert

    while pairlist is not None and pairlist.info.type.name == "LIST":
        yield str(convert(pairlist.tag, default_encoding="utf-8")), pairlist.value[0]
        pairlist = pairlist.value[1]


def _attributes(parsed: Any) -> dict[str, Vector]:
    from rdata.conversion import convert

    def vector(own: Any) -> Vector:
        is_text = own.info.type.name == "STR"
        values = [convert(each, default_encoding="utf-8") for each in own.value] if is_text else []
        return Vector(np.array(values, object) if is_text else own.value, _attributes(own))

    pairs = _pairs(parsed.attributes)
    return {name: vector(own) for name, own in pairs if own.info.type.name in _ATOMIC}


def _column_attributes(parsed: Any, chosen: str) -> dict[str, dict[str, Vector]]:
    if chosen and parsed.info.type.name == "LIST":
        parsed = dict(_pairs(parsed))[chosen]
    elif chosen:  # An .rds file that holds a list of data frames.
        parsed = parsed.value[list(_attributes(parsed)["names"].values).index(chosen)]
    columns = zip(_attributes(parsed)["names"].values, parsed.value, strict=True)
    return {str(n): _attributes(own) for n, own in columns if own.info.type.name in _ATOMIC}


def _value_labels(attributes: dict[str, dict[str, Vector]]) -> ValueLabels:
    """Those of the haven package."""
    return {
        name: dict(zip(labels.values.tolist(), labels.attributes["names"].values, strict=True))
        for name, own in attributes.items()
        if (labels := own.get("labels")) and "names" in labels.attributes
    }


def _missing_codes(attributes: dict[str, Vector]) -> list[Json]:
    values, bounds = (attributes.get(key, Vector([])).values for key in ("na_values", "na_range"))
    ranges = [(value, value) for value in values] + [tuple(bounds)] * bool(len(bounds))
    return [{"lo": low, "hi": high} for low, high in ranges]


def _has_plain_row_names(frame: Any) -> bool:
    return [str(name) for name in frame.index] == [str(n + 1) for n in range(len(frame))]


def _chosen_frame(frames: Mapping[str, Any], request: Request) -> str:
    if not frames:
        raise TellwordError(f"{request.name} holds no data frame. Save one with saveRDS.")
    if (asked := request.options.sheet) is not None:
        if asked not in frames:
            raise TellwordError(f"{request.name} has no data frame {asked!r}: {listing(frames)}.")
        return asked
    wanted = set(map(fold, request.wanted))
    fitting = [name for name, f in frames.items() if wanted <= {fold(str(c)) for c in f.columns}]
    return (fitting or list(frames))[0]
