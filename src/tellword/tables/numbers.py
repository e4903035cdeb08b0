"""Numbers as people write them. All of a column's values decide how each of them is read."""

import sys
import unicodedata
from functools import cache

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError
from tellword.tables.missing.marks import (
    is_missing,
)
from tellword.tables.values import example

_PLAIN = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_COMMA_THOUSANDS = r"[1-9](?:\d{0,2}(?:,\d{3})+|\d?(?:,\d\d)+,\d{3})"  # Or 1,00,000, as in India.
# The two ways to write a number, by their decimal mark.
_FORMS = {
    "point": rf"^(?:{_PLAIN}|[+-]?{_COMMA_THOUSANDS}(?:\.\d*)?)$",
    "comma": r"^[+-]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?(?:[eE][+-]?\d+)?$",
}
_SPACED_THOUSANDS = r"^[+-]?\d{1,3}(?:[ ']\d{3})+(?:[.,]\d*)?$"
_UNIT = r"[\p{Sc}%]"


@cache
def _ascii_signs() -> dict[str, str]:
    """The digits of every script, and the other signs of a number, with their ASCII forms."""
    digits = filter(str.isdecimal, map(chr, range(128, min(0x20000, sys.maxunicode))))
    signs = {"−": "-", "’": "'", "٫": ".", "٬": " ", "٪": "%", "\u200e": "", "\u200f": ""}
    return signs | {digit: str(unicodedata.decimal(digit)) for digit in digits}


def in_ascii(column: pl.Series) -> pl.Series:
    """Stripped, with plain digits and signs, and with null for a missing value."""
    column = column.set(is_missing(column), None)
    if (column.str.len_bytes() != column.str.len_chars()).any():
        # Normalising would turn 10² into 102, so such signs are first made unreadable.
        column = column.str.replace_all(r"\p{No}", "?").str.normalize("NFKC")
        column = column.str.replace_many(_ascii_signs())
    return column.str.strip_chars()


def _bare(column: pl.Series) -> pl.Series:
    """Without a unit before or after it, and without spaces between its thousands."""
    bare = in_ascii(column)
    if not bare.str.contains(r"[^0-9.,eE+-]").any():
        return bare
    bare = bare.str.replace(r"^\((.*)\)$", "-$1").str.replace(rf"\s*{_UNIT}$", "")
    bare = bare.str.replace(rf"^([+-]?)\s*{_UNIT}?\s*", "$1")
    is_spaced = bare.str.contains(_SPACED_THOUSANDS).fill_null(False)
    return bare.str.replace_all("[ ']", "").zip_with(is_spaced, bare)


def is_number(column: pl.Series) -> pl.Series:
    """Null for a missing value."""
    return _bare(column).str.contains("|".join(_FORMS.values()))


def numeric_share(column: pl.Series) -> float:
    """The share of a column's values, missing ones aside, that are written as numbers."""
    found = is_number(column)
    return float(found.sum()) / max(1, found.count())


def check_all_numbers(column: pl.Series, cure: str = "Mend it, or leave the cell empty.") -> None:
    if not (fits := is_number(column)).all():
        other = f", though {example(column, fits)}" if fits.any() else ""
        raise TellwordError(
            f"In {column.name!r}, {example(column, ~fits)}, which is not a number{other}. {cure}"
        )


def decimal_mark(column: pl.Series, known: str | None = None) -> str | None:
    """Whether a point or a comma marks the decimals, in those values that are numbers.

    `known` settles a column whose values all fit both. None means that the point is only likely,
    since every value but zero looks like `1.234`.
    """
    bare = _bare(column)
    point, comma = (bare.str.contains(form).fill_null(False) for form in _FORMS.values())
    _check_one_unit(column.set(~(point | comma), None))
    only_point, only_comma = point & ~comma, comma & ~point
    if only_point.any() and only_comma.any():
        raise TellwordError(
            f"In {column.name!r}, {example(column, only_comma)}, but "
            f"{example(column, only_point)}. Use one decimal mark."
        )
    if only_point.any() or only_comma.any():
        return "point" if only_point.any() else "comma"
    marked = point & bare.str.contains("[.,]")
    if known or not marked.any():
        return known or "point"
    others = point & ~marked & bare.str.contains("[1-9]")
    if not others.any() and not (marked & bare.str.contains(",")).any():
        return None
    others = others if others.any() else marked & (marked.cum_sum() > 1)
    beside = f" and {example(column, others)}" if others.any() else ""
    raise TellwordError(
        f"In {column.name!r}, {example(column, marked)}{beside}, so the mark could stand for "
        "decimals or for thousands. Say which marks decimals: --decimal point or --decimal comma."
    )


def _check_one_unit(column: pl.Series) -> None:
    """A number with no sign is taken to be in the others' currency, but not to be a percentage."""
    units = in_ascii(column).str.extract(_UNIT, 0)
    if not units.count():
        return
    usual = units == units.drop_nulls()[0]
    odd = ~usual.fill_null(False) & column.is_not_null() if (units == "%").any() else ~usual
    if odd.any():
        raise TellwordError(
            f"In {column.name!r}, {example(column, usual)}, but {example(column, odd)}. "
            "Convert them to one unit."
        )


def as_numbers(column: pl.Series, mark: str) -> np.ndarray:
    """Floats, with NaN for each value that is no number with this decimal mark."""
    numbers = _floats(_bare(column), mark)
    if (too_large := numbers.abs() > 1e100).any():
        raise TellwordError(
            f"In {column.name!r}, {example(column, too_large)}, which is too large to compute "
            "with. Rescale it."
        )
    return numbers.to_numpy()


def roughly(column: pl.Series) -> np.ndarray:
    """For a first look, which refuses nothing: each value by whichever decimal mark fits it."""
    bare = _bare(column)
    with_point, with_comma = (_floats(bare, mark).to_numpy() for mark in _FORMS)
    return np.where(np.isnan(with_point), with_comma, with_point)


def _floats(bare: pl.Series, mark: str) -> pl.Series:
    bare = bare.set(~bare.str.contains(_FORMS[mark]).fill_null(False), None)
    marks = {",": ""} if mark == "point" else {".": "", ",": "."}
    return bare.str.replace_many(marks).cast(pl.Float64)


def parse_numbers(column: pl.Series, known: str | None = None) -> np.ndarray:
    """Floats, with NaN for a missing value. `12%` is 12. Any other value is refused.

    >>> parse_numbers(pl.Series(["3,5", "1.200,25", "NA"])).tolist()
    [3.5, 1200.25, nan]
    """
    check_all_numbers(column)
    return as_numbers(column, decimal_mark(column, known) or "point")
