"""Items with options. Each worker unrolls its own, and one of them groups their hashes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError
from tellword.tables.choice_columns import ChoiceColumns
from tellword.tables.choices.clusters import ItemLikeness, group_items, has_siblings
from tellword.tables.choices.unrolling import grouped, unroll
from tellword.tables.distributed.files import CannotSplit, TableInParts
from tellword.tables.distributed.outline import Outline, add_counts, each_table, numbered
from tellword.tables.grouping import Grouping
from tellword.tables.labelled import Labelled
from tellword.tables.rows import RowFilter

_Unrolled = tuple[Labelled, RowFilter, ItemLikeness]
_Grouped = tuple[Grouping, np.ndarray]  # With `has_siblings`.


def label_options_in_parts(
    source: TableInParts,
    columns: ChoiceColumns,
    coding: str | None,
    group: str | None,
    others: list[str],
) -> Outline:
    """As `label_options`. The preview settles how answers and dialogues are written."""
    try:
        sample, sampled, _ = unroll(source.preview, columns, coding)
    except TellwordError as error:
        raise CannotSplit("a sample of the items does not show how to read them") from error
    assert sample.items
    how, group = (
        (sample.items.coding, sample.items.are_dialogues),
        group and source.preview.column(group),
    )
    others = [*others, *filter(None, [group])]
    unrolled = each_table(source, columns.prompt, others, lambda own: unroll(own, columns, *how))
    parts, ends = numbered(unrolled.map(lambda own: own[0]), source.starts)

    def evidence(own: _Unrolled, start: int) -> tuple[ItemLikeness, pl.Series | None]:
        _, rows, likeness = own
        groups = rows.kept(rows.table.column(group)).alias(group) if group else None
        return likeness._replace(numbers=start + likeness.numbers), groups

    whole = unrolled.map(evidence, source.starts).gathered().map(_group)
    ((notices, units),) = whole.map(lambda own: (own[0].notices, own[0].unit_count)).values()
    grouping = Grouping.of_no_rows(group, notices)
    grouping.unit_count = units
    dealt = whole.map(_dealt, [ends]).shuffled(len(parts))
    counts = unrolled.total(lambda own: own[1].counts, add_counts)
    used = unrolled.total(lambda own: own[0].accounting["used"])
    rows = RowFilter(sampled.table, counts, weights=np.array([used]))
    sample = replace(sample.subset(np.zeros(0, int)), grouping=grouping, accounting=rows.summary())
    return Outline(
        **vars(replace(sample, notices=rows.own_notices() + notices)),
        held=parts.map(lambda data, own: grouped(data, *own[0]), dealt),
        size=ends[-1],
    )


def _group(parts: list[tuple[ItemLikeness, pl.Series | None]]) -> _Grouped:
    each, groups = zip(*parts, strict=True)
    likeness = ItemLikeness(*map(np.concatenate, zip(*each, strict=True)))
    grouping = group_items(likeness, None if groups[0] is None else pl.concat(groups))
    return grouping, has_siblings(likeness.numbers, grouping.clusters)


def _dealt(whole: _Grouped, ends: list[int]) -> Mapping[int, _Grouped]:
    grouping, dealt = whole[0], {}
    pieces = (np.split(own, ends[:-1]) for own in (grouping.clusters, whole[1]))
    for part, (clusters, siblings) in enumerate(zip(*pieces, strict=True)):
        own = Grouping(clusters, clusters, grouping.column, [])
        own.in_company = np.flatnonzero(siblings)
        dealt[part] = own, siblings
    return dealt
