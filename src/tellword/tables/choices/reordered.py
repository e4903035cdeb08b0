"""The user's table with its options in new places, and all that refers to those places in step."""

from dataclasses import replace

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError, listing
from tellword.base.plain import Json
from tellword.base.shelf import Shelf
from tellword.tables.cells import nested_value, string_column
from tellword.tables.choices import options as cells
from tellword.tables.choices.answers import CODINGS, LISTS, place_named
from tellword.tables.choices.order_dependence import follows_order
from tellword.tables.choices.reordering import Moves, Path, Reorderer, families_like
from tellword.tables.labelled import Items
from tellword.tables.pages import RowPage
from tellword.tables.table import Table, is_usable_name

_SAMPLE, _ENOUGH = 2_000, 20


def reorderer_for(
    items: Items, rows: np.ndarray, sizes: np.ndarray, winners: np.ndarray
) -> Reorderer:
    """`rows` are those that may move, and `winners` the places of their chosen options.

    A column that seems to follow the order, in a way that is not known, is refused.
    """
    table, columns = items.table, items.columns
    if items.coding in LISTS:
        raise _cannot_move([str(columns.answer)])
    options = [_path(table, name) for name in columns.options]
    taken = {path[0] for path in options} | {table.column(n) for n in columns.prompt}
    answers = []
    if columns.answer and items.coding not in ("text", None):
        answers.append((_path(table, columns.answer), str(items.coding)))
    taken |= {table.column(str(columns.answer))}
    others = [n for n in table.columns if n not in {*taken, *table.rare} and is_usable_name(n)]
    rows, sizes, winners = rows[:_SAMPLE], sizes[:_SAMPLE], winners[:_SAMPLE]
    samples = {name: table[name].gather(rows).fill_null("").to_list() for name in others}
    if len(options) > 1:
        beside = [n for own in families_like([path[0] for path in options], others) for n in own]
    else:
        lists = map(cells.options_in_list, table[columns.options[0]].gather(rows))
        lengths = [len(own or []) for own in lists]
        beside = [name for name, own in samples.items() if list(map(_length, own)) == lengths]
    # A second column may give the same answer in another way.
    for name in samples if len(rows) >= _ENOUGH and len(set(winners)) > 1 else []:
        for coding in (
            own for own in CODINGS if own not in ("text", *LISTS) and name not in beside
        ):
            places = (place_named(value, coding, columns.options) for value in samples[name])
            if all(place == winner for place, winner in zip(places, winners, strict=True)):
                answers.append(([name], coding))
                break
    reorder = Reorderer(options, answers, beside, table.value_labels)
    left = (table[name].gather(rows) for name in others if name not in reorder.columns)
    if stale := [c.name for c in left if follows_order(c, columns.options, sizes, winners)]:
        raise _cannot_move(stale)
    return reorder


def _cannot_move(names: list[str]) -> TellwordError:
    return TellwordError(
        f"The options cannot be shuffled, since what stands in {listing(names)} seems to follow "
        "their order, and would then be wrong. Leave out --shuffle, or remove those columns."
    )


def _length(text: str) -> int | None:
    return len(value) if isinstance(value := nested_value(text), list) else None


def _path(table: Table, name: str) -> Path:
    if (name := table.column(name)) in table.columns:
        return [name]
    source = table.source_of(name)
    return [source, *name.split(".")[source.count(".") + 1 :]]


def reordered(table: Table, reorder: Reorderer, moves: dict[int, tuple[Moves, int]]) -> Table:
    """`moves` has, for some rows, how their options move and where the winner stood."""
    names, shelf, start, pages = reorder.columns, Shelf(), 0, []

    def changed(records: list[Json]) -> list[Json]:
        for row, record in enumerate(records, start):
            try:
                if row in moves:
                    own = reorder({name: record.get(name) for name in names}, *moves[row])
                    record |= {n: v for n, v in own.items() if n in record or v is not None}
            except (LookupError, TypeError, ValueError) as error:
                raise TellwordError(
                    f"The options in row {row:,} of {table.name} are nested in a way that cannot "
                    "be shuffled. Give them as plain columns or one list, or leave out --shuffle."
                ) from error
        return records

    for page in table.pages:
        values, spelled = page.values.get(), changed(page.frame(names, as_given=True).to_dicts())
        if isinstance(values, list):
            values = changed([dict(record) for record in values])
        elif values is not None:
            records = changed(values.select(n for n in names if n in values.columns).to_dicts())
            values = (
                values.with_columns(_like(values[name], records) for name in records[0])
                if records
                else values
            )
        frame = pl.DataFrame([string_column(n, (own[n] for own in spelled)) for n in names])
        new = replace(RowPage.of(frame, shelf, values), shard=page.shard)
        given = {name: own for name, own in page.given.items() if name not in names}
        pages.append(replace(new, cells=page.cells | new.cells, given=given))
        start += page.rows
    return replace(table, pages=pages)


def _like(column: pl.Series, records: list[Json]) -> pl.Series:
    """In the column's own type, unless that has no room for a value that came from another."""
    values = [record[column.name] for record in records]
    try:
        return pl.Series(column.name, values, column.dtype)
    except (TypeError, pl.exceptions.PolarsError):
        return pl.Series(column.name, values, strict=False)
