"""Qualtrics puts the questions' wording, and then their ids, in rows under its header."""

import re
from collections.abc import Sequence

import polars as pl

from tellword.base.shelf import Shelf
from tellword.tables.table import Table

_ID = re.compile(r"""\{["']ImportId["']:""")
# Its own columns, and their wording. A workbook has no row of ids, so only these show the other.
_WORDINGS = {"ResponseId": "Response ID", "StartDate": "Start Date", "EndDate": "End Date"}


def further_headers(names: Sequence[str], rows: Sequence[Sequence[str | None]]) -> int:
    """How many of the first rows under a header are no data."""
    for count, row in enumerate(rows[:2], start=1):
        if any(_ID.match(cell) for cell in row if cell):
            return count
    return int(any(own in _WORDINGS.items() for own in zip(names, *rows[:1], strict=False)))


def empty_further_headers(table: Table) -> None:
    """In a frame that was loaded with them. They stay rows, so the others keep their numbers."""
    page, names = table.pages[0], table.usual_columns
    if set(names).isdisjoint(_WORDINGS):
        return
    count = further_headers(names, page.frame(names).head(2).rows())
    is_header = pl.int_range(page.rows, eager=True) < count
    for name in names if count else []:
        page.rewrite(name, page.column(name).set(is_header, None), Shelf())
