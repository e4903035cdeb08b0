"""Brings the answers in sheets of `--to-label` back to the rows that they were drawn from."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError
from tellword.base.files import PathLike
from tellword.base.shelf import Shelf
from tellword.tables import guess
from tellword.tables.missing.marks import is_blank
from tellword.tables.reading import read_table
from tellword.tables.table import Table

ROW = "tellword_row"
_SAME = 0.9  # A spreadsheet may have changed the other texts.


def join_sheets(table: Table, paths: Sequence[PathLike], checked: list[str]) -> None:
    """Each of the `checked` columns is filled from the sheets, or added to the table."""
    for path in paths:
        sheet = read_table(path)
        rows = _rows_of(sheet, table)
        for name in checked:
            answers = sheet[name].whole()
            is_new, given = not table.has(name), ~is_blank(answers).to_numpy()
            name = name if is_new else table.column(name)
            cells = (
                pl.Series(name, [None] * len(table), pl.String) if is_new else table[name].whole()
            )
            cells, start, shelf = (
                cells.clone().scatter(rows[given], answers.filter(given)),
                0,
                Shelf(),
            )
            for page in table.pages:
                page.put(cells.slice(start, page.rows), shelf)
                start += page.rows
            table.columns += [name] * is_new
            table.declared.pop(name, None)


def _rows_of(sheet: Table, table: Table) -> np.ndarray:
    numbers = sheet[ROW].whole().str.strip_chars().cast(pl.Float64, strict=False).fill_null(-1)
    rows = numbers.to_numpy().astype(int)
    if rows.min() < 0 or rows.max() >= len(table) or len(np.unique(rows)) < len(rows):
        raise TellwordError(
            f"{ROW} in {sheet.name} must hold different row numbers of {table.name}, from 0 to "
            f"{len(table) - 1:,}, as --to-label wrote them."
        )

    def letters(cells: pl.Series) -> pl.Series:
        return cells.fill_null("").str.replace_all(r"\P{L}", "").str.slice(0, 100)

    for name in (name for name in sheet.columns if table.has(name) and guess.is_prose(sheet, name)):
        if (letters(sheet[name].whole()) == letters(table[name].gather(rows))).sum() < _SAME * len(
            rows
        ):
            raise TellwordError(
                f"The texts in {sheet.name} are not those of the same rows in {table.name}. Give "
                "the data just as it was when --to-label drew them."
            )
    return rows
