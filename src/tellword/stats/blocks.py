"""Features in named blocks, each of which may be kept as a product of two matrices."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy import sparse

_SCALE_ROWS = 3_000


@dataclass
class Block:
    """The matrix `left @ right`, or `left` alone.

    Mean vectors stay factored as word shares times codes, which is far smaller than their product.
    """

    name: str
    fields: tuple[str, ...]
    left: sparse.csr_array | np.ndarray
    right: sparse.csr_array | np.ndarray | None = None

    @property
    def width(self) -> int:
        return int((self.left if self.right is None else self.right).shape[1])

    def take(self, rows: np.ndarray) -> "Block":
        return Block(self.name, self.fields, self.left[rows], self.right)

    def times(self, weights: np.ndarray) -> np.ndarray:
        return _product(self.left, weights if self.right is None else _product(self.right, weights))

    def transposed_times(self, residuals: np.ndarray) -> np.ndarray:
        return reduce(lambda product, factor: _product(factor, product), self._turned, residuals)

    @cached_property
    def _turned(self) -> list[sparse.sparray | np.ndarray]:
        """On a small set, scipy takes longer to transpose a matrix than to multiply by it."""
        return [factor.T for factor in (self.left, self.right) if factor is not None]

    def matrix(self) -> sparse.csr_array | np.ndarray:
        return self.left if self.right is None else self.left @ self.right

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Each column's mean and standard deviation, from evenly spaced rows."""
        rows = self.left.shape[0]
        sample = self.take(np.arange(0, rows, -(-rows // _SCALE_ROWS))).matrix()
        mean = np.asarray(sample.mean(axis=0))
        return mean, np.sqrt(np.maximum((sample * sample).mean(axis=0) - mean**2, 0))


def _product(matrix: sparse.sparray | np.ndarray, columns: np.ndarray) -> np.ndarray:
    if columns.shape[1] > 3:
        return matrix @ columns
    if columns.shape[1] == 1:
        return (matrix @ columns.ravel())[:, None]
    return np.column_stack([matrix @ np.ascontiguousarray(column) for column in columns.T])
