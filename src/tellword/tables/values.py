"""Numbers and categories as people write them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError
from tellword.tables.table import fold

_PLAIN = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_POINT = rf"^(?:{_PLAIN}|[+-]?[1-9]\d{{0,2}}(?:,\d{{3}})+(?:\.\d*)?)$"
_COMMA = r"^[+-]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?(?:[eE][+-]?\d+)?$"
_MISSING = ["", "na", "n/a", "nan", "null", "none", "#n/a", ".", "-"]
_SHORT_NUMBER = re.compile(r"[+-]?\d{1,15}(?:[.,]0{1,2}|\.\d{1,9})?")


def number_or_none(text: str) -> float | None:
    return float(text.replace(",", ".")) if _SHORT_NUMBER.fullmatch(text) else None


def canonical(value: str) -> str:
    """One form for the spellings of a category.

    >>> canonical(" Positive"), canonical("1.0"), canonical("1.10")
    ('positive', '1', '1.10')
    """
    value = fold(value).replace("−", "-")
    number = number_or_none(value)
    return str(int(number)) if number is not None and number.is_integer() else value


def commonest_spellings(counts: Iterable[tuple[str, int]]) -> dict[str, str]:
    """Each canonical value and its commonest spelling; of equals, the first given."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for value, count in counts:
        spellings[canonical(value)][value.strip()] += count
    return {key: found.most_common(1)[0][0] for key, found in spellings.items()}


def is_blank(column: pl.Series) -> pl.Series:
    return ~column.str.contains(r"\S").fill_null(False)


def is_missing_number(column: pl.Series) -> pl.Series:
    return column.str.strip_chars().str.to_lowercase().is_in(_MISSING).fill_null(True)


def _bare(column: pl.Series) -> pl.Series:
    """Without spaces, currency signs and the percent sign, and with a plain minus."""
    bare = (
        column.str.normalize("NFKC")
        .str.replace_all(r"[\s$€£¥%'’]", "")
        .str.replace("−", "-", literal=True)
    )
    return bare.str.replace(r"^\((.*)\)$", "-$1").set(is_missing_number(column), None)


def numeric_share(column: pl.Series) -> float:
    """The share of a column's values, missing ones aside, that are written as numbers."""
    bare = _bare(column).drop_nulls()
    return float((bare.str.contains(_POINT) | bare.str.contains(_COMMA)).sum()) / max(1, len(bare))


def parse_numbers(column: pl.Series) -> np.ndarray:
    """Floats, with NaN for a missing value. `12%` is 12.

    The whole column decides whether a comma marks decimals or thousands.

    >>> parse_numbers(pl.Series(["3,5", "1.200,25", "NA"])).tolist()
    [3.5, 1200.25, nan]
    """
    bare = _bare(column)

    def refuse(rows: pl.Series, problem: str) -> TellwordError:
        row = rows.fill_null(False).arg_true()[0]
        return TellwordError(
            f"Row {row:,} of {column.name!r} holds {column[row][:40]!r}, {problem}"
        )

    point, comma = bare.str.contains(_POINT), bare.str.contains(_COMMA)
    if not (point | comma).all():
        raise refuse(~(point | comma), "which is not a number. Mend it, or leave the cell empty.")
    if not point.all() and not comma.all():
        raise refuse(~point, "but other rows mark decimals with a point. Use one mark.")
    has_comma = bare.str.contains(",", literal=True)
    if point.all() and comma.all() and has_comma.any():
        raise refuse(has_comma, "where the comma may mark decimals or thousands. Save it without.")
    percent = column.str.contains("%", literal=True).filter(bare.is_not_null())
    if percent.any() and not percent.all():
        raise refuse(column.str.contains("%"), "but other rows are not percentages. Use one unit.")
    if not point.all():
        bare = bare.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    numbers = bare.str.replace_all(",", "", literal=True).cast(pl.Float64)
    if (numbers.abs() > 1e100).any():
        raise refuse(numbers.abs() > 1e100, "which is too large to compute with. Rescale it.")
    return numbers.to_numpy()
