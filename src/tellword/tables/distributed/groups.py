"""Groups and copies whose rows lie in different parts. Their hashes meet through Dask's shuffle.

A cluster is named by the place of its first row, which orders clusters as a local run does.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from tellword.base.parts import Parts
from tellword.stats.folds import codes, connect, joint_keys
from tellword.tables.grouping import Clusters, Grouping, choose_clusters, value_keys
from tellword.tables.labelled import Labelled
from tellword.tables.shuffling import by_key, keyed, sent_to

# For each part, the rows that are not alone: their `place`, their `cluster`, and its `size`.
Members = Parts[pl.DataFrame]


def group_in_parts(
    parts: Parts[Labelled], rows: int, fields: list[str], group: str | None
) -> tuple[Parts[Labelled], Grouping]:
    """The parts with their groups, and what there is to say of the whole."""
    clusters, units, column, notices = choose_clusters(
        _OnWorkers(parts, rows, group), fields, group
    )

    def in_part(data: Labelled, in_clusters: pl.DataFrame, in_units: pl.DataFrame) -> Labelled:
        grouping = Grouping(_of_rows(data, in_clusters), _of_rows(data, in_units), column, [])
        grouping.in_company = np.sort(in_clusters["place"].to_numpy()) - data.places[0]
        return replace(data, grouping=grouping)

    whole = Grouping.of_no_rows(column, notices)
    whole.unit_count = units.count
    return parts.map(in_part, clusters.members, units.members), whole


def _of_rows(data: Labelled, members: pl.DataFrame) -> np.ndarray:
    clusters = data.places.copy()
    clusters[members["place"].to_numpy() - clusters[0]] = members["cluster"].to_numpy()
    return clusters


@dataclass
class _OnWorkers:
    parts: Parts[Labelled]
    rows: int
    group: str | None

    def by_texts(self, fields: list[str]) -> Clusters[Members]:
        return self._by(lambda data: joint_keys([data.keys[field] for field in fields]))

    def by_group(self) -> Clusters[Members]:
        group = str(self.group)
        return self._by(lambda data: value_keys(data.column(group), data.places))

    def _by(self, key_of: Callable[[Labelled], np.ndarray]) -> Clusters[Members]:
        buckets = by_key(keyed(self.parts, key_of)).map(_in_company)
        sizes = np.array(buckets.map(_sizes).values("Finding groups and copies"))
        (rows, count), largest = sizes[:, :2].sum(axis=0).tolist(), int(sizes[:, 2].max())
        members = sent_to(buckets, "part", len(self.parts)).map(lambda own: own.drop("part"))
        return Clusters(members, self.rows - rows + count, largest, rows)

    def linked(self, groups: Clusters[Members], copies: Clusters[Members]) -> Clusters[Members]:
        """One worker gets the groups that share a text, and follows those links to their ends."""
        if not copies.in_company:
            return groups
        links = by_key(copies.members.map(_groups_of_copies, groups.members)).map(_shared)
        units = links.gathered().map(_units)
        ((merged, largest),) = units.map(
            lambda own: (len(own) - own["unit"].n_unique(), own["size"].max() or 1)
        ).values()
        members = groups.members.map(_in_units, copies.members, units)
        return replace(
            groups,
            members=members,
            count=groups.count - merged,
            largest=max(largest, groups.largest),
        )


def _in_company(bucket: pl.DataFrame) -> pl.DataFrame:
    return bucket.filter(pl.col("key").is_duplicated()).select(
        "place", "part", cluster=pl.min("place").over("key"), size=pl.len().over("key")
    )


def _sizes(members: pl.DataFrame) -> tuple[int, int, int]:
    return (
        len(members),
        members["cluster"].n_unique(),
        int(members["size"].to_numpy().max(initial=1)),
    )


def _groups_of_copies(copies: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    both = copies.select("place", key="cluster").join(groups, on="place", how="left")
    return both.select("key", pl.coalesce("cluster", "place"), pl.col("size").fill_null(1)).unique()


def _shared(bucket: pl.DataFrame) -> pl.DataFrame:
    return bucket.unique().filter(pl.col("key").is_duplicated())


def _units(buckets: list[pl.DataFrame]) -> pl.DataFrame:
    """For each `cluster` that is linked to another, its `unit` and the `size` of that."""
    links = pl.concat(buckets)
    ends = (codes(links[name].to_numpy()) for name in ("cluster", "key"))
    clusters = links.with_columns(key=connect(*ends) if len(links) else pl.col("key")).unique()
    return clusters.select(
        "cluster", unit=pl.min("cluster").over("key"), size=pl.sum("size").over("key")
    )


def _in_units(groups: pl.DataFrame, copies: pl.DataFrame, units: pl.DataFrame) -> pl.DataFrame:
    alone = copies.join(groups, on="place", how="anti").select("place", cluster="place")
    rows = pl.concat([groups.drop("size"), alone]).join(units, on="cluster", how="left")
    return rows.select("place", cluster=pl.coalesce("unit", "cluster"))
