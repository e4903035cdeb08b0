"""Categories and missing values as people write them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import polars as pl

from tellword.tables.table import fold

# What programs write for a missing value: R, pandas, SQL, SAS and spreadsheets.
_PROGRAM_MARKS = [
    *r"na n/a n.a. <na> nan nat null \n .".split(),
    *"#n/a #div/0! #value! #ref! #num! #name? #null! #spill! #calc!".split(),
]
# What people type for one. Among words, each of these could also be a real answer.
_TYPED_MARKS = [*"none nil unknown missing ? - -- – —".split(), "not available", "not applicable"]
_SHORT_NUMBER = re.compile(r"[+-]?\d{1,15}(?:[.,]0{1,2}|\.\d{1,9})?")
_FULL_STOP = re.compile(r"(?<=[^\W\d_])\.$")


def number_or_none(text: str) -> float | None:
    return float(text.replace(",", ".")) if _SHORT_NUMBER.fullmatch(text) else None


def canonical(value: str) -> str:
    """One form for the spellings of a category.

    >>> canonical(" Positive."), canonical("1.0"), canonical("1.10")
    ('positive', '1', '1.10')
    """
    value = _FULL_STOP.sub("", fold(value).replace("−", "-"))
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


def is_missing(column: pl.Series, among_words: bool = False) -> pl.Series:
    """Which cells are empty or hold a mark for a missing value.

    In a column of words, only the marks that programs write count, so `none` stays an answer.

    >>> is_missing(pl.Series(["NA", "none", "3", None]), among_words=True).to_list()
    [True, False, False, True]
    """
    marks = ["", *_PROGRAM_MARKS, *([] if among_words else _TYPED_MARKS)]
    return column.str.strip_chars().str.to_lowercase().is_in(marks).fill_null(True)


def example(column: pl.Series, rows: pl.Series) -> str:
    """The first of the marked rows, as a message names it."""
    row = rows.fill_null(False).arg_true()[0]
    return f"row {row:,} holds {column[row][:40]!r}"
