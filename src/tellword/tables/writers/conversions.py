"""What a column needs on its way into another format, so that it still means the same."""

from functools import partial

import polars as pl

from tellword.tables.missing.marks import is_program_mark
from tellword.tables.table import Convert, Table
from tellword.tables.undeclared_codes import is_stored_code

_OWN_ENDINGS = {"csv": (".csv", ".tsv"), "spss": (".sav",), "r": (".rds", ".rdata")}
# No leading zero or plus sign, as in a postcode or a phone number.
_WHOLE = r"-?(?:0|[1-9][0-9]{0,17})"
_FRACTION = r"-?(?:0|[1-9][0-9]{{0,14}})(?:{mark}[0-9]{{1,22}})?(?:[eE][+-][0-9]{{1,2}})?"
_DECIMAL_COMMA = r"^-?[0-9]+,(?:[0-9]{1,2}|[0-9]{4,})$"
_DECIMAL_POINT = _DECIMAL_COMMA.replace("+,", r"+\.")
_MOST_DIGITS = 17  # Any float is spelled in these many.


def conversions(table: Table, ending: str) -> dict[str, Convert]:
    if ending in _OWN_ENDINGS.get(table.detected["format"], ()):
        return {}
    if table.detected["format"] == "csv":
        mark, texts = decimal_mark(table), table.detected.get("columns", {})
        found = {n: _to_numbers(table, n, mark) for n in table.columns if texts.get(n) != "text"}
        return {name: convert for name, convert in found.items() if convert}
    # The other format cannot declare a code to be missing, and would show it as a value.
    codes = table.origin.missing_codes if table.typed else {}
    return dict.fromkeys(codes, lambda values: values.set(is_stored_code(table, values), None))


def decimal_mark(table: Table) -> str:
    """That of a delimited file: as given, as its first rows show, or as goes with its separator."""
    if table.options.decimal:
        return "," if table.options.decimal == "comma" else "."
    first = [table.pages[0].column(name, as_given=True).alias("") for name in table.columns]
    commas, points = (
        sum(cells.str.contains(pattern).sum() for cells in first)
        for pattern in (_DECIMAL_COMMA, _DECIMAL_POINT)
    )
    separator = table.detected["separator"]
    has_comma = commas > points or (commas == points and separator == ";")
    return "," if has_comma and separator != "," else "."  # Among commas, "1,3" may be a list.


def _to_numbers(table: Table, name: str, mark: str) -> Convert | None:
    """None unless every cell is a plain number, and no two spellings would become one."""
    fraction, distinct = _FRACTION.format(mark=pl.escape_regex(mark)), []
    for page in table.pages:
        cells = _without_marks(page.column(name, as_given=True)).drop_nulls().unique()
        if not cells.str.contains(f"^(?:{_WHOLE}|{fraction})$").all():
            return None
        distinct.append(cells)
    if not len(cells := pl.concat(distinct).unique()):
        return None
    if cells.str.contains(f"^{_WHOLE}$").all():
        return partial(_as_numbers, dtype=pl.Int64())
    digits = cells.str.replace_all(r"^[-0.,]+|[eE].*$", "").str.count_matches("[0-9]")
    is_exact = (digits <= _MOST_DIGITS).all() and cells.str.contains(f"^{fraction}$").all()
    convert = partial(_as_numbers, dtype=pl.Float64())
    return convert if is_exact and convert(cells).n_unique() == len(cells) else None


def _without_marks(cells: pl.Series) -> pl.Series:
    cells = cells.alias("")
    return cells.set(is_program_mark(cells), None).str.strip_chars()


def _as_numbers(cells: pl.Series, dtype: pl.DataType) -> pl.Series:
    numbers = _without_marks(cells).str.replace(",", ".", literal=True).cast(dtype)
    return numbers.alias(cells.name)
