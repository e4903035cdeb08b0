"""Which cells hold no value. The more a column's values are like words, the fewer marks count."""

from collections.abc import Callable

import polars as pl

from tellword.tables import limits
from tellword.tables.table import Table
from tellword.tables.values import canonical, number_or_none

# What programs write for a missing value: R, pandas, SQL, SAS and spreadsheets.
_PROGRAM_MARKS = [
    "",
    *r"na n/a n.a. <na> nan nat null \n .".split(),
    *"#n/a #div/0! #value! #ref! #num! #name? #null! #spill! #calc!".split(),
]
# What people type where they do not know the value.
_NOT_KNOWN = [*"unknown missing ? - -- – —".split(), "not available"]
# These are no number and no id, but among words they are an answer like any other.
_NOTHING = ["none", "nil", "not applicable"]
# A survey's code for a missing answer, without its sign: 99, 998, 77 or 999.9, for example.
LONG_CODE = r"(?:9+[6-9]|6{2,}|7{2,}|8{2,}|9{2,}\.9+)"
_LONGEST_MARK = 200  # Bytes.


def _is_among(column: pl.Series, marks: list[str]) -> pl.Series:
    return column.str.strip_chars().str.to_lowercase().is_in(marks).fill_null(True)


def is_blank(column: pl.Series) -> pl.Series:
    return ~column.str.contains(r"\S").fill_null(False)


def is_missing(column: pl.Series) -> pl.Series:
    """Among numbers, dates or the ids of groups, every mark counts.

    >>> is_missing(pl.Series(["NA", "none", "3", None])).to_list()
    [True, True, False, True]
    """
    return _is_among(column, [*_PROGRAM_MARKS, *_NOT_KNOWN, *_NOTHING])


def is_program_mark(column: pl.Series) -> pl.Series:
    """Blank, or what a program writes in place of a blank."""
    return _is_among(column, _PROGRAM_MARKS)


def is_missing_category(column: pl.Series) -> pl.Series:
    """Among arms, or the levels of an outcome or a covariate. `none` is a level there.

    What people type counts only beside two other levels, since `-` can be the opposite of `x`.

    >>> is_missing_category(pl.Series(["low", "none", "unknown", "NA"])).to_list()
    [False, False, True, True]
    """
    marks = _is_among(column, [*_PROGRAM_MARKS, *_NOT_KNOWN])
    others = set(map(canonical, column.filter(~marks).unique()))
    return marks if len(others) > 1 and "+" not in others else is_program_mark(column)


def is_missing_class(labels: pl.Series) -> pl.Series:
    """Among classes that are numbers, or true and false, NA is no class. Among words it is one."""
    marks = is_program_mark(labels)
    others = labels.filter(~marks).unique()
    if marks.sum() == labels.null_count() or not 2 <= len(others) <= limits.CLASSES:
        return labels.is_null()
    keys = map(canonical, others)
    are_codes = all(key in ("true", "false") or number_or_none(key) is not None for key in keys)
    return marks if are_codes else labels.is_null()


def is_unlabelled(labels: pl.Series) -> pl.Series:
    """SNLI writes '-' where its annotators disagreed. Beside '+' it is a class."""
    stripped = labels.str.strip_chars()
    return (stripped == "-").fill_null(False) & (not (stripped == "+").any())


def is_empty_text(texts: pl.Series) -> pl.Series:
    """In a text, NA is a word. Nobody writes a negative code and nothing else.

    >>> is_empty_text(pl.Series(["NA", " -99", "99", "-99 degrees"])).to_list()
    [False, True, False, False]
    """
    return texts.str.contains(rf"^\s*(?:-{LONG_CODE}(?:\.0+)?\s*)?$").fill_null(True)


def is_empty_answer(texts: pl.Series) -> pl.Series:
    """Among a survey's open answers, a mark or a code would otherwise become a theme."""
    is_code = texts.str.contains(rf"^\s*(?:-\d|-?{LONG_CODE})(?:\.0+)?\s*$").fill_null(True)
    return is_code | is_program_mark(texts)


def empty_cells(table: Table, name: str, is_empty: Callable[[pl.Series], pl.Series]) -> bool:
    """Whether any cell now reads as a blank. What is written back stays as it was given.

    `is_empty` gets the column's distinct values, but for those too long to be a mark.
    """
    parts = (part.filter(part.str.len_bytes() <= _LONGEST_MARK) for part in table[name].parts())
    values = pl.concat(part.unique() for part in parts).unique()
    if len(values := values.filter(is_empty(values))):
        table.rewrite(name, lambda cells: cells.set(cells.is_in(values.implode()), None))
    return bool(len(values))
