"""The files of Stata, SPSS and R, with their value labels. They need the `stats` extra."""

import re
import warnings
from collections.abc import Mapping
from typing import IO, Any

import polars as pl

from tellword.base.errors import Notice, TellwordError, listing, require
from tellword.tables import pages
from tellword.tables.formats.frames import read_pandas, typed_table
from tellword.tables.table import Request, Table, fold

# How each kind of file starts. Stata's older formats start with their version number.
STARTS = {
    "stata": re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01[\x00\x01]"),
    "spss": re.compile(rb"\$FL[23]@"),
    "r": re.compile(rb"RD[AXB][23]\n|X\n\0\0\0[\x02\x03]"),
}
_R_SECONDS = {"Date": 86_400, "POSIXct": 1}  # R counts days or seconds from 1970.


def read(stream: IO[bytes], request: Request, kind: str) -> Table:
    return _read_r(stream, request) if kind == "r" else _read_stata_or_spss(stream, request, kind)


def _read_stata_or_spss(stream: IO[bytes], request: Request, kind: str) -> Table:
    library = require("pyreadstat", "stats", f"The file {request.name}")
    # SPSS can declare a code such as 99 to mean a missing value. It is kept for writing back.
    options = {"output_format": "polars"} | ({"user_missing": True} if kind == "spss" else {})
    try:
        frame, about = (library.read_sav if kind == "spss" else library.read_dta)(stream, **options)
    except (library.ReadstatError, library.PyreadstatError, ValueError) as error:
        raise TellwordError(
            f"{request.name} is not a whole {kind} file ({error}). Copy or download it again."
        ) from error
    labels = {
        name: {int(c) if isinstance(c, float) and c.is_integer() else c: n for c, n in own.items()}
        for name, own in about.variable_value_labels.items()
    }
    table = typed_table(frame.iter_slices(pages.PAGE_ROWS), request, kind, labels)
    for name, ranges in about.missing_ranges.items():
        is_missing = pl.any_horizontal(
            pl.col(name).is_between(pl.lit(each["lo"]), pl.lit(each["hi"])) for each in ranges
        )
        flags = frame.select(is_missing.fill_null(False)).iter_slices(pages.PAGE_ROWS)
        for page, part in zip(table.pages, flags, strict=True):
            page.put(page.column(name).set(part.to_series(), None), request.shelf)
    table.origin.has_own_codes = True
    table.origin.missing_codes = about.missing_ranges
    table.origin.descriptions = {k: v for k, v in about.column_names_to_labels.items() if v}
    return table


def _read_r(stream: IO[bytes], request: Request) -> Table:
    rdata = require("rdata", "stats", f"The file {request.name}")
    pandas = require("pandas", "stats", f"The file {request.name}")

    def times(values: Any, attributes: Any) -> Any:
        seconds = next(_R_SECONDS[kind] for kind in attributes["class"] if kind in _R_SECONDS)
        moments = pandas.to_datetime(pandas.Series(values, dtype=float) * seconds, unit="s")
        return (moments if seconds == 1 else moments.dt.date).array

    def labelled(values: Any, attributes: Any) -> Any:
        """The haven package's value labels become a factor."""
        codes = attributes.get("labels")
        if codes is None:
            return values
        names = dict(zip(codes.values.tolist(), codes[codes.dims[0]].values.tolist(), strict=True))
        column = pandas.Series(values, dtype=object)
        return column.map(lambda code: names.get(code, code)).array

    classes = dict.fromkeys(_R_SECONDS, times) | {"haven_labelled": labelled}
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about R's other classes.
            parsed = rdata.parser.parse_data(stream.read())
            found = rdata.conversion.convert(
                parsed, {**rdata.conversion.DEFAULT_CLASS_MAP, **classes}, default_encoding="utf-8"
            )
    except Exception as error:  # The parser has no error type of its own.
        raise TellwordError(
            f"{request.name} is not an R file that can be read ({error}). In R, save its data "
            "frame alone with saveRDS, or write it as CSV."
        ) from error
    objects = found if isinstance(found, dict) else {"": found}
    frames = {str(k): v for k, v in objects.items() if isinstance(v, pandas.DataFrame)}
    chosen = _chosen_frame(frames, request)
    table = read_pandas(
        frames[chosen].reset_index(drop=_has_plain_row_names(frames[chosen])), request, "r"
    )
    if chosen:
        table.detected["sheet"] = chosen
    if others := [name for name in frames if name != chosen]:
        message = f"Read the data frame {chosen!r}, not {listing(others)}. Choose with --sheet."
        table.notices.append(Notice("sheet-chosen", message))
    return table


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
