"""Does a class hold more of a cue's rows than chance allows, given length and groups?"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from tellword.auditing.tally import Tally, indicator


def log_p_values(tally: Tally, label: int, cues: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """One-sided, by the saddlepoint method, with a continuity correction.

    The normal tail is far too thin for a rare cue or a rare class. This one follows the shape of
    each stratum's two-by-two table, with all counts scaled down until the excess has the
    `variance` given, which is how clustering enters.
    """
    live = np.flatnonzero((tally.shares[:, label] > 0) & (tally.shares[:, label] < 1))
    rows, in_class = tally.sizes[live, None] * 1.0, tally.table[live, label, None] * 1.0
    with_cue = tally.by_stratum[live][:, cues].toarray()
    null = _tables(rows, in_class, with_cue, np.zeros(len(cues)))
    design = np.maximum(variance, 1e-12) / np.maximum(_variance(null), 1e-12)
    excess = tally.excess(label)[cues] - np.maximum(design, 1) / 2
    log_p = np.zeros(len(cues))
    at = (variance > 1e-9) & (excess > 0.3 * np.sqrt(variance))
    with_cue, null, design = with_cue[:, at], null[:, :, at], design[at]

    # The log odds ratio, common to all strata, under which the excess is just as expected.
    target, low, high = null[0].sum(0) + excess[at], np.zeros(at.sum()), np.full(at.sum(), 24.0)
    for _ in range(26):
        tilt = (low + high) / 2
        below = _hits(rows, in_class, with_cue, tilt).sum(0) < target
        low, high = np.where(below, tilt, low), np.where(below, high, tilt)
    fitted = _tables(rows, in_class, with_cue, tilt)
    deviance = 2 * special.xlogy(fitted, fitted / np.maximum(null, 1e-12)).sum(axis=(0, 1))
    w = np.sqrt(np.maximum(deviance, 1e-12) / design)
    u = 2 * np.sinh(tilt / 2) * np.sqrt(np.maximum(_variance(fitted), 1e-12) / design)
    log_p[at] = special.log_ndtr(-(w + np.log(u / w) / w))
    return log_p


def _hits(
    rows: np.ndarray, in_class: np.ndarray, with_cue: np.ndarray, tilt: np.ndarray
) -> np.ndarray:
    """The rows with both cue and class, in tables with these margins and log odds ratio."""
    ratio, product = np.exp(-tilt), with_cue * in_class
    b = with_cue + in_class + ratio * (rows - with_cue - in_class)
    return 2 * product / (b + np.sqrt(np.maximum(b**2 - 4 * (1 - ratio) * product, 0)))


def _tables(
    rows: np.ndarray, in_class: np.ndarray, with_cue: np.ndarray, tilt: np.ndarray
) -> np.ndarray:
    """Four cells by strata by cues."""
    hits = _hits(rows, in_class, with_cue, tilt)
    return np.maximum(
        [hits, with_cue - hits, in_class - hits, rows - with_cue - in_class + hits], 0
    )


def _variance(tables: np.ndarray) -> np.ndarray:
    return (1 / (1 / np.maximum(tables, 1e-15)).sum(axis=0)).sum(axis=0)


@dataclass
class Grouped:
    """The rows that share their cluster with another row."""

    present: sparse.csc_array
    y: np.ndarray
    strata: np.ndarray
    clusters: np.ndarray  # Numbered from 0.

    def variance(
        self, tally: Tally, label: int, cues: np.ndarray, columns: np.ndarray
    ) -> np.ndarray:
        """Add the covariance between rows of one cluster to the variance of independent rows.

        It is the larger of two estimates: one from the labels' overall correlation within
        clusters, which is steady for rare cues, and one from each cue's own rows, which needs no
        model. The second is capped at what identical labels would give. `columns` are the places
        of `cues` in `present`.
        """
        independent = tally.variance(label)[cues]
        if not len(self.y) or not len(cues):
            return independent
        share = tally.shares[self.strata, label]
        residual, deviation = (self.y == label) - share, np.sqrt(share * (1 - share))
        correlation = self._pairs(residual) / max(self._pairs(deviation), 1e-12)
        rates = tally.by_stratum[:, cues].toarray() / np.maximum(tally.sizes, 1)[:, None]
        present = self.present[:, columns].tocsr()
        identical = self._centred_pairs(present, rates, deviation)
        observed = np.minimum(self._centred_pairs(present, rates, residual), np.abs(identical))
        modelled = np.clip(correlation, -1, 1) * identical
        return independent + np.maximum(np.maximum(modelled, observed), 0)

    def _pairs(self, values: np.ndarray) -> float:
        """The sum of products over pairs of rows in one cluster."""
        return float((np.bincount(self.clusters, values) ** 2).sum() - (values**2).sum())

    def _centred_pairs(
        self, present: sparse.csr_array, rates: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """`_pairs` of weight × (cue − its rate in the stratum), expanded to stay sparse."""
        by_cluster = indicator(self.clusters, self.clusters.max() + 1, weights)
        sums = by_cluster @ present
        mix = by_cluster @ indicator(self.strata, len(rates)).T
        squares = (
            (sums * sums).sum(axis=0)
            - 2 * ((mix.T @ sums).toarray() * rates).sum(axis=0)
            + (((mix.T @ mix) @ rates) * rates).sum(axis=0)
        )
        by_stratum = indicator(self.strata, len(rates), weights**2)
        own = (by_stratum @ present).toarray() * (1 - 2 * rates)
        return squares - own.sum(axis=0) - by_stratum.sum(axis=1) @ rates**2
