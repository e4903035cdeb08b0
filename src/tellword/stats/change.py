"""Has a cue's strength changed between two data sets? docs/changes.md gives the method.

A cue's strength is its share of a class's rows, less its share of the other rows. That grows both
when the cue spreads and when it becomes more one-sided, and not when a class becomes commoner.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from tellword.stats.matrices import indicator, squared

MATERIAL = 1.5  # The factor from which a change of strength is worth reporting.
_PLAIN = 1.96  # The z of a single test.
_TRACE = 0.25  # Under this part of the larger strength, the smaller one counts as none.


@dataclass
class Strengths:
    """Some cues in one data set. Each array has an entry for each cue."""

    rows: np.ndarray  # Of the data set.
    base_rate: np.ndarray  # The share of those rows that are in the cue's class.
    share: np.ndarray  # The share that have the cue.
    rate: np.ndarray  # The class's share of the rows that have the cue.
    strength: np.ndarray  # With length held fixed.

    @property
    def sizes(self) -> np.ndarray:
        """The rows outside each cue's class, and in it."""
        return np.maximum(self.rows * np.array([1 - self.base_rate, self.base_rate]), 1)

    @property
    def shares(self) -> np.ndarray:
        """The cue's share of each of those."""
        having = self.rows * self.share * np.array([1 - self.rate, self.rate])
        return np.clip(having / self.sizes, 0, 1)

    @classmethod
    def of(cls, present: sparse.sparray, in_class: np.ndarray, labels: np.ndarray) -> "Strengths":
        """With length left free. `in_class` is rows by labels, and `labels` has each cue's."""
        rows, having = len(in_class), present.sum(axis=0)
        by_label = sparse.csr_array(in_class.T, dtype=np.float32) @ present
        hits = sparse.csr_array(by_label)[labels, np.arange(len(labels))] if len(labels) else having
        base_rate, rate = in_class.mean(axis=0)[labels], hits / np.maximum(having, 1)
        excess = having / rows * (rate - base_rate)
        strength = excess / np.maximum(base_rate * (1 - base_rate), 1e-12)
        return cls(np.full(len(labels), rows), base_rate, having / rows, rate, strength)

    @property
    def lean(self) -> tuple[np.ndarray, np.ndarray]:
        """The log odds ratio of cue and class, and its variance among independent rows.

        Unlike the strength, it stays the same when a cue only becomes commoner or rarer.
        """
        prior = self.sizes / self.sizes.sum(axis=0)  # One more row, which leans to no class.
        having, lacking = self.shares * self.sizes + prior, (1 - self.shares) * self.sizes + prior
        odds = np.log(having / lacking)
        return odds[1] - odds[0], (1 / having + 1 / lacking).sum(axis=0)

    def variances(self, shares: np.ndarray) -> np.ndarray:
        """Of the strength and of the share, among independent rows that have these `shares`."""
        spread = shares * (1 - shares)
        of_share = (spread * self.sizes).sum(axis=0) / np.maximum(self.rows, 1) ** 2
        return np.array([(spread / self.sizes).sum(axis=0), of_share])


class Rows(NamedTuple):
    """One data set's rows, for some cues of one class."""

    present: sparse.csr_array  # Rows by cues.
    in_class: np.ndarray
    clusters: np.ndarray  # Codes, which the two data sets share.


def clustered_variances(sides: Sequence[Rows]) -> np.ndarray:
    """Of one side's strength and share, or of their differences between two sides.

    This is the sandwich estimate. A row that both sides hold is in one cluster, where it cancels.
    """
    size = 1 + max(int(side.clusters.max()) for side in sides)
    variances = []
    for is_strength in (True, False):
        sums, weights, centres = [], [], []
        for sign, (present, in_class, clusters) in zip((1, -1), sides, strict=False):
            y = in_class.astype(int)
            sizes = np.maximum(np.bincount(y, minlength=2), 1)
            weight = sign * (np.array([-1, 1]) / sizes if is_strength else np.ones(2) / len(y))
            sums.append(indicator(clusters, size, weight[y]) @ present)
            weights += [np.bincount(clusters, weight[y] * (y == c), size) for c in (0, 1)]
            centres.append((indicator(y, 2) @ present).toarray() / sizes[:, None])
        # Each cluster's part is total − w·centre. Its square is expanded, to stay sparse.
        total, w, centre = sum(sums[1:], sums[0]), np.array(weights), np.vstack(centres)
        rest = ((w @ w.T @ centre - 2 * (w @ total)) * centre).sum(axis=0)
        variances.append(np.maximum(squared(total).sum(axis=0) + rest, 0))
    return np.array(variances)


def changes(old: Strengths, new: Strengths, design: np.ndarray, least_z: float) -> np.ndarray:
    """For each cue: new, gone, stronger, weaker, same or unsure.

    `design` multiplies the variances of the two differences. It is over 1 where rows come in
    groups, and under 1 where the sides have rows in common.
    """
    pooled = (old.shares * old.sizes + new.shares * new.sizes) / (old.sizes + new.sizes)
    own = old.variances(old.shares), new.variances(new.shares)
    # For a rare cue in sets of unlike size, each of these is too small in one direction.
    variances = np.maximum(sum(own), old.variances(pooled) + new.variances(pooled))
    errors = np.sqrt(design * variances) + 1e-12
    rise = new.strength - old.strength
    # Shares are compared at one mix of classes, so that a change of that mix alone is no change.
    mix = (old.sizes + new.sizes) / (old.sizes + new.sizes).sum(axis=0)
    spread = np.sign(rise) * (mix * (new.shares - old.shares)).sum(axis=0)
    z = np.abs(rise) / errors[0]
    is_sure = (z >= least_z) | ((z >= _PLAIN) & (spread / errors[1] >= least_z))
    low, high = np.sort([old.strength, new.strength], axis=0)
    has_changed = is_sure & (high >= MATERIAL * low) & (high > 0)
    is_none = low <= _TRACE * high
    return np.select(
        [
            has_changed & (rise > 0),
            has_changed,
            np.abs(rise) + _PLAIN * errors[0] <= high / 2,
        ],
        [np.where(is_none, "new", "stronger"), np.where(is_none, "gone", "weaker"), "same"],
        "unsure",
    )


def z_to_pass(error_rate: float, tests: float) -> float:
    """By Bonferroni's rule."""
    return float(-special.ndtri(error_rate / max(tests, 1)))


def chance_missed(z: np.ndarray, bound: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """The most that chance allows for an unchanged cue to score `z` now, and under `bound` before.

    `reach` is the old data's z as a multiple of the new data's, for a cue of one strength.

    >>> print(chance_missed(np.array([7.0]), np.array([5.0]), np.array([1.0])).round(3))
    [0.025]
    """
    truths = np.linspace(0, 1, 201)[:, None] * (z + 4)
    return np.asarray((special.ndtr(truths - z) * special.ndtr(bound - reach * truths)).max(axis=0))
