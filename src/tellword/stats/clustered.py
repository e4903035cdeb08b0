"""The variance of a cue's excess where rows come in clusters: groups, or copies of one text."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tellword.stats.matrices import indicator
from tellword.stats.tally import Totals

_FEW_CELLS = 50_000


@dataclass
class Grouped:
    """Rows that are not alone in their cluster, summed where cluster, stratum and target agree."""

    present: sparse.csr_array
    sizes: np.ndarray
    y: np.ndarray
    strata: np.ndarray
    clusters: np.ndarray

    @classmethod
    def of(
        cls, present: sparse.csr_array, y: np.ndarray, strata: np.ndarray, clusters: np.ndarray
    ) -> "Grouped":
        return cls(present, np.ones(len(y)), y, strata, clusters)._summed()

    @classmethod
    def joined(cls, parts: list["Grouped"]) -> "Grouped":
        """Clusters are numbered anew, from 0."""
        present, *columns = zip(*(vars(part).values() for part in parts), strict=True)
        sizes, y, strata, clusters = map(np.concatenate, columns)
        clusters = np.unique(clusters, return_inverse=True)[1]
        return cls(sparse.vstack(present, format="csr"), sizes, y, strata, clusters)._summed()

    def _summed(self) -> "Grouped":
        y, strata, clusters = self.y, self.strata, self.clusters
        target = np.unique(y, axis=0 if y.ndim > 1 else None, return_inverse=True)[1].ravel()
        keys = (clusters.astype(np.int64) * (strata.max() + 1) + strata) * (
            target.max() + 1
        ) + target
        _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
        present, sizes = indicator(cell, len(first)) @ self.present, np.bincount(cell, self.sizes)
        return Grouped(present, sizes, y[first], strata[first], clusters[first])

    def __getitem__(self, at: np.ndarray) -> "Grouped":
        return Grouped(*(part[at] for part in vars(self).values()))

    def pairs(self, tally: Totals, label: int, cues: np.ndarray) -> np.ndarray:
        """Sums over the pairs of rows in one cluster, for `variance`. They add up over clusters.

        `tally` is of the same cues as `present`, and `cues` are some of those.
        """
        both = tally.residuals(label, self.y, self.strata)
        rates = tally.by_stratum[:, cues].toarray() / np.maximum(tally.sizes, 1)[:, None]
        present = self.present[:, cues]
        overall = [np.full(len(cues), self._pairs(values)) for values in both]
        return np.array(overall + [self._centred_pairs(present, rates, values) for values in both])

    def _pairs(self, values: np.ndarray) -> float:
        sums = np.bincount(self.clusters, values * self.sizes)
        return float(sums @ sums - self.sizes @ values**2)

    def _centred_pairs(
        self, present: sparse.csr_array, rates: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """`_pairs` of weight × (cue − its rate in the stratum), expanded to stay sparse."""
        if np.prod(present.shape) <= _FEW_CELLS:  # Sparse products would be all overhead.
            has, rate, size = present.toarray(), rates[self.strata], self.sizes[:, None]
            starts = np.flatnonzero(np.diff(self.clusters, prepend=-1))
            totals = np.add.reduceat(weights[:, None] * (has - size * rate), starts)
            return np.asarray(
                (totals**2).sum(0) - weights**2 @ (has * (1 - 2 * rate) + size * rate**2)
            )
        by_cluster = indicator(self.clusters, self.clusters.max() + 1, weights)
        sums = by_cluster @ present
        mix = by_cluster @ indicator(self.strata, len(rates), self.sizes).T
        squares = (
            np.bincount(sums.indices, sums.data**2, sums.shape[1])
            - 2 * ((mix.T @ sums).toarray() * rates).sum(axis=0)
            + (((mix.T @ mix) @ rates) * rates).sum(axis=0)
        )
        by_stratum = indicator(self.strata, len(rates), weights**2)
        own = (by_stratum @ present).toarray() * (1 - 2 * rates)
        return squares - own.sum(axis=0) - (by_stratum @ self.sizes) @ rates**2


def variance(independent: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Add the covariance between rows of one cluster to the variance of independent rows.

    It is the larger of two estimates: one from the labels' overall correlation within clusters,
    which is steady for rare cues, and one from each cue's own rows, which needs no model. The
    second is capped at what identical labels would give.
    """
    residuals, deviations, observed, identical = pairs
    modelled = np.clip(residuals / np.maximum(deviations, 1e-12), -1, 1) * identical
    return independent + np.maximum(
        np.maximum(modelled, np.minimum(observed, np.abs(identical))), 0
    )
