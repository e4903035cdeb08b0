"""Whether a column holds numbers, dates or categories. It is decided once, from all its values."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError
from tellword.tables import dates, numbers
from tellword.tables.missing.marks import (
    is_missing,
)
from tellword.tables.table import Table
from tellword.tables.values import example

FEW_VALUES = 12  # Up to this many dates, or numbers among words, are categories.
_NAMES_A_DATE = re.compile(r"(?i)(?:^|[\W_])(?:date|datum|fecha)(?:$|[\W_])")
# 12 kg, 5'8 or EUR 3.50, but not a band such as 18-24, nor a name such as site 12.
_AMOUNT = r"^\s*(?:[~<>≈]?\s*[+-]?\d[\d.,]*\s*[^\d\s.,]|(?:USD|EUR|GBP|CHF|JPY|Rs\.?|kr\.?) ?\d)"
_BAND = r"^\s*\d[\d.,]*\s*(?:[-–]|to)\s*\d"
_SPREADSHEET_DAYS = 20_000, 60_000  # From 1954 to 2064.
_DESCRIPTIONS = {
    "point": "numbers",
    "comma": "numbers with a decimal comma",
    "clear": "dates",
    "day-first": "dates with the day first",
    "month-first": "dates with the month first",
    "compact": "dates such as 20240131",
    "spreadsheet": "dates, as a spreadsheet numbers them",
    "": "categories",
}


@dataclass(frozen=True)
class Scale:
    kind: str  # category, number or date
    form: str = ""  # How the numbers or dates are written: a key of _DESCRIPTIONS.

    def values(self, column: pl.Series) -> np.ndarray:
        """Numbers, or days since 1970, with NaN for each cell that holds none in this form."""
        read = dates.as_days if self.kind == "date" else numbers.as_numbers
        return read(column, self.form)

    def strays(self, column: pl.Series) -> pl.Series:
        """Which cells hold something else, other than a mark for a missing value."""
        return ~is_missing(column) & pl.Series(np.isnan(self.values(column)))


CATEGORY = Scale("category")


def find_scale(column: pl.Series, mark: str | None = None, order: str | None = None) -> Scale:
    """The scale that fits most values. `mark` and `order` settle what the values leave open."""
    distinct = column.filter(~is_missing(column)).unique()
    if len(distinct) > FEW_VALUES and (form := dates.date_form(column, order)):
        return Scale("date", form)
    is_number = numbers.is_number(distinct)
    share = 1.0 if len(distinct) and is_number.all() else numbers.numeric_share(column)
    if share < 0.9 and not (is_number.sum() > FEW_VALUES and is_number.sum() > len(distinct) / 2):
        return CATEGORY
    scale = Scale("number", numbers.decimal_mark(column, mark) or "point")
    if len(distinct) > FEW_VALUES and _NAMES_A_DATE.search(column.name):
        days, (first, last) = Scale("date", "spreadsheet"), _SPREADSHEET_DAYS
        found = scale.values(distinct)
        if ((found > first) & (found < last)).all() and not days.strays(distinct).any():
            return days
    return scale


def refuse_amounts_with_units(column: pl.Series) -> None:
    """As categories, each would have too few rows to adjust for, and their order would be lost."""
    is_amount = column.str.contains(_AMOUNT) & ~column.str.contains(_BAND)
    if column.filter(is_amount).n_unique() > FEW_VALUES and is_amount.sum() > column.count() / 2:
        raise TellwordError(
            f"In {column.name!r}, {example(column, is_amount)}, which looks like an amount with "
            f"its unit. Give plain numbers in one unit, or add --categorical {column.name} if the "
            "values are categories."
        )


def scale_of(table: Table, name: str, keep: np.ndarray) -> Scale:
    """The scale of a table's column, going by the rows marked in `keep`."""
    if table.declared.get(name) == "category":
        return CATEGORY
    return find_scale(kept_cells(table, name, keep), known_mark(table, name), table.options.dates)


def kept_cells(table: Table, name: str, keep: np.ndarray) -> pl.Series:
    """The other rows are emptied and not removed, so that messages name the table's own rows."""
    return table[name].whole().set(pl.Series(~keep), None)


def known_mark(table: Table, name: str) -> str | None:
    """A source that stores numbers as numbers leaves no doubt about its decimal mark."""
    return "point" if table.declared.get(name) == "number" else table.options.decimal


def read_numbers(
    table: Table, name: str, keep: np.ndarray, known: Scale | None = None
) -> np.ndarray:
    """For every row of the table, with NaN for a missing value and in the rows not kept.

    `known` is the column's scale, if it was decided before some rows were dropped.
    """
    column = kept_cells(table, name, keep)
    numbers.check_all_numbers(column, "Mend it, or leave the cell empty." + codes_hint(table, name))
    is_comma = known is not None and known.form == "comma"
    mark = numbers.decimal_mark(column, "comma" if is_comma else known_mark(table, name))
    if mark is None:
        where = f"In {name!r}, {example(column, column.str.contains('.', literal=True))}"
        if table.detected.get("separator") == ";":  # Such files come from where it marks thousands.
            raise TellwordError(
                f"{where}, so the point could mark decimals or thousands. Say which marks "
                "decimals: --decimal point or --decimal comma."
            )
        message = (
            f"{where}, which was read with a decimal point. If the point marks thousands, add "
            "--decimal comma."
        )
        table.notices.append(Notice("column-read", message))
    record(table, name, scale := Scale("number", mark or "point"))
    return scale.values(column)


def codes_hint(table: Table, name: str) -> str:
    has_codes = name in table.value_labels
    return f" For the codes behind its value labels, name {name}.code." if has_codes else ""


def record(table: Table, name: str, scale: Scale) -> None:
    """Put how a column was read into the report, with a note if that took a guess."""
    is_guess = scale.form in ("day-first", "month-first", "compact", "spreadsheet")
    table.record(name, _DESCRIPTIONS[scale.form], is_guess and scale.form != table.options.dates)
    if table.declared.get(name) != "number":
        table.used_options |= {
            option
            for option in ("decimal", "dates")
            if getattr(table.options, option) == scale.form
        }
