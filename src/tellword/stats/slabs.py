"""A tall matrix that is multiplied by vectors many times, on several cores when it is large."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np
from scipy import sparse

from tellword.base.threads import thread_map
from tellword.stats.matrices import squared

T = TypeVar("T")

# The cuts follow from the matrix and never from the machine, so that sums round alike everywhere.
_CELLS_IN_A_SLAB = 3_000_000


class Slabs:
    """The columns of some sparse matrices and then of a dense one, cut into slabs of rows."""

    def __init__(self, sparse_parts: list[sparse.csr_array], dense: np.ndarray) -> None:
        cells = sum(part.nnz for part in sparse_parts) + dense.size
        cuts = np.linspace(0, len(dense), cells // _CELLS_IN_A_SLAB + 2).astype(int)
        self._rows = [slice(start, end) for start, end in pairwise(cuts)]
        self._dense = dense
        self._sparse = list(self._each(lambda place: _joined(sparse_parts, self._rows[place])))

    def times(self, slopes: np.ndarray) -> np.ndarray:
        """One value for each row."""
        of_sparse, of_dense = np.split(slopes, [self._sparse[0].shape[1]])

        def product(place: int) -> np.ndarray:
            return self._sparse[place] @ of_sparse + self._dense[self._rows[place]] @ of_dense

        return np.concatenate(list(self._each(product)))

    def sums(self, weights: np.ndarray, of_squares: bool = False) -> np.ndarray:
        """The weighted sum of each column, or of its squares."""

        def part(place: int) -> np.ndarray:
            rows = self._rows[place]
            thin, full = self._sparse[place], self._dense[rows]
            if of_squares:
                thin, full = squared(thin), full**2
            return np.concatenate([thin.T @ weights[rows], weights[rows] @ full])

        return np.asarray(sum(self._each(part)))

    def _each(self, work: Callable[[int], T]) -> Iterator[T]:
        places = range(len(self._rows))
        return thread_map(work, places) if len(places) > 1 else map(work, places)


def _joined(parts: list[sparse.csr_array], rows: slice) -> sparse.csr_array:
    slab = sparse.hstack([part[rows] for part in parts], format="csr")
    slab.indices, slab.indptr = sparse.safely_cast_index_arrays(slab)  # For speed.
    return slab
