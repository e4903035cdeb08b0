"""What `--within` changes: the clusters, the outcome's level, and the propensity."""

import numpy as np
import polars as pl
from scipy import special

from tellword.base.errors import Notice
from tellword.stats.folds import connect
from tellword.tables.grouping import FEW_CLUSTERS, Grouping, value_codes

_LARGE_BLOCK = 20


def are_clusters(blocks: np.ndarray) -> bool:
    """Blocks are a sample of all the blocks there could be, unless they are a few large ones."""
    count = blocks.max() + 1
    return bool(count >= FEW_CLUSTERS or len(blocks) / count < _LARGE_BLOCK)


def is_nested(inner: np.ndarray, outer: np.ndarray) -> bool:
    return len(np.unique(np.column_stack([inner, outer]), axis=0)) == len(np.unique(inner))


def crossed_with(by_block: Grouping, column: pl.Series) -> Grouping:
    """Folds keep the groups whole as well as the blocks, if enough separate sets of rows remain."""
    units = connect(by_block.units, value_codes(column))
    if units.max() + 1 >= FEW_CLUSTERS and np.bincount(units).max() <= len(units) / 10:
        return Grouping(by_block.clusters, units, by_block.column, by_block.notices)
    message = (
        f"{column.name!r} and {by_block.column!r} cross, so folds can keep only the blocks whole. "
        "The standard error is clustered by both."
    )
    notices = [*by_block.notices, Notice("folds-by-block-only", message)]
    return Grouping(by_block.clusters, by_block.units, by_block.column, notices)


def levels(blocks: np.ndarray, t: np.ndarray, y: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each row's block's level, from a regression with fixed effects on the `known` rows alone.

    A block with no known row has the mean level.
    """
    own, t, y = blocks[known], t[known], y[known]
    sizes = np.bincount(own, minlength=blocks.max() + 1)
    mean, share = (np.bincount(own, v, len(sizes)) / np.maximum(sizes, 1) for v in (y, t))
    level = mean - share * ((t - share[own]) @ y) / max((t - share[own]) @ t, 1e-12)
    return np.where(sizes > 0, level, level[own].mean())[blocks]


def propensity(blocks: np.ndarray, t: np.ndarray, g: np.ndarray) -> np.ndarray:
    """The chance of treatment given the model's `g` and how many of a row's block are treated.

    It is a logistic regression on the model's log odds, with an intercept for each block.
    """
    sizes = np.bincount(blocks)
    score = special.logit(np.clip(g, 1e-4, 1 - 1e-4))
    score = score - (np.bincount(blocks, score) / sizes)[blocks]
    intercepts, slope = special.logit(np.clip(np.bincount(blocks, t) / sizes, 1e-6, 1 - 1e-6)), 0.0
    for _ in range(50):
        chance = special.expit(intercepts[blocks] + slope * score)
        variance = chance * (1 - chance)
        totals = np.bincount(blocks, variance) + 1e-9
        means = np.bincount(blocks, variance * score) / totals
        centred = score - means[blocks]
        change = (centred @ (t - chance) - slope) / (variance @ centred**2 + 1)
        change = float(np.clip(slope + np.clip(change, -1, 1), 0, None) - slope)
        shifts = np.clip(np.bincount(blocks, t - chance) / totals - change * means, -1, 1)
        intercepts, slope = intercepts + shifts, slope + change
        if max(abs(change), np.abs(shifts).max()) < 1e-6:
            break
    return np.asarray(special.expit(intercepts[blocks] + slope * score))
