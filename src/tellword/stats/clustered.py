"""The variance of a cue's excess where rows come in clusters: groups, or copies of one text."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tellword.base.shelf import Shelf, Stored
from tellword.cues.base import Cues, Strata
from tellword.stats.matrices import indicator
from tellword.stats.tally import Tally
from tellword.text.corpus import Batch, Corpus

BUCKET_WORDS = 3_000_000
_MOST_BUCKETS = 256


@dataclass
class Grouped:
    """Rows that share their cluster with another, summed where cluster, stratum and class agree."""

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
        keys = (clusters.astype(np.int64) * (strata.max() + 1) + strata) * (y.max() + 1) + y
        _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
        present, sizes = indicator(cell, len(first)) @ self.present, np.bincount(cell, self.sizes)
        return Grouped(present, sizes, y[first], strata[first], clusters[first])

    def __getitem__(self, at: np.ndarray) -> "Grouped":
        return Grouped(*(part[at] for part in vars(self).values()))

    def pairs(self, tally: Tally, label: int, cues: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Sums over the pairs of rows in one cluster, for `variance`. They add up over clusters.

        `columns` are the places of `cues` in `present`.
        """
        share = tally.shares[self.strata, label]
        both = (self.y == label) - share, np.sqrt(share * (1 - share))
        rates = tally.by_stratum[:, cues].toarray() / np.maximum(tally.sizes, 1)[:, None]
        present = self.present[:, columns]
        overall = [np.full(len(cues), self._pairs(values)) for values in both]
        return np.array(overall + [self._centred_pairs(present, rates, values) for values in both])

    def _pairs(self, values: np.ndarray) -> float:
        sums = np.bincount(self.clusters, values * self.sizes)
        return float(sums @ sums - self.sizes @ values**2)

    def _centred_pairs(
        self, present: sparse.csr_array, rates: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """`_pairs` of weight × (cue − its rate in the stratum), expanded to stay sparse."""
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


def variances(
    cues: Cues, corpus: Corpus, tally: Tally, chosen: dict[int, np.ndarray], strata_of: Strata
) -> dict[int, np.ndarray]:
    """For each class, the variances of the cues that were chosen for it."""
    union = np.unique(np.concatenate(list(chosen.values())))
    pairs = {label: np.zeros((4, len(own))) for label, own in chosen.items()}
    for bucket in _buckets(cues.take(union), corpus, strata_of):
        for label, own in chosen.items():
            if len(own):
                pairs[label] += bucket.pairs(tally, label, own, np.searchsorted(union, own))
    return {
        label: variance(tally.variance(label)[own], pairs[label]) for label, own in chosen.items()
    }


def _buckets(cues: Cues, corpus: Corpus, strata_of: Strata) -> Iterator[Grouped]:
    """A cluster may span batches, so rows are dealt into buckets that hold whole clusters."""
    grouping = corpus.data.grouping
    if not len(rows := grouping.in_company):
        return
    words = sum(int(corpus.lengths(field)[rows].sum()) for field in corpus.fields)
    count = min(1 + words // BUCKET_WORDS, _MOST_BUCKETS)

    def deal(batch: Batch) -> dict[int, Grouped]:
        clusters = grouping.clusters[batch.rows]
        cells = Grouped.of(cues.present(batch), batch.y, strata_of(cues, batch), clusters)
        bucket = cells.clusters % count
        return {n: cells[np.flatnonzero(bucket == n)] for n in np.unique(bucket).tolist()}

    shelf = Shelf()
    buckets: list[list[Stored[Grouped]]] = [[] for _ in range(count)]
    for dealt in corpus.map(deal, rows):
        for number, part in dealt.items():
            buckets[number].append(shelf.put(part, 12 * part.present.nnz + 30 * len(part.y)))
    yield from (Grouped.joined([part.get() for part in parts]) for parts in buckets if parts)
