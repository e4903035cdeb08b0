"""Does a class hold more of a cue's rows than chance allows, given length and groups?"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from tellword.auditing.tally import Tally, indicator


def log_p_values(tally: Tally, label: int, cues: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """One-sided, by the saddlepoint method (Lugannani and Rice), with a continuity correction.

    The normal tail is far too thin for a rare cue or a rare class. Here each stratum's count is a
    binomial, and the trials are rescaled so that their sum has the `variance` given. That covers
    both sampling without replacement and clustering.
    """
    live = np.flatnonzero((tally.shares[:, label] > 0) & (tally.shares[:, label] < 1))
    sizes, share = tally.sizes[live, None], tally.shares[live, label, None]
    with_cue = tally.by_stratum[live][:, cues].toarray()
    # Where most rows have the cue, the rows without it are the ones that vary.
    trials = np.minimum(with_cue, sizes - with_cue)
    chance = np.where(with_cue <= sizes / 2, share, 1 - share)
    design = np.maximum(variance, 1e-12) / np.maximum(
        (trials * chance * (1 - chance)).sum(0), 1e-12
    )
    excess = (tally.excess(label)[cues] - np.maximum(design, 1) / 2) / design
    log_p = np.zeros(len(cues))
    tested = (variance > 1e-9) & (excess * design > 0.3 * np.sqrt(variance))
    log_p[tested] = _log_tail((trials / design)[:, tested], chance[:, tested], excess[tested])
    return log_p


def _log_tail(trials: np.ndarray, chance: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """log P(a sum of binomials exceeds its mean by `excess`), for each column."""
    target, odds = (trials * chance).sum(0) + excess, special.logit(chance)
    low, high = np.zeros(len(excess)), np.full(len(excess), 40.0)
    for _ in range(36):
        tilt = (low + high) / 2
        tilted = special.expit(odds + tilt)
        below = (trials * tilted).sum(0) < target
        low, high = np.where(below, tilt, low), np.where(below, high, tilt)
    cumulant = (trials * np.log1p(chance * np.expm1(tilt))).sum(0)
    w = np.sqrt(np.maximum(2 * (tilt * target - cumulant), 1e-12))
    u = tilt * np.sqrt(np.maximum((trials * tilted * (1 - tilted)).sum(0), 1e-12))
    return special.log_ndtr(-(w + np.log(u / w) / w))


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
