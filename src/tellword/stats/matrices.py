"""Small helpers for sparse matrices."""

import numpy as np
from scipy import sparse


def ones_like(counts: sparse.csr_array) -> sparse.csr_array:
    """Whether each row has each column, however often."""
    ones = np.ones(counts.nnz, np.float32)
    return sparse.csr_array((ones, counts.indices, counts.indptr), shape=counts.shape)


def indicator(codes: np.ndarray, size: int, weights: np.ndarray | None = None) -> sparse.csr_array:
    """A matrix that sums rows by their code."""
    data = np.ones(len(codes), np.float32) if weights is None else weights
    parts = data, codes.astype(np.int32), np.arange(len(codes) + 1, dtype=np.int32)
    return sparse.csc_array(parts, shape=(size, len(codes))).tocsr()


def squared(x: sparse.csr_array) -> sparse.csr_array:
    """Quicker than x * x, which merges two copies of the indices."""
    return sparse.csr_array((x.data**2, x.indices, x.indptr), x.shape)


def unit_tfidf(x: sparse.csr_array, rarity: np.ndarray, damped: bool = True) -> sparse.csr_array:
    """Counts times their columns' rarity, in rows of length 1. A `damped` count is 1 + its log."""
    values = x.data.astype(np.float32)
    values = (1 + np.log(values) if damped else values) * rarity.astype(np.float32)[x.indices]
    x = sparse.csr_array((values, x.indices, x.indptr), x.shape)
    x.data /= np.repeat(np.sqrt(squared(x).sum(axis=1)), np.diff(x.indptr))
    return x


def cells_where(values: np.ndarray, is_kept: np.ndarray) -> sparse.csr_array:
    """Some cells of a dense matrix. Quicker than scipy's own conversion."""
    (rows, width), at = values.shape, np.flatnonzero(is_kept)
    ends = np.searchsorted(at, np.arange(rows + 1) * width).astype(np.int32)
    columns = (at % max(width, 1)).astype(np.int32)
    return sparse.csr_array((values.ravel()[at], columns, ends), shape=values.shape)
