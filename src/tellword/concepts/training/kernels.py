"""The inner loops, compiled by numba. Each works on a range of rows, outside Python's lock."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from tellword.base.errors import require
from tellword.base.threads import thread_map

compiled = require("numba", "train", "Training this space").njit(
    nogil=True, fastmath=True, error_model="numpy"
)
_ZERO, _TINY = np.float32(0), np.float32(1e-30)
_CACHE_BYTES = 2**21
_PARTS = 9


def over_rows(kernel: Callable[..., float], work: np.ndarray, *arguments: Any) -> float:
    """Split rows, whose cumulative `work` starts at 0, between threads, and add up the results."""
    edges = np.unique([0, *np.searchsorted(work, np.linspace(0, work[-1], _PARTS)), len(work) - 1])
    return float(sum(thread_map(lambda span: kernel(*span, *arguments), pairwise(edges.tolist()))))


def explained(
    x: sparse.csr_array, left: np.ndarray, right: np.ndarray, with_fit: bool
) -> tuple[np.ndarray, float]:
    """(x / P) @ right and, if asked, the sum of x log P. P = left @ right.T is never formed.

    Times `left`, the first is the part of each row of x that each dimension explains.
    """
    x.sort_indices()
    out = np.zeros(left.shape, left.dtype)
    return out, over_rows(
        _explain, x.indptr, x.indptr, x.indices, x.data, left, right, out, with_fit
    )


@compiled
def _explain(
    first: int,
    last: int,
    ends: Any,
    columns: Any,
    values: Any,
    left: Any,
    right: Any,
    out: Any,
    with_fit: bool,
) -> float:
    """Columns go in blocks that fit the processor's cache, and entries four at a time."""
    total, size, cursor = 0.0, left.shape[1], ends[first:last].copy()
    block = max(256, _CACHE_BYTES // (4 * size))
    for stop in range(block, len(right) + block, block):
        for row in range(first, last):
            own, sums, at = left[row], out[row], cursor[row - first]
            end = at
            while end < ends[row + 1] and columns[end] < stop:
                end += 1
            cursor[row - first] = end
            for i in range(at, end, 4):
                a, b = right[columns[i]], right[columns[min(i + 1, end - 1)]]
                c, d = right[columns[min(i + 2, end - 1)]], right[columns[min(i + 3, end - 1)]]
                p = q = r = s = _TINY
                for k in range(size):
                    p += own[k] * a[k]
                    q += own[k] * b[k]
                    r += own[k] * c[k]
                    s += own[k] * d[k]
                u, v = values[i], values[i + 1] if i + 1 < end else _ZERO
                w = values[i + 2] if i + 2 < end else _ZERO
                x = values[i + 3] if i + 3 < end else _ZERO
                if with_fit:
                    total += u * np.log(p) + v * np.log(q) + w * np.log(r) + x * np.log(s)
                p, q, r, s = u / p, v / q, w / r, x / s
                for k in range(size):
                    sums[k] += p * a[k] + q * b[k] + r * c[k] + s * d[k]
    return total


@compiled
def column_sums(matrix: Any) -> Any:
    sums = np.zeros(matrix.shape[1])
    for row in range(len(matrix)):
        for k in range(len(sums)):
            sums[k] += matrix[row, k]
    return sums


@compiled
def rescale(first: int, last: int, own: Any, sums: Any, factors: Any, floor: float) -> float:
    """own = max(own * sums * factors, floor), in one pass."""
    for row in range(first, last):
        for k in range(len(factors)):
            own[row, k] = max(own[row, k] * sums[row, k] * factors[k], floor)
    return 0.0


@compiled
def descend(
    first: int, last: int, codes: Any, slopes: Any, gram: Any, tolerance: float, sweeps: int
) -> float:
    """Coordinate descent for a non-negative lasso, in place.

    `slopes` are minus half the objective's gradient at `codes`. Full sweeps alternate with
    cheaper ones over the codes that are active.
    """
    size = len(gram)
    inverse = (1 / np.maximum(np.diag(gram), 1e-12)).astype(np.float32)
    everything, chosen = np.arange(size), np.empty(size, np.int64)
    for row in range(first, last):
        code, slope, places = codes[row], slopes[row], everything
        for sweep in range(sweeps):
            worst, active = 0.0, 0
            for k in places:
                if code[k] > 0 or slope[k] > 0:
                    change = max(slope[k] * inverse[k], -code[k])
                    worst = max(worst, abs(change) * gram[k, k])
                    code[k] += change
                    line = gram[k]
                    for j in range(size):
                        slope[j] -= change * line[j]
                    if code[k] > 0:
                        chosen[active], active = k, active + 1
            if worst <= tolerance and len(places) == size:
                break
            places = everything if worst <= tolerance or sweep % 4 == 3 else chosen[:active]
    return 0.0


@compiled
def shared_entropy(ends: Any, topics: Any, chances: Any, size: int) -> Any:
    """For each pair of topics, what their shared words take off the Jensen–Shannon divergence."""
    out = np.zeros((size, size))
    for word in range(len(ends) - 1):
        p = chances[ends[word] : ends[word + 1]]
        own, at = p * np.log(p), topics[ends[word] : ends[word + 1]]
        for a in range(len(p)):
            for b in range(a):
                out[at[a], at[b]] += (p[a] + p[b]) * np.log(p[a] + p[b]) - own[a] - own[b]
    return (out + out.T) / 2
