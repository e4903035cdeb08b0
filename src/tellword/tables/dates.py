"""Dates as people write them. All of a column's values decide the order of day and month."""

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError
from tellword.tables.numbers import in_ascii, is_number
from tellword.tables.values import example

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_NAMED = rf"(?<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_WEEKDAY = r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _MONTH, _YEAR = r"(?<day>\d\d?)", r"(?<month>\d\d?)", r"(?<year>\d{4}|\d\d)(?:$|[ ,t])"
# These spellings can be read in one way only, so a column may mix them.
_CLEAR = [
    rf"^(?<year>\d{{4}})[-/.年] ?{_MONTH}[-/.月] ?{_DAY}(?:$|\D)",
    rf"{_WEEKDAY}{_DAY}(?:st|nd|rd|th|\.)?[ /-]?{_NAMED},?[ /-]?{_YEAR}",
    rf"{_WEEKDAY}{_NAMED}[ -]{_DAY}(?:st|nd|rd|th)?,?[ -](?:\d\d:\S+ (?:\S+ )?)?{_YEAR}",
    rf"^{_DAY}\. ?{_MONTH}\. ?(?<year>\d{{4}})(?:$|[ ,])",
    r"^(?<day>\d\d)\.(?<month>\d\d)\.(?<year>\d\d)(?:$|[ ,])",  # Not a version, such as 2.3.10.
]
_BY_FORM = {
    "day-first": [rf"^{_DAY}[/-]{_MONTH}[/-]{_YEAR}"],
    "month-first": [rf"^{_MONTH}[/-]{_DAY}[/-]{_YEAR}"],
    "compact": [r"^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)(?:\.0+)?$"],
}
_TIME = r"(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))? ?(?<half>[ap]m)?"
_SPREADSHEET_1970 = 25_569  # A spreadsheet's number for the first day of 1970.


def as_days(column: pl.Series, form: str) -> np.ndarray:
    """Days since the start of 1970, with NaN for each value that is no date of this form.

    The time of day is the fraction. A time zone is not converted.

    >>> as_days(pl.Series(["2 Jan 1970 6:00 PM", "03/01/70", "soon"]), "day-first").tolist()
    [1.75, 2.0, nan]
    """
    texts = in_ascii(column).str.to_lowercase()
    if form == "spreadsheet":
        return texts.cast(pl.Float64, strict=False).to_numpy() - _SPREADSHEET_1970
    distinct = texts.unique().drop_nulls()
    days = np.full(len(distinct), np.nan)
    for pattern in [*_BY_FORM.get(form, []), *_CLEAR]:
        if len(left := np.flatnonzero(np.isnan(days))):
            days[left] = _days_by(pattern, distinct.gather(left))
    days += _time_of_day(distinct)
    return texts.replace_strict(distinct, days, default=None, return_dtype=pl.Float64).to_numpy()


def _days_by(pattern: str, texts: pl.Series) -> np.ndarray:
    year, month, day = pl.col("year"), pl.col("month"), pl.col("day")
    likely = pl.when(year < "69").then(pl.lit("20")).otherwise(pl.lit("19"))
    century = pl.when(year.str.len_bytes() == 4).then(pl.lit("")).otherwise(likely)
    month = month.replace({name: str(number) for number, name in enumerate(_MONTHS, start=1)})
    date = (century + year + "-" + month + "-" + day).str.to_date("%Y-%m-%d", strict=False)
    parts = texts.str.extract_groups(pattern).struct.unnest()
    return parts.select(date.cast(pl.Int32).cast(pl.Float64)).to_series().to_numpy()


def _time_of_day(texts: pl.Series) -> np.ndarray:
    hour, minute, second = (
        pl.col(part).cast(pl.Float64).fill_null(0) for part in ("hour", "minute", "second")
    )
    hour = ((hour % 12) + 12 * (pl.col("half") == "pm").cast(pl.Int8)).fill_null(hour)
    parts = texts.str.extract_groups(_TIME).struct.unnest()
    share = (hour / 24 + minute / 1_440 + second / 86_400).clip(0, 1 - 1e-6)
    return parts.select(share).to_series().to_numpy()


def date_form(column: pl.Series, known: str | None = None) -> str | None:
    """The form in which most of these values are dates, or None if they are not.

    `known` settles a column that can be read with the day first and with the month first.
    """
    values = in_ascii(column).drop_nulls().unique(maintain_order=True)
    if values.str.contains(r"^\d{8}(?:\.0+)?$").all():
        return None if np.isnan(as_days(values, "compact")).any() else "compact"
    has_parts = values.str.contains(r"\d.*\D.*\d\d") & ~is_number(values)
    if has_parts.sum() <= len(values) / 2:
        return None
    if not values.str.contains(r"^\d\d?[/-]\d\d?[/-]\d\d").any():
        return "clear" if np.isfinite(as_days(values, "clear")).mean() > 0.5 else None
    by_day, by_month = (as_days(column, form) for form in ("day-first", "month-first"))
    fits_day, fits_month = np.isfinite(by_day), np.isfinite(by_month)
    if (fits_day | fits_month).sum() <= in_ascii(column).count() / 2:
        return None
    only_day, only_month = pl.Series(fits_day & ~fits_month), pl.Series(fits_month & ~fits_day)
    if only_day.any() and only_month.any():
        raise TellwordError(
            f"In {column.name!r}, {example(column, only_day)}, with the day first, but "
            f"{example(column, only_month)}, with the month first. Write them in one order."
        )
    if only_day.any() or only_month.any():
        return "day-first" if only_day.any() else "month-first"
    differs = pl.Series(fits_day & (by_day != by_month))
    if known or not differs.any():
        return known or "day-first"
    other = differs & (column != column.filter(differs)[0])
    beside = f" and {example(column, other)}" if other.any() else ""
    raise TellwordError(
        f"In {column.name!r}, {example(column, differs)}{beside}, so day and month cannot be told "
        "apart. Add --dates day-first or --dates month-first."
    )


def as_text(day: float) -> str:
    """
    >>> as_text(31.5)
    '1970-02-01'
    """
    return str(np.datetime64(int(np.floor(day)), "D"))
