"""The files of Stata, SPSS and R, with their value labels. They need the `stats` extra."""

import re
from typing import IO

from tellword.base.errors import TellwordError, require
from tellword.tables import pages
from tellword.tables.formats import r_data
from tellword.tables.formats.frames import typed_table
from tellword.tables.table import Request, Table
from tellword.tables.undeclared_codes import empty_stored_codes

# How each kind of file starts. Stata's older formats start with their version number.
STARTS = {
    "stata": re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01[\x00\x01]"),
    "spss": re.compile(rb"\$FL[23]@"),
    "r": re.compile(rb"RD[AXB][23]\n|X\n\0\0\0[\x02\x03]"),
}


def read(stream: IO[bytes], request: Request, kind: str) -> Table:
    if kind == "r":
        return r_data.read(stream, request)
    library = require("pyreadstat", "stats", f"The file {request.name}")
    # SPSS can declare a code such as 99 to mean a missing value. It is kept for writing back.
    options = {"output_format": "polars"} | ({"user_missing": True} if kind == "spss" else {})
    try:
        frame, about = (library.read_sav if kind == "spss" else library.read_dta)(stream, **options)
    except (library.ReadstatError, library.PyreadstatError, ValueError) as error:
        raise TellwordError(
            f"{request.name} is not a whole {kind} file ({error}). Copy or download it again."
        ) from error
    # Stata can label its missing values, .a to .z, which are read as plain blanks.
    labels = {
        name: {c: n for c, n in own.items() if isinstance(c, str) != frame[name].dtype.is_numeric()}
        for name, own in about.variable_value_labels.items()
    }
    table = typed_table(frame.iter_slices(pages.PAGE_ROWS), request, kind, labels)
    table.origin.has_own_codes = True
    empty_stored_codes(table, about.missing_ranges)
    table.origin.descriptions = {k: v for k, v in about.column_names_to_labels.items() if v}
    return table
