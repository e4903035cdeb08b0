"""Numbers that stand for a missing value: those that are declared, and those that are not."""

import re
import shlex
from collections.abc import Iterator
from functools import partial, reduce
from operator import or_

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError
from tellword.base.plain import Json
from tellword.options.declaring import Names, comma_list
from tellword.tables import numbers
from tellword.tables.missing.marks import LONG_CODE, empty_cells, is_missing
from tellword.tables.table import Table, fold, is_usable_name
from tellword.tables.values import canonical

_CODE = re.compile(rf"-?{LONG_CODE}|-\d|[789]")
_MOST_CODES = 5  # At one end of a scale.
_REPEATED = 3  # The rows from which a value is no single outlier.


def _declared(entries: Names, name: str) -> set[str]:
    """Of entries such as `-99` and `age=99`, the values that hold for this column."""
    parts = (entry.rpartition("=") for entry in comma_list(entries))
    return {canonical(value) for column, _, value in parts if fold(column) in ("", fold(name))}


def empty_declared_codes(table: Table) -> None:
    """A code can also be named by the number behind a value label."""
    for name in filter(is_usable_name, table.usual_columns if table.options.missing else []):
        codes, labels = _declared(table.options.missing, name), table.value_labels.get(name, {})
        codes |= {canonical(label) for code, label in labels.items() if str(code) in codes}
        if codes and empty_cells(table, name, partial(_is_among, codes)):
            table.used_options.add("missing")


def empty_stored_codes(table: Table, ranges: dict[str, list[Json]]) -> None:
    """The codes that a file itself declares, as ranges from `lo` to `hi`."""
    table.origin.missing_codes = {name: own for name, own in ranges.items() if own}
    for name in table.origin.missing_codes:
        empty_cells(table, name, partial(_spell_stored_codes, table, name))


def _spell_stored_codes(table: Table, name: str, cells: pl.Series) -> pl.Series:
    codes = cells.replace(
        {own: str(code) for code, own in table.value_labels.get(name, {}).items()}
    )
    is_number = table.declared.get(name) == "number"
    return is_stored_code(table, codes.cast(pl.Float64 if is_number else pl.String).alias(name))


def is_stored_code(table: Table, values: pl.Series) -> pl.Series:
    """`values` are a column of the table, in its own type."""
    ranges = table.origin.missing_codes[values.name]
    inside = ((values >= own["lo"]) & (values <= own["hi"]) for own in ranges)
    return reduce(or_, inside).fill_null(False)


def _is_among(codes: set[str], values: pl.Series) -> pl.Series:
    spelled = zip(map(canonical, values), map(_spelled, numbers.roughly(values)), strict=True)
    is_code = [text in codes or (number in codes and number != "nan") for text, number in spelled]
    return pl.Series(is_code, dtype=pl.Boolean)


def refuse_undeclared_codes(
    table: Table, name: str, are_amounts: bool, weights: np.ndarray | None = None
) -> None:
    """Only the user knows whether such a number is real, and either guess could be far off.

    `are_amounts` is false for classes and ids. `weights` are the rows that each row stands for.
    """
    cells = table[name].whole()
    frame = pl.DataFrame(
        {"cell": cells, "rows": np.ones(len(cells)) if weights is None else weights}
    )
    cells, rows = frame.filter(~is_missing(cells)).group_by("cell").sum()
    values = numbers.roughly(cells)
    is_number = np.isfinite(values)
    distinct, places = np.unique(values[is_number], return_inverse=True)
    counts = np.bincount(places, rows.to_numpy()[is_number])
    if is_number.sum() >= len(cells) / 2:
        found = codes_among(distinct, counts, are_amounts)
    else:  # Among words, a number needs no scale to stand out from.
        found = [value for value in distinct.tolist() if value < -9 and _looks_like_code(value)]
    real = _declared(table.options.not_missing, name)
    if any(_spelled(value) in real for value in found):
        table.used_options.add("not_missing")
    if not (codes := [value for value in found if _spelled(value) not in real]):
        return
    spelled = list(map(_spelled, codes))
    # A negative code is seldom real in another column, but 99 may be someone's age.
    entries = [code if code[0] == "-" else shlex.quote(f"{name}={code}") for code in spelled]
    raise TellwordError(
        f"In {name!r}, {counts[np.isin(distinct, codes)].sum():,.0f} rows hold "
        f"{' or '.join(spelled)}, which stands apart from the other values like a code for a "
        f"missing one. If it is one, add {' '.join(f'--missing {entry}' for entry in entries)}. "
        f"If it is a real value, add {' '.join(f'--not-missing {entry}' for entry in entries)}."
    )


def codes_among(values: np.ndarray, counts: np.ndarray, are_amounts: bool) -> list[float]:
    """Of distinct values in rising order, those at either end that are off the others' scale.

    >>> codes_among(np.array([-99.0, 1, 2, 3, 4, 5, 9]), np.full(7, 10), are_amounts=True)
    [-99.0, 9.0]
    >>> codes_among(np.array([-2.0, -1, 1, 2]), np.full(4, 10), are_amounts=True)
    []
    """
    for is_end in _ends(len(values)):
        if _is_off_scale(values, counts, is_end, are_amounts):
            others = codes_among(values[~is_end], counts[~is_end], are_amounts)
            return sorted([*values[is_end].tolist(), *others])
    return []


def _ends(size: int) -> Iterator[np.ndarray]:
    """Marks for the few lowest values and the few highest, which leave a scale of at least two."""
    for count in range(1, min(_MOST_CODES, size - 2) + 1):
        yield np.arange(size) < count
        yield np.arange(size) >= size - count


def _is_off_scale(
    values: np.ndarray, counts: np.ndarray, is_end: np.ndarray, are_amounts: bool
) -> bool:
    end, scale, is_repeated = values[is_end], values[~is_end], counts[is_end].sum() >= _REPEATED
    gap, width = max(scale[0] - end[-1], end[0] - scale[-1]), np.ptp(scale)
    if not all(map(_looks_like_code, end)):
        # Doses that grow tenfold, or a long tail of single rows, must not pass for codes.
        return bool(is_repeated and len(end) == 1 and len(scale) >= 5 and gap > 10 * width)
    is_only_negative = end[-1] < 0 <= scale[0]
    if np.abs(end).min() > 9:
        if is_only_negative or gap > (3 * width if are_amounts else width):
            return True
    elif values[0] == -values[-1] or not (are_amounts or is_only_negative):
        return False  # A scale from -2 to 2 may lack its middle, and classes may skip a number.
    elif is_only_negative and is_repeated and len(scale) >= 4:
        # A scale's own tail thins out, where a code piles up.
        return bool(counts[is_end].sum() > 2 * counts[values == 0].sum())
    return bool(are_amounts and is_repeated and gap > 1.5 * np.median(np.diff(scale)))


def _looks_like_code(value: float) -> bool:
    return bool(_CODE.fullmatch(_spelled(value)))


def _spelled(value: float) -> str:
    return f"{value:.15g}"
