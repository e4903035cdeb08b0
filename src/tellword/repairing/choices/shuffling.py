"""New places for each item's options, so that the winner stands in every place equally often."""

from dataclasses import dataclass

import numpy as np

from tellword.stats.choice_tally import CHOSEN
from tellword.stats.items import ItemRuns
from tellword.tables.choices.order_dependence import items_that_stay
from tellword.tables.choices.unrolling import LABEL
from tellword.tables.labelled import Labelled


@dataclass(frozen=True)
class Shuffle:
    """The first four arrays have an entry for each option."""

    rows: np.ndarray  # The row of its item in the user's table.
    old: np.ndarray
    new: np.ndarray
    is_chosen: np.ndarray
    stays: np.ndarray  # For each item, whether it keeps its order, since a text refers to that.


def shuffle(data: Labelled, keep: np.ndarray | None, seed: int) -> Shuffle:
    """`keep` marks a subset of the items, within which the places are even too."""
    items, old, won = (
        ItemRuns(data.facts["item"]),
        data.facts["place"],
        data.labels[LABEL] == CHOSEN,
    )
    stays, rng = items_that_stay(data, items), np.random.default_rng(seed)
    kept = np.ones(len(items), bool) if keep is None else keep
    targets = np.zeros(len(items), int)
    for size in np.unique(items.sizes):
        own = rng.permutation(np.flatnonzero((items.sizes == size) & ~stays))
        own = own[np.argsort(kept[own], kind="stable")]
        targets[own] = (rng.integers(size) + np.arange(len(own))) % size
    # A random order with the winner first, turned until the winner has its target.
    ranks = np.empty(len(old), int)
    ranks[np.lexsort((rng.random(len(old)), ~won, items.owners))] = np.arange(len(old))
    starts, sizes = items.starts[items.owners], items.sizes[items.owners]
    ranks = (ranks - starts + targets[items.owners]) % sizes
    new = old[np.lexsort((old, items.owners))][starts + ranks]  # An empty place stays empty.
    return Shuffle(items.numbers, old, np.where(stays[items.owners], old, new), won, stays)
