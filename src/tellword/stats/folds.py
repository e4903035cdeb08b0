"""Numbering rows that belong together, and dealing them into folds that keep them together."""

from collections.abc import Sequence

import numpy as np


def joint_keys(keys: Sequence[np.ndarray]) -> np.ndarray:
    joint = keys[0]
    for key in keys[1:]:
        joint = scramble(joint) + key
    return joint


def scramble(values: np.ndarray, seed: int = 0) -> np.ndarray:
    """SplitMix64: a fixed, well-mixed order for row numbers."""
    x = values.astype(np.uint64) + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def codes(keys: np.ndarray) -> np.ndarray:
    """Number the distinct keys in order of first appearance."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first)).astype(np.int32)[inverse]


def connect(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Codes for the sets of rows that are linked through either coding."""
    if second.max() + 1 == len(second):
        return first
    size = int(first.max()) + int(second.max()) + 2
    return codes(components(size, first, second + first.max() + 1)[first])


def components(size: int, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each number below `size`, its set, where each of `one` is linked to that of `other`."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(one)), (one, other)), shape=(size, size))
    return np.asarray(csgraph.connected_components(links, directed=False)[1])


def assign_folds(units: np.ndarray, strata: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Deal whole units into folds in turn, so that each fold gets its share of each stratum."""
    _, first, inverse, sizes = np.unique(
        units, return_index=True, return_inverse=True, return_counts=True
    )
    shuffle = np.random.default_rng(seed).permutation(len(first))
    order = np.lexsort((shuffle, -np.log2(sizes).astype(int), strata[first]))
    fold = np.empty(len(first), np.int32)
    fold[order] = np.arange(len(first)) % folds
    return fold[inverse]
