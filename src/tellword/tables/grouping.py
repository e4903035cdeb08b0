"""Which rows belong together: those of one group, and copies of one text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, Self, TypeVar

import numpy as np
import polars as pl

from tellword.base.errors import Notice
from tellword.stats.folds import codes, connect, joint_keys, scramble
from tellword.tables.missing.marks import (
    is_missing,
)

T = TypeVar("T")
FEW_CLUSTERS = 30


@dataclass
class Grouping:
    clusters: np.ndarray  # Tests and standard errors are clustered by these codes.
    units: np.ndarray  # Rows of one unit share a fold: a cluster, joined by identical texts.
    column: str | None
    notices: list[Notice]

    @cached_property
    def in_company(self) -> np.ndarray:
        """The rows that share their cluster with another."""
        return np.flatnonzero(np.bincount(self.clusters)[self.clusters] > 1)

    @cached_property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @classmethod
    def of_no_rows(cls, column: str | None = None, notices: Sequence[Notice] = ()) -> Self:
        return cls(np.zeros(0, int), np.zeros(0, int), column, list(notices))


@dataclass(frozen=True)
class Clusters(Generic[T]):
    """One way to put rows together."""

    members: T  # Which row is in which cluster.
    count: int
    largest: int
    in_company: int  # The rows that are not alone.


class Clusterer(Protocol[T]):
    """Finds clusters among some rows, here or on workers."""

    @property
    def rows(self) -> int: ...

    def by_texts(self, fields: list[str]) -> Clusters[T]: ...

    def by_group(self) -> Clusters[T]: ...

    def linked(self, groups: Clusters[T], copies: Clusters[T]) -> Clusters[T]: ...


def text_keys(texts: pl.Series) -> np.ndarray:
    """A hash that ignores case and the spaces around a text."""
    return texts.fill_null("").str.strip_chars().str.to_lowercase().hash(0).to_numpy()


def value_keys(column: pl.Series, places: np.ndarray) -> np.ndarray:
    """Hashes for a column of ids, in which each missing one stands alone."""
    keys = column.fill_null("").str.strip_chars().hash(0).to_numpy()
    return np.where(is_missing(column).to_numpy(), scramble(places), keys)


def value_codes(column: pl.Series) -> np.ndarray:
    return codes(value_keys(column, np.arange(len(column))))


def group_rows(rows: int, keys: dict[str, np.ndarray], group: pl.Series | None) -> Grouping:
    """`keys` are the text keys of each field."""
    name = None if group is None else group.name
    clusters, units, column, notices = choose_clusters(_Here(rows, keys, group), list(keys), name)
    return Grouping(clusters.members, units.members, column, notices)


@dataclass
class _Here:
    rows: int
    keys: dict[str, np.ndarray]
    group: pl.Series | None

    def by_texts(self, fields: list[str]) -> Clusters[np.ndarray]:
        keys = [self.keys[field] for field in fields]
        return _measured(codes(joint_keys(keys)) if keys else np.arange(self.rows, dtype=np.int32))

    def by_group(self) -> Clusters[np.ndarray]:
        assert self.group is not None
        return _measured(value_codes(self.group))

    def linked(
        self, groups: Clusters[np.ndarray], copies: Clusters[np.ndarray]
    ) -> Clusters[np.ndarray]:
        return _measured(connect(groups.members, copies.members))


def _measured(members: np.ndarray) -> Clusters[np.ndarray]:
    sizes = np.bincount(members)
    return Clusters(members, len(sizes), int(sizes.max()), int(sizes[sizes > 1].sum()))


def choose_clusters(
    among: Clusterer[T], fields: list[str], group: str | None
) -> tuple[Clusters[T], Clusters[T], str | None, list[Notice]]:
    """The clusters, the units, the column that made them, and what to say of it."""
    if group is None and (repeating := _repeating_field(among, fields)):
        field, clusters = repeating
        message = (
            f"{clusters.in_company / among.rows:.0%} of rows share their {field!r} with another "
            "row, so rows were grouped by it. Choose another column with --group."
        )
        return clusters, clusters, field, [Notice("default-group", message)]
    same, notices = among.by_texts(fields), []
    if group is None:
        message = (
            f"There are only {same.count} different texts, and copies of one are no new evidence."
        )
        return same, same, None, [Notice("few-clusters", message)] * (same.count < FEW_CLUSTERS)
    clusters = among.by_group()
    units = among.linked(clusters, same)
    if is_chain(units.largest, clusters.largest, among.rows):
        units = clusters
        message = (
            f"Identical texts link too many values of {group!r} to share a fold, so folds "
            "follow the groups alone. Remove the duplicates for a stricter score."
        )
        notices.append(Notice("folds-by-group-only", message))
    if clusters.count < FEW_CLUSTERS:
        message = (
            f"{group!r} has only {clusters.count} groups. With fewer than {FEW_CLUSTERS}, "
            "clustered tests have little power and their error rates are rough."
        )
        notices.append(Notice("few-clusters", message))
    return clusters, units, group, notices


def is_chain(largest: int, largest_before: int, rows: int) -> bool:
    """Whether linking some clusters has made one that takes in much of the data."""
    return largest > max(rows / 4, 2 * largest_before)


def _repeating_field(among: Clusterer[T], fields: list[str]) -> tuple[str, Clusters[T]] | None:
    each = ((field, among.by_texts([field])) for field in fields if len(fields) > 1)
    groups = (
        (field, own)
        for field, own in each
        # A few values that fill the column (a template, an empty title) are a category.
        if own.count >= FEW_CLUSTERS and own.largest <= among.rows / 5
        if own.in_company >= among.rows / 2
    )
    return max(groups, key=lambda pair: pair[1].in_company, default=None)
