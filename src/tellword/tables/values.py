"""Categories as people spell them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import polars as pl

from tellword.base.privacy import quoted
from tellword.tables.table import fold

_SHORT_NUMBER = re.compile(r"[+-]?\d{1,15}(?:[.,]0{1,2}|\.\d{1,9})?(?:[eE]\+\d\d)?")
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


def example(column: pl.Series, rows: pl.Series) -> str:
    """The first of the marked rows, as a message names it."""
    row = rows.fill_null(False).arg_true()[0]
    cell = column[row]  # Alone in its cell, a long number is what the message is about.
    shown = quoted(cell, 0, 40) if any(map(str.isalpha, cell)) else cell[:40]
    return f"row {row:,} holds {shown!r}"
