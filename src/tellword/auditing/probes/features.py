"""The paper's features: each field's mean vector, and |u−v| and u*v for each pair of fields."""

from itertools import combinations

import numpy as np
from scipy import sparse

from tellword.stats.blocks import Block

_DENSE_FROM = 0.2  # The share of non-zero cells from which dense products are faster.
_MOST_CELLS = 4_000_000


def _dense(matrix: sparse.csr_array | np.ndarray) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _compact(matrix: sparse.csr_array | np.ndarray) -> sparse.csr_array | np.ndarray:
    return _dense(matrix) if matrix.size > _DENSE_FROM * np.prod(matrix.shape) else matrix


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
    # For long texts a dense row is the quicker to multiply, if all rows take little memory so.
    blocks = [
        Block(b.name, b.fields, _dense(b.matrix()))
        if b.left.shape[0] * b.width < min(_MOST_CELLS, (b.left.size + right.size) / _DENSE_FROM)
        else b
        for b in blocks
    ]
    if len(blocks) > 1:
        means = {block.name: block.matrix() for block in blocks}
        for (a, u), (b, v) in combinations(means.items(), 2):
            blocks.append(Block(f"|{a} − {b}|", (a, b), _compact(abs(u - v))))
            blocks.append(Block(f"{a} * {b}", (a, b), _compact(u * v)))
    return blocks
