"""Which rows belong together: those of one group, and copies of one text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from tellword.base.errors import Notice
from tellword.stats.folds import codes, connect, joint_keys, scramble
from tellword.tables.values import is_blank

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


def text_keys(texts: pl.Series) -> np.ndarray:
    """A hash that ignores case and the spaces around a text."""
    return texts.fill_null("").str.strip_chars().str.to_lowercase().hash(0).to_numpy()


def value_codes(column: pl.Series) -> np.ndarray:
    """Codes for a column of ids, in which each empty cell stands alone."""
    keys = column.fill_null("").str.strip_chars().hash(0).to_numpy()
    return codes(np.where(is_blank(column).to_numpy(), scramble(np.arange(len(keys))), keys))


def group_rows(rows: int, keys: dict[str, np.ndarray], group: pl.Series | None) -> Grouping:
    """`keys` are the text keys of each field."""
    same = codes(joint_keys(list(keys.values()))) if keys else np.arange(rows, dtype=np.int32)
    if group is None:
        distinct = same.max() + 1
        message = (
            f"There are only {distinct} different texts, and copies of one are no new evidence."
        )
        few = [Notice("few-clusters", message)] if distinct < FEW_CLUSTERS else []
        return _repeating_field(keys) or Grouping(same, same, None, few)
    clusters = value_codes(group)
    units, notices = connect(clusters, same), []
    if np.bincount(units).max() > max(rows / 4, 2 * np.bincount(clusters).max()):
        units = clusters
        message = (
            f"Identical texts link too many values of {group.name!r} to share a fold, so folds "
            "follow the groups alone. Remove the duplicates for a stricter score."
        )
        notices.append(Notice("folds-by-group-only", message))
    if (count := clusters.max() + 1) < FEW_CLUSTERS:
        message = (
            f"{group.name!r} has only {count} groups. With fewer than {FEW_CLUSTERS}, clustered "
            "tests have little power and their error rates are rough."
        )
        notices.append(Notice("few-clusters", message))
    return Grouping(clusters, units, group.name, notices)


def _repeating_field(keys: dict[str, np.ndarray]) -> Grouping | None:
    if len(keys) < 2:
        return None
    best: tuple[float, str, np.ndarray] | None = None
    for field, key in keys.items():
        clusters = codes(key)
        sizes = np.bincount(clusters)
        share = float((sizes[clusters] > 1).mean())
        # A few values that fill the column (a template, an empty title) are a category.
        is_group = len(sizes) >= FEW_CLUSTERS and sizes.max() <= len(key) / 5
        if is_group and share >= 0.5 and (best is None or share > best[0]):
            best = share, field, clusters
    if best is None:
        return None
    share, field, clusters = best
    message = (
        f"{share:.0%} of rows share their {field!r} with another row, so rows were grouped by it. "
        "Choose another column with --group."
    )
    return Grouping(clusters, clusters, field, [Notice("default-group", message)])
