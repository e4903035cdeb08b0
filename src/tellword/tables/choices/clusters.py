"""Which items belong together: those with one prompt, or with options in common."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl

from tellword.base.errors import Notice
from tellword.stats.folds import codes, connect, scramble
from tellword.stats.items import ItemRuns
from tellword.tables.grouping import FEW_CLUSTERS, Grouping, is_chain, value_codes

_LONG_OPTION = 60  # Characters. Shorter options are often the same by chance.
# What more items share than this is a template, such as one instruction or the options yes and no.
_TEMPLATE_PROMPT, _TEMPLATE_OPTIONS = 0.5, 0.2
_FEW_SIBLINGS = 20  # Three options that more items share, such as 1, 2 and 3, are common property.
_MOST_COMBINED = 6


def item_keys(items: ItemRuns, prompts: np.ndarray, options: np.ndarray) -> np.ndarray:
    """A hash of each item's prompt and options, whatever their order."""
    return scramble(prompts) + items.total(scramble(options, 1))


class ItemLikeness(NamedTuple):
    """What items are grouped by."""

    numbers: np.ndarray  # Of each option's item.
    prompts: np.ndarray  # A hash for each item.
    options: np.ndarray  # A hash for each option.
    characters: np.ndarray  # Of each option.


def group_items(likeness: ItemLikeness, group: pl.Series | None) -> Grouping:
    """`group` has a cell for each item. The codes are for options."""
    numbers, prompts, options, characters = likeness
    items = ItemRuns(numbers)
    clusters = codes(item_keys(items, prompts, options))
    notices = []
    if group is not None:
        clusters = connect(value_codes(group), clusters)
    by_prompt = _unless_common(prompts, _TEMPLATE_PROMPT)
    clusters = connect(clusters, by_prompt)
    by_options = _unless_common(items.total(scramble(options)), _TEMPLATE_OPTIONS)
    by_one = _unless_common(options, _TEMPLATE_OPTIONS * len(items) / len(options))
    by_one = codes(np.where(characters >= _LONG_OPTION, by_one, -1 - np.arange(len(options))))
    everything = np.arange(len(items))
    for what, (owners, links) in {
        "their options": (everything, by_options),
        "a long option": (items.owners, by_one),
        "three options": _by_three(items, options),
    }.items():
        first = np.unique(owners, return_index=True)[1]
        joined = codes(connect(clusters[owners], links)[first])
        if not is_chain(np.bincount(joined).max(), np.bincount(clusters).max(), len(items)):
            clusters = joined
        else:
            message = (
                f"Items that share {what} are linked in chains that take in much of the data, so "
                "they were not grouped for that. Tests and scores may be too sure of themselves."
            )
            notices.append(Notice("options-not-grouped", message))
    if (count := clusters.max() + 1) < FEW_CLUSTERS:
        message = (
            f"The items form only {count} independent groups. With fewer than {FEW_CLUSTERS}, "
            "tests have little power and their error rates are rough."
        )
        notices.append(Notice("few-clusters", message))
    own = clusters[items.owners]
    return Grouping(own, own, None if group is None else group.name, notices)


def has_siblings(numbers: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """For each option, whether its item shares its cluster with another."""
    return np.bincount(clusters[ItemRuns(numbers).starts])[clusters] > 1


def _by_three(items: ItemRuns, options: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some items, and a code for each three of their options. Every item is there at least once.

    Questions that were written from one set of answers have a different right one each. Apart,
    they would teach a probe that an option which was right is now wrong.
    """
    owners, keys = [np.arange(len(items))], [scramble(np.arange(len(items)), 2)]
    for size in range(4, _MOST_COMBINED + 1):
        own = np.flatnonzero(items.sizes == size)
        hashes = scramble(options[items.starts[own, None] + np.arange(size)])
        for three in combinations(range(size), 3):
            owners.append(own)
            keys.append(hashes[:, three].sum(axis=1))
    joined = np.concatenate(keys)
    return np.concatenate(owners), _unless_common(joined, _FEW_SIBLINGS / len(joined))


def _unless_common(keys: np.ndarray, share: float) -> np.ndarray:
    """Codes in which a key stands alone each time, if more than that share of all have it."""
    own = codes(keys)
    is_common = np.bincount(own)[own] > max(1, share * len(own))
    return codes(np.where(is_common, -1 - np.arange(len(own)), own))
