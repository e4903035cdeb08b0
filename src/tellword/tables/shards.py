"""Several files as one table."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.shelf import Shelf
from tellword.tables import sources
from tellword.tables.table import Table, fold


@dataclass(frozen=True)
class File:
    path: Path
    name: str  # As messages give it.
    folders: tuple[str, ...]  # Those on its path that the user did not spell out.
    has_siblings: bool
    rows: range | None = None  # Of a Parquet file that is read in several parts.

    @property
    def shard(self) -> str:
        """A name that no other part of the data set has."""
        rows = f"-{self.rows.start:010}" if self.rows else ""
        stem, dot, endings = self.path.name.partition(".")
        return "/".join([*self.folders, stem + rows + dot + endings])


def files_of(source: str) -> list[File]:
    paths, root = sources.resolve(source), sources.root_of(source)
    return [
        File(
            path,
            "standard input" if str(path) == "-" else str(path),
            tuple(path.parent.parts[len(root.parts) if path.is_relative_to(root) else 0 :]),
            len(paths) > 1,
        )
        for path in paths
    ]


def add_partitions(table: Table, folders: tuple[str, ...]) -> None:
    """Spark and Hive leave a column out of the files, and name folders COLUMN=VALUE instead."""
    for folder in folders:
        name, sign, text = map(unquote, folder.partition("="))
        if not (name and sign) or fold(name) in map(fold, table.columns):
            continue
        cell = None if text in ("", "__HIVE_DEFAULT_PARTITION__") else text
        value: Any = int(text) if re.fullmatch(r"0|-?[1-9]\d{0,17}", text) else cell
        table.columns.append(name)
        for page in table.pages:
            page.put(pl.repeat(cell, page.rows, dtype=pl.String, eager=True).alias(name), Shelf())
            if isinstance(values := page.values.get(), pl.DataFrame):
                dtype = pl.Int64 if isinstance(value, int) else pl.String
                page.values.set(values.with_columns(pl.lit(value, dtype).alias(name)))
            elif values is not None:
                page.values.set([record | {name: value} for record in values])


def join(tables: list[Table], name: str) -> Table:
    """A file with no rows is passed over, with a note, whatever its columns."""
    filled = [table for table in tables if len(table)] or tables[:1]
    first = filled[0]
    is_alike = True  # Whether the files' own values can stand in one table.
    for table in filled[1:]:
        if set(map(fold, table.columns)) != set(map(fold, first.columns)):
            raise TellwordError(
                f"{table.name} has the columns {listing(table.columns)}, but {first.name} "
                f"has {listing(first.columns)}. Narrow the pattern."
            )
        own = {fold(column): column for column in first.columns}
        names = {c: c if c in first.columns else own[fold(c)] for c in table.columns}
        for page in table.pages:
            page.rename(names)
        is_alike &= set(table.columns) == set(first.columns)
        is_alike &= table.value_labels == first.value_labels
        is_alike &= type(table.pages[0].values.get()) is type(first.pages[0].values.get())
    notices = [notice for table in filled for notice in table.notices]
    if empty := [table.name for table in tables if not len(table)]:
        message = (
            f"Skipped {len(empty):,} files that have no rows: {listing(empty, 3, longest=200)}."
        )
        notices.append(Notice("files-skipped", message))
    return Table(
        name,
        first.columns,
        [page for table in filled for page in table.pages],
        first.detected | {"files": len(tables)},
        notices,
        first.typed and is_alike,
        [path for table in tables for path in table.files],
        declared={column: kind for table in filled for column, kind in table.declared.items()},
        value_labels=first.value_labels if is_alike else {},
        rare=set.intersection(*(table.rare for table in filled)),
        origin=first.origin,
    )
