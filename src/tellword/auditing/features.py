"""The paper's features: each field's mean vector, and |u−v| and u*v for each pair of fields."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

_DENSE_FROM = 0.2  # The share of non-zero cells from which dense products are faster.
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
        product = _product(self.left.T, residuals)
        return product if self.right is None else _product(self.right.T, product)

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
    return np.column_stack([matrix @ np.ascontiguousarray(column) for column in columns.T])


def _compact(matrix: sparse.csr_array | np.ndarray) -> sparse.csr_array | np.ndarray:
    is_full = sparse.issparse(matrix) and matrix.size > _DENSE_FROM * np.prod(matrix.shape)
    return matrix.toarray() if is_full else matrix  # type: ignore[union-attr]


def word_shares(counts: sparse.csr_array, known: np.ndarray) -> sparse.csr_array:
    """Each word's share of the known words in its row."""
    totals = np.maximum(counts @ known.astype(np.float32), 1)
    shares = np.repeat(1 / totals, np.diff(counts.indptr))
    shares *= counts.data
    return sparse.csr_array((shares, counts.indices, counts.indptr), shape=counts.shape)


def mean_vector_blocks(counts: dict[str, sparse.csr_array], codes: sparse.csr_array) -> list[Block]:
    """`codes` has a row for each word of the vocabulary, empty where the space lacks the word."""
    known = np.diff(codes.indptr) > 0
    right = codes.toarray() if codes.nnz > 0.5 * known.sum() * codes.shape[1] else codes
    blocks = [Block(f, (f,), word_shares(part, known), right) for f, part in counts.items()]
    if len(blocks) > 1:
        means = {block.name: block.matrix() for block in blocks}
        for (a, u), (b, v) in combinations(means.items(), 2):
            blocks.append(Block(f"|{a} − {b}|", (a, b), _compact(abs(u - v))))
            blocks.append(Block(f"{a} * {b}", (a, b), _compact(u * v)))
    return blocks
