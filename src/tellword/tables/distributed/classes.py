"""Rows with classes. The workers count the labels, and the command decides from those counts."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError
from tellword.base.shelf import Shelf
from tellword.tables.distributed.files import CannotSplit, TableInParts
from tellword.tables.distributed.groups import group_in_parts
from tellword.tables.distributed.outline import Outline, add_counts, each_table, numbered
from tellword.tables.label_lists import find_reading
from tellword.tables.labelled import (
    Labelled,
    grouping_notices,
    kept_rows,
    rows_with_text,
    settle_labels,
)
from tellword.tables.labels import Classes
from tellword.tables.messages import read_as_text
from tellword.tables.missing.statuses import holds_statuses
from tellword.tables.pages import RowPage
from tellword.tables.rows import RowFilter
from tellword.tables.table import Table

_MOST_LABELS = 100_000  # Different values, or combinations of them.
_ROWS = "rows\0"
_LISTS = "the labels are lists, tags or several people's answers"
_NUMBERS = "the label is a number, or has very many values"

_WithText = tuple[RowFilter, np.ndarray]


class _Tally(NamedTuple):
    labels: pl.DataFrame  # Each combination of labels, and how many rows with a text have it.
    dropped: dict[str, int]


def label_rows_in_parts(
    source: TableInParts,
    fields: list[str],
    labels: Mapping[str, Classes | str],
    group: str | None,
    others: list[str],
) -> Outline:
    """As `label_rows`. `others` are further columns that will be read."""
    preview, names = source.preview, list(labels)
    if _holds_lists(preview) or any(holds_statuses(preview, name) for name in names):
        raise CannotSplit(_LISTS)
    for name in fields:
        read_as_text(preview, preview.column(name))
    others = [*others, *filter(None, [group])]
    texted = each_table(source, fields, others, lambda table: rows_with_text(table, fields, names))
    tally = texted.total(lambda part: _tally(part[0], names), _added, "Reading")
    rows = _distinct_rows(preview, tally, [n for n in names if isinstance(labels[n], str)])
    classes, notices = settle_labels(rows, labels)
    if any(own.cuts is not None for own in classes.values()):
        raise CannotSplit(_NUMBERS)
    usable = {name: rows.kept(preview.column(name)).unique() for name in names}
    parts, ends = numbered(
        texted.map(lambda part: _labelled(part, fields, usable, classes)), source.starts
    )
    parts, grouping = group_in_parts(parts, ends[-1], fields, group and preview.column(group))
    nothing, notices = np.zeros(0, int), notices + grouping_notices(grouping, labels)
    return Outline(
        *(preview, {name: preview[name] for name in fields}, nothing, {}, nothing, {}),
        *(classes, grouping, rows.summary(), notices),
        held=parts,
        size=ends[-1],
    )


def _holds_lists(table: Table) -> bool:
    return "lists" in table.used_options and table.options.lists != "classes"


def _tally(rows: RowFilter, names: list[str]) -> _Tally:
    labels = pl.DataFrame({name: rows.table[name].whole() for name in names})
    return _summed(labels.with_columns(pl.Series(_ROWS, rows.keep, pl.Int64)), rows.counts)


def _added(first: _Tally, second: _Tally) -> _Tally:
    return _summed(pl.concat([first.labels, second.labels]), add_counts(first[1], second[1]))


def _summed(labels: pl.DataFrame, dropped: dict[str, int]) -> _Tally:
    labels = labels.group_by(labels.columns[:-1], maintain_order=True).sum()
    if len(labels) > _MOST_LABELS:
        raise CannotSplit(_NUMBERS)
    return _Tally(labels, dropped)


def _distinct_rows(preview: Table, tally: _Tally, undecided: list[str]) -> RowFilter:
    """A row for each combination of labels. Notices on this table go to the preview."""
    labels = tally.labels.drop(_ROWS).rename(preview.column)
    table = replace(
        preview, columns=labels.columns, derived={}, pages=[RowPage.of(labels, Shelf())]
    )
    try:
        has_lists = any(find_reading(table, table.column(name)) for name in undecided)
    except TellwordError:  # With no counts to go by, a doubt about lists may be groundless.
        has_lists = True
    if has_lists:
        raise CannotSplit(_LISTS)
    return RowFilter(table, tally.dropped, weights=tally.labels[_ROWS].to_numpy())


def _labelled(
    part: _WithText, fields: list[str], usable: dict[str, pl.Series], classes: dict[str, Classes]
) -> Labelled:
    rows = copy(part[0])
    for name, values in usable.items():
        is_usable = rows.table[name].whole().is_in(values.implode()).fill_null(False)
        rows.keep = rows.keep & is_usable.to_numpy()
    if not rows.keep.any():
        raise CannotSplit(f"{rows.table.name} has no usable row")
    return kept_rows(rows, part[1], fields, classes)
