"""What the command knows of a labelled data set whose rows are on the workers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from tellword.base.parts import Parts
from tellword.base.shelf import Shelf
from tellword.tables.distributed.files import CannotSplit, TableInParts
from tellword.tables.grouping import Grouping
from tellword.tables.labelled import Labelled
from tellword.tables.levels import Levels, levels_of
from tellword.tables.pages import Column, RowPage
from tellword.tables.rows import NoRowLeft
from tellword.tables.table import Table

T = TypeVar("T")


@dataclass
class Outline(Labelled):
    """It has the classes, the counts and the notes of the whole, but no rows."""

    held: Parts[Labelled] = field(kw_only=True)
    size: int = field(kw_only=True)

    @property
    def parts(self) -> Parts[Labelled]:
        return self.held


def each_table(
    source: TableInParts, texts: list[str], others: Iterable[str], read: Callable[[Table], T]
) -> Parts[T]:
    """`read` may change its table. It must take the `texts` as they were taken in the preview."""
    preview = source.preview
    expected = {name: preview.detected["columns"][preview.column(name)] for name in texts}
    others = [name for name in others if preview.has(name)]

    def in_part(given: Table) -> T:
        table = given.copy()
        for name in others:
            table.column(name)  # A dotted name is derived now, while the table may be changed.
        try:
            made = read(table)
        except NoRowLeft:
            raise CannotSplit(f"{table.name} has no usable row") from None
        for name, reading in expected.items():
            if table.detected["columns"][table.column(name)] != reading:
                raise CannotSplit(f"{name!r} holds messages in some files and text in others")
        return made

    return source.parts.map(in_part)


def numbered(parts: Parts[Labelled], starts: list[int]) -> tuple[Parts[Labelled], list[int]]:
    """Each part learns where its rows stand in the whole. Also returns where each part ends."""
    sizes = np.array(parts.map(lambda data: (len(data), len(data.table))).values("Reading"))
    places, rows = (np.cumsum(sizes, axis=0) - sizes).T.tolist()

    def in_part(data: Labelled, start: int, place: int, row: int) -> Labelled:
        source = replace(data.source, first_row=start)
        return replace(
            data,
            table=replace(data.table, first_row=row) if data.items else source,
            items=data.items and replace(data.items, table=source),
            in_whole=place + np.arange(len(data)),
        )

    return parts.map(in_part, starts, places, rows), np.cumsum(sizes[:, 0]).tolist()


def add_counts(first: dict[str, int], second: dict[str, int]) -> dict[str, int]:
    return {key: first.get(key, 0) + second.get(key, 0) for key in first | second}


def levels_in_parts(data: Labelled, name: str) -> Levels:
    """Bands and spellings depend on the whole column, so one worker gathers it."""
    preview = data.table
    bare = replace(preview.copy(), columns=[name], pages=[], derived={}, notices=[])

    def cells(own: Labelled) -> tuple[RowPage, np.ndarray]:
        column = own.table[name].whole().alias(name)
        return RowPage.of(column.to_frame(), Shelf()), own.table.first_row + own.rows

    def find(parts: list[tuple[RowPage, np.ndarray]]) -> tuple[Levels, Table]:
        pages, rows = zip(*parts, strict=True)
        table = replace(bare.copy(), pages=list(pages))
        return levels_of(table, name, np.concatenate(rows)), replace(table, pages=[])

    ((levels, noted),) = data.parts.map(cells).gathered().map(find).values()
    preview.notices += noted.notices
    preview.used_options |= noted.used_options
    preview.record(name, noted.detected["columns"][name])
    return levels


def without_texts(parts: Parts[Labelled]) -> Parts[Labelled]:
    """One part with the labels, facts and groups of all rows. One worker must have room for it."""
    return parts if len(parts) == 1 else parts.map(_numbers).gathered().map(_joined)


def _numbers(data: Labelled) -> Labelled:
    table = Table(data.source.name, [], [], {})
    facts = data.facts | ({"item": data.source.first_row + data.source_rows} if data.items else {})
    items = data.items and replace(data.items, table=table, prompts=Column("", []))
    return replace(data, table=table, texts={}, keys={}, facts=facts, items=items)


def _joined(parts: list[Labelled]) -> Labelled:
    def whole(of: Callable[[Labelled], Any]) -> Any:
        if isinstance(first := of(parts[0]), dict):
            return {key: np.concatenate([of(part)[key] for part in parts]) for key in first}
        return np.concatenate(list(map(of, parts)))

    units = np.unique(whole(lambda part: part.grouping.units), return_inverse=True)[1]
    return replace(
        parts[0],
        rows=np.arange(len(units)),
        labels=whole(lambda part: part.labels),
        facts=whole(lambda part: part.facts),
        grouping=Grouping(whole(lambda part: part.grouping.clusters), units, None, []),
        in_whole=None,
    )
